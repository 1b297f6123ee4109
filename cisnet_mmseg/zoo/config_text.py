"""Reads the text of a dumped config as data. Nothing in it is run."""

import ast
import contextlib
from typing import Any


def parse_config(text: object) -> dict[str, Any]:
    """Each top-level setting that is made of plain values. Anything else is passed over."""
    settings: dict[str, Any] = {}
    with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        statements: Any = ast.parse(str(text)).body
        for line in statements:
            with contextlib.suppress(AttributeError, ValueError, TypeError):
                settings[line.targets[0].id] = _literal(line.value)
    return settings


def _literal(node: ast.expr) -> Any:
    """``ast.literal_eval``, which also knows ``dict(key=value)``."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "dict":
        given = _literal(node.args[0]) if node.args else {}
        return given | {keyword.arg: _literal(keyword.value) for keyword in node.keywords}
    if isinstance(node, ast.Dict):
        pairs: Any = zip(node.keys, node.values, strict=True)
        return {_literal(key): _literal(value) for key, value in pairs}
    if isinstance(node, ast.List | ast.Tuple):
        return (list if isinstance(node, ast.List) else tuple)(map(_literal, node.elts))
    return ast.literal_eval(node)

"""Runs a function once a package is imported. wrapt does too, but takes 55 ms to import itself."""

import sys
from collections.abc import Callable
from typing import Any


def when_imported(package: str, action: Callable[[], None]) -> None:
    """Calls ``action`` now if ``package`` is loaded, and else just after its ``__init__``."""
    if package in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, _Finder(package, action))


class _Finder:
    """Lets the other finders find the package, and adds the action to their loader."""

    def __init__(self, package: str, action: Callable[[], None]) -> None:
        self.package = package
        self.action = action

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name != self.package:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec: Any = next(filter(None, (x.find_spec(name, path, target) for x in later)), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_then_act(module: Any) -> None:
                load(module)
                if module.__name__ == name:  # a zip file has one loader for all of its modules
                    self.action()

            spec.loader.exec_module = load_then_act
        return spec

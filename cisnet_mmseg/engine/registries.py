"""Looks names up in the registries. ``Registry.get`` would import whatever a name spells."""

from importlib import import_module
from typing import Any

from mmengine.registry import Registry
from mmseg.registry import MODELS


def registered(registry: Registry, name: object) -> Any:
    """The class of that name in a registry or its parents, or None."""
    found = registry.module_dict.get(name) if isinstance(name, str) else None
    return found or (registry.parent and registered(registry.parent, name)) or None


def registered_model(name: object) -> Any:
    """The network part of that name, which may start with ``mmseg.`` or ``mmpretrain.``."""
    scope, _, bare = str(name).rpartition(".")
    if scope == "mmpretrain":
        import_module("mmpretrain.models")
        return registered(import_module("mmpretrain.registry").MODELS, bare)
    return registered(MODELS, bare) if scope in ("", "mmseg") else None

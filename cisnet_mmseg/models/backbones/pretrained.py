"""Pretrained timm weights, loaded whole or not at all."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import timm
import torch
from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError
from mmengine.logging import print_log
from mmengine.registry import WEIGHT_INITIALIZERS
from timm.models._features import FeatureGetterNet
from torch import nn

from ...errors import ModelError, is_storage_fault, listing, storage_faults
from ..misfits import misfits

_FILE = "model.safetensors"
HUB_TIMEOUT = 10  # seconds


def load_timm_weights(
    model: nn.Module,
    pretrained_cfg: Any,
    checkpoint: str | None,
    remedy: str,
    revision: str | None = None,
    whole: nn.Module | None = None,
) -> None:
    """Fills every tensor of ``model``, a timm model or its leading layers, from a file or the hub.

    ``revision`` is the hub's commit. ``whole`` is the classifier that ``model`` was cut from.
    Raises :class:`ModelError`, ending in ``remedy``, if the weights cannot be had or do not fit.
    """
    architecture = pretrained_cfg["architecture"]
    source = checkpoint or pretrained_cfg.get("hf_hub_id")
    try:
        # A cached file is used as it is, without asking the hub whether it has changed.
        cached = checkpoint or try_to_load_from_cache(source, _FILE, None, revision)
        if isinstance(cached, str):
            weights = timm.models.load_state_dict(str(Path(cached).expanduser().absolute()))
        else:
            _reach_hub(pretrained_cfg["hf_hub_id"])
            repository = pretrained_cfg["hf_hub_id"] + (f"@{revision}" if revision else "")
            weights = timm.models.load_state_dict_from_hf(repository)
        # Each timm family renames its authors' keys in a function of this name.
        family = sys.modules[timm.models.model_entrypoint(architecture).__module__]
        if hasattr(family, "checkpoint_filter_fn"):
            weights = family.checkpoint_filter_fn(weights, model if whole is None else whole)
    except Exception as error:  # the hub, pickle and safetensors share no narrower class
        with storage_faults(source):
            if is_storage_fault(error):
                raise
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"Cannot get the weights of {architecture} from {source}: {cause}\n{remedy}"
        ) from error

    found = {_dotted(key): tensor for key, tensor in weights.items()}
    own = model.state_dict()
    # Older files have no counters of batches.
    loaded = {key: own[key] for key in own if key.endswith("num_batches_tracked")}
    loaded |= {key: found.pop(_dotted(key)) for key in own if _dotted(key) in found}
    # A classifier may be left over. More blocks in a stage mean a deeper model of the family.
    stages = tuple(f"{_dotted(name)}." for name, _ in model.named_children())
    cut_off = {_dotted(key) for key in (() if whole is None else whole.state_dict())}
    extra = [f"{key} is extra" for key in found if key.startswith(stages) and key not in cut_off]
    if faults := misfits(own, loaded) + extra:
        raise ModelError(f"{source} does not fit {architecture}:{listing(faults, 5)}\n{remedy}")
    model.load_state_dict(loaded)
    print_log(f"Loaded {len(own)} tensors of {architecture} from {source}", logger="current")


def _reach_hub(repository: str) -> None:
    """Fails within seconds if the hub cannot be reached. A download would retry for minutes."""
    with suppress(HfHubHTTPError):  # it has answered, and the download will say what is wrong
        get_hf_file_metadata(hf_hub_url(repository, _FILE), timeout=HUB_TIMEOUT)


def cached_revision(repository: str) -> str | None:
    """The commit at which the hub's cache holds the repository's weights."""
    cached = try_to_load_from_cache(repository, _FILE)
    return Path(cached).parent.name if isinstance(cached, str) else None


def _dotted(key: str) -> str:
    """One spelling for ``stages.0`` and ``stages_0``, as timm's feature extractors rename it."""
    return key.replace("_", ".")


@WEIGHT_INITIALIZERS.register_module()
class TimmPretrained:
    """``init_cfg`` for ``mmpretrain.TIMMBackbone``: ImageNet weights from the hub or a file.

    ``checkpoint`` is a file of timm's or of the model's authors. Unlike ``pretrained=True``, this
    runs only when training starts; unlike stock ``Pretrained``, it fails on weights that misfit.
    """

    def __init__(self, checkpoint: str | None = None) -> None:
        self.checkpoint = checkpoint

    def __call__(self, backbone: Any) -> None:
        if not hasattr(backbone, "timm_model"):
            raise ModelError(
                f"TimmPretrained is for mmpretrain.TIMMBackbone, not {type(backbone).__name__}. "
                "Use init_cfg=dict(type='Pretrained', checkpoint=...)."
            )
        cfg = backbone.timm_model.pretrained_cfg
        remedy = (
            f"Download model.safetensors from https://huggingface.co/{cfg.get('hf_hub_id', 'timm')}"
            " (or the authors' .pth) and add\n"
            "  --cfg-options model.backbone.init_cfg.checkpoint=FILE\n"
            "or, to train from random weights on purpose,\n"
            "  --cfg-options model.backbone.init_cfg=None"
        )
        model = backbone.timm_model
        layers = model.model if isinstance(model, FeatureGetterNet) else model
        whole = _whole_model(cfg["architecture"], layers)
        load_timm_weights(layers, cfg, self.checkpoint, remedy, whole=whole)
        model.is_init = True  # or mmengine would call its own init_weights next


def _whole_model(architecture: str, layers: nn.Module) -> nn.Module:
    """The classifier that timm's filters expect, with the sizes that ``layers`` was built for.

    A feature extractor renames ``stages.0`` to ``stages_0``, and drops the layers after its last.
    """
    with torch.device("meta"):
        whole = timm.create_model(architecture)
    own = {_dotted(name): module for name, module in layers.named_modules()}
    for name, module in whole.named_modules():
        if (twin := own.get(_dotted(name))) is not None:
            for key, parameter in twin.named_parameters(recurse=False):
                module._parameters[key] = parameter
            vars(module).update({k: v for k, v in vars(twin).items() if k.endswith("_size")})
    return whole

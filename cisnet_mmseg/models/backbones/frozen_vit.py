"""A timm vision transformer whose frozen part is never saved."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import timm
import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from timm.models import VisionTransformer
from torch import Tensor, nn

from ...devices import autocast_dtype
from ...errors import ModelError
from ...zoo.backbones import REVISIONS
from .attention import AttentionSwitch
from .feature_cache import FeatureCache
from .pretrained import cached_revision, load_timm_weights

_REMEDY = """Download model.safetensors from https://huggingface.co/{} and name it:
  --backbone FILE, for cisnet predict, export and inspect
  Predictor(backbone=FILE), in Python
  --cfg-options model.backbone.checkpoint=FILE, for training and testing"""


@MODELS.register_module()
class FrozenViT(BaseModule):
    """Returns the image, and the normalised tokens of ``blocks`` joined into one (B, C, h, w) map.

    The transformer is no submodule, so no checkpoint holds it. It loads at first use, from
    ``checkpoint`` or the hub.

    Args:
        model_name: A plain vision transformer of timm's.
        img_size: The usual side of the input. Any multiple of the patch size works.
        blocks: Which blocks to tap, counted from 1.
        revision: The hub's commit, for weights that are known to have ``digest``.
        digest: What :meth:`identity` gave when the model was trained. Other weights are refused.
        class_token: Also return the blocks' class tokens, as (B, C), for a ``PresenceHead``.
        unfrozen: How many blocks, up to the last one tapped, are trained and saved after all.
    """

    is_init: bool

    def __init__(
        self,
        model_name: str,
        img_size: int,
        blocks: Sequence[int] = (6, 9, 11, 12),
        checkpoint: str | None = None,
        revision: str | None = None,
        digest: str | None = None,
        class_token: bool = False,
        unfrozen: int = 0,
        **timm_args: Any,
    ) -> None:
        super().__init__()
        self.arguments: dict[str, Any] = dict(timm_args, model_name=model_name, img_size=img_size)
        self.blocks = sorted(blocks)
        self.class_token = class_token
        self.checkpoint = checkpoint
        self.revision, self.digest = revision, digest
        self.cache: FeatureCache | None = None  #: used in training, if a hook sets it
        self._loaded: dict[tuple[torch.device, torch.dtype], VisionTransformer] = {}
        vit, last = self._skeleton(), self.blocks[-1]
        if not 0 <= unfrozen <= last <= len(vit.blocks):
            raise ModelError(
                f"{model_name} has {len(vit.blocks)} blocks, so it cannot tap block {last} with "
                f"unfrozen={unfrozen}. Change `blocks` or `unfrozen`."
            )
        self.channels: int = vit.embed_dim * len(self.blocks)
        trained = {str(n + 1): vit.blocks[n] for n in range(last - unfrozen, last)}
        self.unfrozen = nn.ModuleDict(trained).to_empty(device="cpu")
        #: How many parameters are used and never trained.
        self.frozen_size = _size(vit) - _size(vit.blocks[last - unfrozen :])
        for parameter in self.unfrozen.parameters():
            nn.init.zeros_(parameter)

    def init_weights(self) -> None:
        """Starts the unfrozen blocks from their pretrained weights."""
        if self.unfrozen and not self.is_init:
            pretrained = self._load().blocks
            for number, block in self.unfrozen.items():
                block.load_state_dict(pretrained[int(number) - 1].state_dict())
        self.is_init = True

    def transformer(self, device: torch.device, dtype: torch.dtype) -> VisionTransformer:
        """The transformer, with its matrices stored as ``dtype`` so that no step casts them."""
        if (device, dtype) not in self._loaded:
            vit = self._load().to(device)
            for module in vit.modules():
                if isinstance(module, nn.Linear):
                    module.to(dtype)
            AttentionSwitch(vit).select(device, dtype)
            for number, block in self.unfrozen.items():
                vit.blocks[int(number) - 1] = block
            self._loaded = {(device, dtype): vit}
        return self._loaded[device, dtype]

    def _skeleton(self) -> Any:
        with torch.device("meta"):
            vit = timm.create_model(**self.arguments, num_classes=0, dynamic_img_size=True)
        if not isinstance(vit, VisionTransformer):
            raise ModelError(
                f"FrozenViT needs a plain vision transformer, not {type(vit).__name__}."
            )
        return vit

    def _load(self) -> Any:
        vit = self._skeleton()
        cfg = vit.pretrained_cfg
        remedy = _REMEDY.format(cfg.get("hf_hub_id", "timm"))
        repository = cfg.get("hf_hub_id")
        revision = self.revision or REVISIONS.get(repository)
        load_timm_weights(vit.to_empty(device="cpu"), cfg, self.checkpoint, remedy, revision)
        if self.checkpoint or not (self.revision and self.digest):
            digest = _digest(vit)
            if self.digest not in (None, digest):
                raise ModelError(
                    f"{self.checkpoint or repository} holds other weights than the frozen backbone "
                    f"that the model was trained on. If that was a file of yours, name it with "
                    f"--backbone FILE. Otherwise:\n{remedy}"
                )
            self.digest = digest
            if not self.checkpoint:
                self.revision = revision or cached_revision(repository)
        return vit.eval().requires_grad_(False)

    def identity(self) -> dict[str, str]:
        """The ``digest`` of its weights, and the ``revision`` if the hub is known to have them."""
        if not self.digest:
            self._load()
        known = dict(revision=self.revision, digest=self.digest)
        return {key: value for key, value in known.items() if value}

    def expect(self, trained_with: Mapping[str, Any]) -> None:
        """Takes over another backbone's :meth:`identity`, so that only its weights will load."""
        if trained_with.get("digest"):
            self.revision, self.digest = trained_with.get("revision"), trained_with["digest"]
            self._loaded = {}

    def tokens(self, images: Tensor) -> Tensor:
        """The tapped tokens as (B, tokens, C). With ``class_token``, that one comes first."""
        dtype = autocast_dtype(images.device) or images.dtype
        blocks: Any = self.transformer(images.device, dtype).forward_intermediates(
            images,
            indices=[block - 1 for block in self.blocks],
            return_prefix_tokens=self.class_token,
            norm=True,
            stop_early=True,
            output_fmt="NLC",
            intermediates_only=True,
        )
        if self.class_token:
            blocks = [torch.cat([prefix[:, :1], x], dim=1) for x, prefix in blocks]
        return torch.cat([x.to(dtype) for x in blocks], dim=2)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        x = (
            self._cached(images, self.cache)
            if self.cache and self.training and not self.unfrozen
            else self.tokens(images)
        )
        dtype = autocast_dtype(images.device) or images.dtype
        patch = self.transformer(images.device, dtype).patch_embed.patch_size
        grid = images.shape[2] // patch[0], images.shape[3] // patch[1]
        patches = x[:, int(self.class_token) :].unflatten(1, grid).permute(0, 3, 1, 2)
        return (images, patches, x[:, 0]) if self.class_token else (images, patches)

    def _cached(self, images: Tensor, cache: FeatureCache) -> Tensor:
        dtype = autocast_dtype(images.device) or images.dtype
        file = Path(self.checkpoint or "").expanduser()
        stamp = file.stat().st_mtime_ns if file.is_file() else None
        settings = sorted(self.arguments.items()), self.blocks, self.class_token
        identity = repr((*settings, self.checkpoint, stamp, dtype))
        return cache.features(images, self.tokens, identity, dtype)


def _size(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def _digest(vit: VisionTransformer) -> str:
    """A hash of the tensors, whatever file they came in. The positions' depend on ``img_size``."""
    digest = hashlib.sha256()
    for key, tensor in sorted(vit.state_dict().items()):
        if key != "pos_embed":
            digest.update(tensor.contiguous().numpy().data)
    return digest.hexdigest()[:32]

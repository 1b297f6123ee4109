"""A frozen backbone's features on disk, found by the pixels that they came from."""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from ...io.atomic import PARTIAL, write_atomically

PATTERN = "*.features"


class FeatureCache:
    """Keeps up to ``max_bytes`` in ``folder``, and computes what does not fit each time.

    Features are rounded to 8 bits of each channel's range, whether they are stored or not, so a
    run's result does not depend on what the cache holds.
    """

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder = folder
        # Another rank or run may rename its partial file at any moment.
        whole = (path for path in folder.glob(PATTERN) if not path.name.startswith(PARTIAL))
        self.room = max_bytes - sum(path.stat().st_size for path in whole)

    def features(
        self, images: Tensor, compute: Callable[[Tensor], Tensor], identity: str, dtype: torch.dtype
    ) -> Tensor:
        """Gives ``compute(images)``, as (B, tokens, C). ``identity`` tells backbones apart."""
        entries = [self._entry(image, compute, identity) for image in images]
        features = torch.stack([entry["levels"] for entry in entries]).to(dtype)
        steps = torch.stack([entry["step"] for entry in entries]).to(dtype)
        return features.mul_(steps)

    def _entry(
        self, image: Tensor, compute: Callable[[Tensor], Tensor], identity: str
    ) -> dict[str, Tensor]:
        digest = hashlib.sha256(f"{identity}{tuple(image.shape)}".encode())
        digest.update(image.permute(1, 2, 0).contiguous().numpy().data)
        path = self.folder / PATTERN.replace("*", digest.hexdigest()[:32])
        with suppress(FileNotFoundError, SafetensorError, KeyError):
            entry = load_file(path)
            if entry["checksum"].equal(_checksum(entry)):
                return entry
        x = compute(image[None])[0].float()
        step = (x.abs().amax(dim=0, keepdim=True) / 127).clamp_min(1e-12)
        entry = dict(levels=(x / step).round().to(torch.int8).contiguous(), step=step.contiguous())
        content = save(entry | dict(checksum=_checksum(entry)))
        if len(content) <= self.room:
            write_atomically(path, content)
            self.room -= len(content)
        return entry

    def clear(self) -> None:
        """Deletes the stored features, and nothing else."""
        for path in self.folder.glob(PATTERN):
            path.unlink(missing_ok=True)


def _checksum(entry: dict[str, Tensor]) -> Tensor:
    """Tells a damaged file, whose features are then computed again."""
    levels, step = (entry[key].numpy().data for key in ("levels", "step"))
    return torch.tensor([zlib.crc32(levels, zlib.crc32(step))])

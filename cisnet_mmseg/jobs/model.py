"""The model that a job runs, as its user chose it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import __version__
from ..inference.conversions import fingerprint
from ..inference.exported import EXPORT_SUFFIXES
from ..inference.predictor import Predictor
from ..zoo.source import ModelSource

#: The settings of ``Predictor`` that change its results, and those that only change its speed.
DECISIVE = ("runtime", "precision", "threshold", "search", "min_confidence")
OTHERS = ("device", "backbone", "batch_size", "threads")


@dataclass(frozen=True)
class ModelChoice:
    """The arguments of a ``Predictor`` that has not been loaded."""

    model: str | None = None
    checkpoint: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def load(self) -> Predictor:
        return Predictor(self.model, self.checkpoint, **self.settings)

    def source(self) -> ModelSource | None:
        """Its weights and config, unless it is an export."""
        if Path(self.model or self.checkpoint or "").suffix in EXPORT_SUFFIXES:
            return None
        return ModelSource.find(self.model, self.checkpoint, self.settings.get("backbone"))

    def fingerprint(self) -> str:
        """A hash of the model and of each setting that changes a result."""
        settings: list[object] = []
        if source := self.source():
            settings, files = source.contents()
        else:
            named = Path(self.model or self.checkpoint or "").expanduser()
            files = [named, named.with_suffix(".bin")] if named.suffix == ".xml" else [named]
        settings += [__version__, *map(self.settings.get, DECISIVE)]
        settings += [str(path) for path in files if not path.is_file()]  # such as a URL
        return fingerprint(settings, filter(Path.is_file, files))

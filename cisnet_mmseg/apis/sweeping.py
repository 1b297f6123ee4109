"""Trains and tests several configs over several seeds."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from ..data.options import DataOptions
from ..errors import InputError, listing
from ..inference.conversions import fingerprint
from ..io import StrPath
from ..io.atomic import write_atomically
from ..models.backbones.feature_cache import FeatureCache
from ..zoo.configs import read_config
from ..zoo.shipped import latest_checkpoint, model_title
from .testing import test
from .training import train

#: In each run's work folder: the hash of its settings, and the test sets that it has maps of.
_STATE = "sweep.json"

_log = logging.getLogger(__name__)


def sweep(
    configs: Sequence[StrPath],
    out: StrPath,
    data: DataOptions | None = None,
    *,
    seeds: Sequence[int] = (0, 1, 2),
    test_sets: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    device: Any = None,
) -> Path:
    """Does the runs of ``cisnet sweep`` that are not done yet, and returns their folder of maps.

    Each run trains in ``out/runs/<config>/seed<N>``, and its last checkpoint's maps go to
    ``out/maps/<config>/seed<N>/<set>``. Example: ``sweep(["mine.py", "theirs.py"], "study")``

    Args:
        data: Where the named sets are. Its ``sets`` are those to train on.
        options: Settings to change in every config.
    """
    out, data, options = Path(out), data or DataOptions(), dict(options or {})
    if data.images:
        raise InputError(
            "A sweep takes named sets. Put your images into NAME/train and NAME/test under the "
            "data root, or describe them in its layouts.yaml, and give --sets and --test-sets."
        )
    named = {model_title(config): config for config in configs}
    if len(named) < len(configs):
        raise InputError("Two configs have one name, which their rows would share. Rename one.")
    read = {name: read_config(config) for name, config in named.items()}
    runs = [Path(name, f"seed{seed}") for seed, name in product(dict.fromkeys(seeds), named)]
    settings = {
        name: fingerprint([cfg.pretty_text, options, repr(replace(data, root=None))], ())
        for name, cfg in read.items()
    }
    states = {run: _state(out / "runs" / run) for run in runs}
    if stale := [x for x in runs if states[x].get("settings") not in (None, settings[x.parts[0]])]:
        raise InputError(
            f"These runs began with other settings:{listing(out / 'runs' / x for x in stale)}\n"
            "Give another --out, or delete them with their maps."
        )

    features = out / "features"  # runs on the same views share them
    for number, run in enumerate(runs, 1):
        name, work, maps = run.parts[0], out / "runs" / run, out / "maps" / run
        if states[run].get("tested") == list(test_sets) and maps.is_dir():
            continue
        _log.info("Run %d of %d: %s", number, len(runs), run.as_posix())
        shared: dict[str, Any] = dict(work_dir=work, device=device, options=dict(options))
        if "features" in read[name].get("default_hooks", {}):
            shared["options"].setdefault("default_hooks.features.folder", str(features))
        _store(work, settings=settings[name])
        train(named[name], data, resume=True, seed=int(run.name[4:]), **shared)
        test(named[name], work, replace(data, sets=test_sets), out=maps, **shared)
        _store(work, settings=settings[name], tested=list(test_sets))
    FeatureCache(features, 0).clear()
    return out / "maps"


def _state(work: Path) -> dict[str, Any]:
    """A run with no checkpoint has not begun, so its settings may still be mended."""
    begun = latest_checkpoint(work) and (work / _STATE).is_file()
    return json.loads((work / _STATE).read_bytes()) if begun else {}


def _store(work: Path, **state: Any) -> None:
    write_atomically(work / _STATE, json.dumps(state).encode())

"""The COD measures as an mmengine metric."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmengine.logging import print_log
from mmseg.registry import METRICS

from ..data.pairs import Pair
from ..errors import InputError
from ..io.levels import to_levels
from ..io.mask_values import IGNORE
from ..io.outputs import OutputFolder
from ..io.png import encode_png
from ..metrics import PAPER_MEASURES, MapScore, check_measures, measure
from ..models.probability import foreground_probability
from ..reports.summary import Summary
from ..reports.text import score_table
from ..reports.write import check_report, write_report
from ..scoring.tally import SetScores, Tally

WORKERS = 2
BACKLOG = 8  # maps that may wait for a worker before the model has to


@dataclass(frozen=True)  # mmengine would strip a named tuple of its names
class Entry:
    """What is kept of one sample."""

    set: str
    pair: Pair
    map: str
    score: MapScore | None


@METRICS.register_module()
class CODMetric(BaseMetric):
    """Scores a binary head with one channel or two, on threads, while the model goes on.

    Maps are rounded to 8 bits first, so the scores equal those of the saved files. The result
    has ``<set>/<measure>`` for each set, and ``<measure>`` for the mean over the sets.
    A set with empty images adds its ``found``, ``false_alarms`` and ``AUC``.

    Args:
        measures: The keys to report.
        output_dir: Where maps are written, as ``<set>/<name>.png``.
        edge_dir: Where edge maps are written, if the model predicts them.
        report_dir: Where the report is written. The maps go to its ``maps`` by default.
        method: The model's name in the report.
        format_only: Only write the maps.
        keep_results: Ignored. MMSegmentation's ``test.py`` passes it along with ``output_dir``.
        collect_device: ``"gpu"`` gathers the ranks' results as objects, on CPUs too. ``"cpu"``
            passes them through files, which needs a folder that all machines share.
        overwrite: Also replace files that are no unchanged outputs.
    """

    def __init__(
        self,
        measures: Sequence[str] = PAPER_MEASURES,
        output_dir: str | None = None,
        edge_dir: str | None = None,
        report_dir: str | None = None,
        method: str = "model",
        format_only: bool = False,
        keep_results: bool = False,
        collect_device: str = "gpu",
        prefix: str | None = None,
        overwrite: bool = False,
    ) -> None:
        # mmengine warns of a missing prefix, and adds none that is empty.
        self.default_prefix = ""
        super().__init__(collect_device, prefix)
        self.measures = check_measures(measures)
        output_dir = output_dir or (report_dir and str(Path(report_dir, "maps")))
        self.maps, self.edges, self.report = (
            OutputFolder(Path(name), overwrite) if name else None
            for name in (output_dir, edge_dir, report_dir)
        )
        self.method = method
        self.format_only = format_only
        if format_only and not self.maps:
            raise InputError("format_only writes maps and nothing else, so it needs --out.")
        self._pool = ThreadPoolExecutor(WORKERS)
        self._pending: list[Future[Entry]] = []

    def check_outputs(self, samples: Sequence[dict]) -> None:
        """Refuses, ahead of a run on a data set's samples, unless every file can be written."""
        for folder in filter(None, (self.maps, self.edges)):
            folder.check(_map_path(folder, *_origin(sample)) for sample in samples)
        if self.report:
            check_report(self.report)

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            maps = {"map": foreground_probability(sample["seg_logits"]["data"])}
            if self.edges:
                maps["edge"] = sample["pred_edge_map"]["data"][0]
            label = None if self.format_only else sample["gt_sem_seg"]["data"][0].to(torch.uint8)
            if label is not None and "pair" in sample:  # only there is 255 sure to be "ignore"
                label = label * (label != IGNORE)
            self._pending.append(
                self._pool.submit(
                    self._score,
                    *_origin(sample),
                    {kind: p.detach().cpu().numpy() for kind, p in maps.items()},
                    None if label is None else label.cpu().numpy(),
                )
            )
            self._collect(BACKLOG)

    def _collect(self, leave: int) -> None:
        while len(self._pending) > leave:
            self.results.append(self._pending.pop(0).result())

    def _score(
        self, name: str, pair: Pair, maps: dict[str, np.ndarray], label: np.ndarray | None
    ) -> Entry:
        if not np.isfinite(maps["map"]).all():
            raise InputError(f"The model gave NaN for {pair.image}. Its weights have diverged.")
        levels = to_levels(maps["map"])
        if label is not None and (label.shape != levels.shape or label.max() > 1):
            raise InputError(
                f"The label of {pair.image} is {label.shape} with values up to {label.max()}; "
                f"CODMetric needs 0 and 1 at the prediction's size, {levels.shape}. "
                "Use CODDataset, with LoadAnnotations after Resize in the test pipeline."
            )
        saved = _save(self.maps, name, pair, levels) if self.maps else ""
        if self.edges:
            _save(self.edges, name, pair, to_levels(maps["edge"]))
        return Entry(
            name, pair, saved, None if label is None else measure(levels, label.view(bool))
        )

    def evaluate(self, size: int) -> dict:
        self._collect(0)
        return super().evaluate(size)

    def compute_metrics(self, results: list[Entry]) -> dict[str, float]:
        if self.maps:
            print_log(f"Maps are in {self.maps.root}", "current")
        if self.format_only:
            return {}
        entries = defaultdict(list)
        for entry in results:
            entries[entry.set].append(entry)
        sets = {name: _tally(group) for name, group in entries.items()}
        print_log("Scores\n" + score_table(Summary({"": sets}, self.measures)), "current")
        if self.report:
            write_report(Summary({self.method: sets}, self.measures), self.report)
            print_log(f"The report is {self.report.root / 'report.html'}", "current")

        figures = {name: scores.figures for name, scores in sets.items()}
        metrics = {f"{name}/{key}": figures[name][key] for name in sets for key in self.measures}
        metrics |= {f"{name}/{k}": x for name in sets for k, x in sets[name].detection.items()}
        return metrics | {
            key: float(np.mean([figures[name][key] for name in sets])) for key in self.measures
        }


def _origin(sample: dict) -> tuple[str, Pair]:
    """A sample's set and pair. Other data sets than ours name neither."""
    path = sample.get("img_path", "")
    pair = sample.get("pair") or Pair(Path(path).stem, path, sample.get("seg_map_path", ""))
    return sample.get("set_name", "test"), pair


def _map_path(folder: OutputFolder, name: str, pair: Pair) -> Path:
    path = folder.root / name / f"{pair.name}.png"
    if path.parent.resolve() in (Path(file).parent.resolve() for file in pair.pictures):
        raise InputError(f"{path.parent} holds the set's own files. Write the maps somewhere else.")
    return path


def _save(folder: OutputFolder, name: str, pair: Pair, levels: np.ndarray) -> str:
    path = _map_path(folder, name, pair)
    folder.write(path, *encode_png(levels, signed=True))
    return str(path)


def _tally(entries: list[Entry]) -> SetScores:
    tally = Tally([entry.pair for entry in entries], [entry.map for entry in entries])
    for entry in entries:
        assert entry.score is not None
        tally.add(entry.score)
    return tally.finish()

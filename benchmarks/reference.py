"""PySODMetrics 1.6.2 under this project's keys: the tests' oracle and the benchmarks' baseline."""

import cv2
import numpy as np
import py_sod_metrics as sod

HANDLERS = {
    "F": sod.FmeasureHandler,
    "Dice": sod.DICEHandler,
    "IoU": sod.IOUHandler,
    "precision": sod.PrecisionHandler,
    "recall": sod.RecallHandler,
}


class Reference:
    """The 15 standard measures and the curves; with ``at_half``, those at threshold 0.5 too."""

    def __init__(self, at_half: bool = False) -> None:
        handlers = {
            name: handler(with_dynamic=True, with_adaptive=name[0].isupper())
            for name, handler in HANDLERS.items()
        }
        if at_half:
            halves = sod.IOUHandler, sod.OverallAccuracyHandler, sod.BERHandler
            for key, handler in zip(("IoU50", "Acc50", "BER50"), halves, strict=True):
                handlers[key] = handler(False, False, with_binary=True)
        self.parts = [
            sod.Smeasure(),
            sod.WeightedFmeasure(),
            sod.MAE(),
            sod.Emeasure(),
            sod.FmeasureV2(handlers),
        ]

    def step(self, pred: np.ndarray, mask: np.ndarray) -> "Reference":
        for part in self.parts:
            part.step(pred, mask)
        return self

    def step_files(self, pred: str, mask: str) -> "Reference":
        return self.step(*(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in (pred, mask)))

    def results(self) -> tuple[dict[str, float], dict[str, np.ndarray]]:
        """The figures, and the curves from threshold 0 up."""
        raw = {key: value for part in self.parts for key, value in part.get_results().items()}
        raw["E"] = dict(dynamic=raw["em"]["curve"], adaptive=raw["em"]["adp"])
        curves = {name: raw[name]["dynamic"][::-1] for name in ("E", *HANDLERS)}
        figures = dict(S=raw["sm"], wF=raw["wfm"], MAE=raw["mae"])
        for name in ("E", "F", "Dice", "IoU"):
            figures[f"mean{name}"], figures[f"max{name}"] = curves[name].mean(), curves[name].max()
            figures[f"adp{name}"] = raw[name]["adaptive"]
        figures |= {key: value["binary"] for key, value in raw.items() if key.endswith("50")}
        return {key: float(value) for key, value in figures.items()}, curves

"""The editor beside SAM 2.1 tiny, with each click at the centre of the largest error.

python -m benchmarks.clicks DATA_ROOT [--sam] [--holdout SHARE] [--limit N]

SAM needs `pip install transformers`.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torchvision.transforms.functional import normalize

from cisnet_mmseg import Predictor, tune_process
from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.data.splits import hold_out
from cisnet_mmseg.devices import choose_device, has_native_bfloat16
from cisnet_mmseg.inference.clicks import largest_error
from cisnet_mmseg.io.images import read_image
from cisnet_mmseg.io.masks import resize_mask
from cisnet_mmseg.reports.text import align

from .timing import describe_machine

SAM = "facebook/sam2.1-hiera-tiny"
COUNTS = 0, 1, 3, 5, 10


class Ours:
    def __init__(self, predict: Predictor, is_automatic: bool) -> None:
        self.predict, self.is_automatic = predict, is_automatic

    def open(self, rgb: np.ndarray) -> np.ndarray:
        self.editor = self.predict.edit(rgb, None if self.is_automatic else rgb[..., 0] < 0)
        return self.editor.prediction.mask

    def box(self, rect: tuple[int, ...]) -> np.ndarray:
        while self.editor.can_undo:
            self.editor.undo()
        return self.editor.box(*rect).mask

    def click(self, x: int, y: int, positive: bool) -> np.ndarray:
        return self.editor.click(x, y, positive).mask


class Sam:
    """As its authors advise: the best of three masks at first, and then the last one fed back."""

    def __init__(self) -> None:
        from transformers import Sam2Model

        self.device = choose_device(None)
        self.model = Sam2Model.from_pretrained(SAM, use_kernels=False).eval().to(self.device)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, has_native_bfloat16(self.device))

    def _tensor(self, values: object) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    @torch.inference_mode()
    def open(self, rgb: np.ndarray) -> np.ndarray:
        pixels = self._tensor(cv2.resize(rgb, (1024, 1024))).permute(2, 0, 1) / 255
        with self._autocast():
            x = normalize(pixels, IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)[None]
            self.features = self.model.get_image_embeddings(x)
        self.size, self.points, self.last = rgb.shape[1::-1], [], None
        return rgb[..., 0] < 0

    def box(self, rect: tuple[int, ...]) -> np.ndarray:
        corners = np.r_[rect[:2], np.add(rect[:2], rect[2:])] * 1024 / np.tile(self.size, 2)
        return self._decode(input_boxes=self._tensor(corners)[None, None])

    def click(self, x: int, y: int, positive: bool) -> np.ndarray:
        self.points.append([*np.divide((x, y), self.size) * 1024, positive])
        points = self._tensor(self.points)[None, None]
        prompt = dict(input_points=points[..., :2], input_labels=points[..., 2].long())
        return self._decode(len(self.points) == 1, input_masks=self.last, **prompt)

    @torch.inference_mode()
    def proposals(self, points: np.ndarray) -> list[np.ndarray]:
        """The masks that it is sure of, at points from 0 to 1, with the largest first."""
        prompt = self._tensor(1024 * points)[None, :, None]
        with self._autocast():
            out = self.model(image_embeddings=self.features, input_points=prompt)
        sure = out.pred_masks[out.iou_scores > 0.8].float().cpu().numpy()
        return sorted((cv2.resize(x, self.size) > 0 for x in sure), key=np.sum, reverse=True)

    @torch.inference_mode()
    def _decode(self, several: bool = False, **prompt: object) -> np.ndarray:
        with self._autocast():
            out = self.model(image_embeddings=self.features, multimask_output=several, **prompt)
        self.last = out.pred_masks[0, :, out.iou_scores.argmax()][None].float()
        return cv2.resize(self.last[0, 0].cpu().numpy(), self.size) > 0


def iou(mask: np.ndarray, truth: np.ndarray) -> float:
    return (mask & truth).sum() / (mask | truth).sum()


def correct(tool: Ours | Sam, rgb: np.ndarray, truth: np.ndarray, log: dict[str, list]) -> None:
    def timed(key, step, *args):
        start = time.perf_counter()
        mask = step(*args)
        log[key].append(1000 * (time.perf_counter() - start))
        return mask

    mask = timed("open", tool.open, rgb)
    scores = [iou(mask, truth)]
    for _ in range(COUNTS[-1]):
        if click := largest_error(mask, truth):
            mask = timed("click", tool.click, *click)
        scores.append(iou(mask, truth))
    box = iou(tool.box(cv2.boundingRect(truth.view(np.uint8))), truth)
    log["iou"].append([box, *(scores[n] for n in COUNTS)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a data root")
    parser.add_argument("--set", default="CAMO")
    parser.add_argument("--holdout", type=float, help="use these training images, to pick a recipe")
    parser.add_argument("--limit", type=int, help="use only so many images")
    parser.add_argument("--sam", action="store_true", help="add SAM, and ours from its start")
    args = parser.parse_args()
    tune_process()
    describe_machine("torch")
    split = DataRoot(args.root).load(args.set, "train" if args.holdout else "test", [])
    pairs = split.pairing.checked()
    pairs = (hold_out(pairs, args.holdout)[1] if args.holdout else pairs)[: args.limit]
    predict = Predictor()
    tools = {"small": Ours(predict, True)}
    if args.sam:
        tools |= {"small, from an empty mask": Ours(predict, False), "SAM 2.1 tiny": Sam()}
    logs = {name: defaultdict(list) for name in tools}
    for pair in pairs:
        rgb = read_image(pair.image)
        truth = resize_mask(pair.read_labels(), rgb.shape) == 1
        for name, tool in tools.items():
            correct(tool, rgb, truth, logs[name])
    heading = [f"IoU on {len(pairs)} images", "Box", *(f"{n} clicks" for n in COUNTS)]
    rows = [[*heading, "Opening, ms", "A click, ms", "95% of clicks, ms"]]
    for name, log in logs.items():
        times = np.median(log["open"]), *np.percentile(log["click"], [50, 95])
        scores = (f"{x:.3f}" for x in np.mean(log["iou"], axis=0))
        rows.append([name, *scores, *(f"{x:.0f}" for x in times)])
    print(align(rows, left=1))


if __name__ == "__main__":
    main()

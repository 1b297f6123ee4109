"""The pictures that the click head learns from, each encoded once and with its mask."""

from itertools import product
from pathlib import Path

import cv2
import numpy as np
import torch
from mmseg.registry import DATASETS
from tqdm import tqdm

from benchmarks.clicks import Sam, iou
from cisnet_mmseg.apis.load import building, load_model
from cisnet_mmseg.data.scenes import bsds500
from cisnet_mmseg.datasets import SearchViews
from cisnet_mmseg.inference.boxes import Box
from cisnet_mmseg.inference.search import stretch_crop
from cisnet_mmseg.io.images import read_image
from cisnet_mmseg.models.click_head import ClickHead
from cisnet_mmseg.parallel import ordered_map
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.source import ModelSource

SIZE = 336
VIEWS = [dict(), dict(of="object", flip=True), dict(of="object", rotate=180, far=0.2, night=0.1)]
#: The most things that are labelled in a photo. Every other one of BSDS500's is used.
THINGS = 4

View = tuple[tuple[torch.Tensor, ...], torch.Tensor]


class Encoder:
    def __init__(self, head: ClickHead) -> None:
        self.head, self.device = head, head.project.weight.device
        self.segmentor = load_model(ModelSource.find("small"), self.device).segmentor

    def _batch(self, rgb: np.ndarray) -> torch.Tensor:
        return torch.tensor(rgb.copy(), device=self.device).permute(2, 0, 1)[None]

    def __call__(self, rgb: np.ndarray, masks: list[np.ndarray]) -> list[View]:
        view = tuple(x[0].half().cpu() for x in self.head.encode(self.segmentor, self._batch(rgb)))
        size = view[-1].shape[1:]
        shares = (cv2.resize(np.float32(x), size, None, 0, 0, cv2.INTER_AREA) for x in masks)
        return [(view, torch.from_numpy(x > 0.5)) for x in shares]

    def fit_projection(self, images: list[np.ndarray]) -> None:
        """Sets the head's projection to the principal axes of these images' tokens."""
        normalise, project = self.segmentor.data_preprocessor, self.head.project
        batches = ((self._batch(rgb) - normalise.mean) / normalise.std for rgb in images)
        tokens = torch.cat([self.segmentor.backbone(x)[1][0].flatten(1).T for x in batches])
        variances, axes = (
            x[..., -project.out_channels :] for x in torch.linalg.eigh(tokens.T.cov())
        )
        axes = axes / variances**0.25 / variances.sqrt().mean().sqrt()  # half-way to white
        project.weight[:] = axes.T[..., None, None]
        project.bias[:] = -tokens.mean(0) @ axes


@torch.no_grad()
def animal_views(root: Path, head: ClickHead) -> list[View]:
    """The images that ``small`` was trained on. It fits the head's projection to them first."""
    with building():
        settings = read_config("small").train_dataloader.dataset
        pairs = DATASETS.build(settings | dict(data_root=str(root), scenes=0)).pairs
    views, encode, encoded = SearchViews(SIZE, VIEWS), Encoder(head), []
    encode.fit_projection([views.view(pair, 0, pairs)[0][..., ::-1] for pair in pairs[::12]])
    places = list(product(pairs, range(len(VIEWS))))
    drawn = ordered_map(lambda place: views.view(*place, pairs), places, 2)
    for bgr, mask in tqdm(drawn, total=len(places), mininterval=10):
        encoded += encode(bgr[..., ::-1], [mask == 1])
    return encoded


@torch.no_grad()
def thing_views(root: Path, head: ClickHead) -> list[View]:
    """Things of any kind in BSDS500, model-labelled by SAM: in their photos, and zoomed in on."""
    sam, encode, rng, encoded = Sam(), Encoder(head), np.random.default_rng(0), []
    for pair in tqdm(bsds500(root, "train")[::2], unit="image", mininterval=10):
        rgb, things = read_image(pair.image), []
        sam.open(rgb)
        for mask in sam.proposals(rng.uniform(0.12, 0.88, (10, 2))):
            edges = sum(x.any() for x in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
            is_new = all(iou(mask, other) < 0.6 for other in things)
            if 0.008 < mask.mean() < 0.5 and edges < 2 and is_new and len(things) < THINGS:
                things.append(mask)
        encoded += encode(stretch_crop(rgb, (SIZE, SIZE)), things) if things else []
        for mask in things:
            box = Box.of_rect(cv2.boundingRect(mask.view(np.uint8)))
            place = box.window(rng.uniform(0.1, 0.35), Box.of_image(mask.shape)).pixels
            encoded += encode(stretch_crop(rgb[place], (SIZE, SIZE)), [mask[place]])
    return encoded

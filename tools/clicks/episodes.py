"""A simulated user, who corrects one picture's mask a click at a time."""

from dataclasses import dataclass, field

import cv2
import numpy as np
import torch
from torch.nn import functional as F

from cisnet_mmseg.inference.boxes import Box
from cisnet_mmseg.inference.clicks import SURE, Click, largest_error, reach
from cisnet_mmseg.models.click_head import Encoded


def patch(view: Encoded, among: np.ndarray, area: float, rng: np.random.Generator) -> np.ndarray:
    """A region of up to ``area`` pixels that looks alike, around a random pixel of ``among``."""
    y, x = divmod(rng.choice(np.flatnonzero(among)), among.shape[1])
    tokens = F.normalize(view.tokens.float(), dim=0)
    step = len(among) // tokens.shape[1]
    alike = torch.einsum("chw,c->hw", tokens, tokens[:, y // step, x // step]).numpy()
    alike = cv2.resize(alike, among.shape[::-1], interpolation=cv2.INTER_CUBIC)
    colours = cv2.GaussianBlur(view.pixels.float().permute(1, 2, 0).numpy(), (0, 0), 1.2)
    alike -= rng.uniform(0, 0.12) * np.linalg.norm(colours - colours[y, x], axis=2)
    region = (alike >= min(np.quantile(alike, 1 - area / alike.size), alike[y, x])).view(np.uint8)
    parts = cv2.connectedComponents(cv2.medianBlur(region, 5))[1]
    return (parts == parts[y, x]) & (parts > 0)


@dataclass
class Episode:
    """One picture's correction."""

    view: Encoded
    truth: np.ndarray
    prior: np.ndarray
    box: np.ndarray
    left: int  #: how many more steps it lasts
    clicks: list[Click] = field(default_factory=list)

    @classmethod
    def begin(
        cls, view: Encoded, truth: np.ndarray, is_animal: bool, rng: np.random.Generator
    ) -> "Episode":
        """The model knows its training images too well, so mistakes are added to its mask."""
        hint, anywhere = view.hint[0].float().numpy().clip(-SURE, SURE), np.ones_like(truth)
        nothing = np.full_like(hint, -SURE)
        if not truth.any() or rng.random() < 0.05:
            truth = patch(view, anywhere, truth.size * 10 ** rng.uniform(-1.8, -0.5), rng)
            is_animal = False
        if is_animal:
            rim = cv2.dilate(truth.view(np.uint8), np.ones((15, 15), np.uint8)) > truth
            for _ in range(rng.choice(3, p=[0.35, 0.4, 0.25])):
                places = (truth, rim | (not rim.any()), anywhere)[
                    kind := rng.choice(3, p=[0.45, 0.35, 0.2])
                ]
                wrong = patch(view, places, truth.sum() * 10 ** rng.uniform(-1.5, -0.1), rng)
                share = cv2.GaussianBlur(np.float32(wrong), (0, 0), rng.uniform(0.7, 2.5))
                hint += share * (rng.uniform(2, SURE) * (1 if kind else -1) - hint)
        elif rng.random() < 0.2:
            hint = nothing
        prior = hint if is_animal and rng.random() < 0.85 else nothing
        view = view._replace(hint=torch.from_numpy(hint)[None])
        episode = cls(view, truth, prior, np.zeros_like(hint), rng.integers(1, 10))
        if truth.any() and rng.random() < 0.5:
            box = np.array(Box.of_rect(cv2.boundingRect(truth.view(np.uint8))))
            box = box + (rng.random() < 0.5) * rng.normal(2, 3, 4) * [-1, -1, 1, 1]
            episode.box[:] = -1
            episode.box[Box(*box.round().astype(int).clip(0)).pixels] = 1
            episode.prior = np.where(episode.box > 0, hint, nothing)
        else:
            episode.click(rng)
        return episode

    def click(self, rng: np.random.Generator) -> None:
        """Most clicks are at the centre of the largest error, and the others anywhere in one."""
        mask = self.prior > 0
        deep = cv2.erode((mask != self.truth).view(np.uint8), np.ones((5, 5), np.uint8))
        if deep.any() and rng.random() < 0.25:
            y, x = map(int, divmod(rng.choice(np.flatnonzero(deep)), deep.shape[1]))
            self.clicks.append(Click(x, y, bool(self.truth[y, x])))
        elif click := largest_error(mask, self.truth):
            self.clicks.append(click)

    def take(self, logits: np.ndarray) -> None:
        """Changes the mask as the editor would."""
        where = reach(self.prior > 0, logits > 0, self.clicks[-1]) if self.clicks else self.box > 0
        self.prior = np.where(where, logits.clip(-SURE, SURE), self.prior)
        self.left -= 1

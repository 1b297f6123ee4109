"""Trains the head behind ``Predictor.edit`` on simulated clicks. It goes on after a stop.

python tools/train_clicks.py --data-root data --work-dir work_dirs/clicks
"""

import argparse
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import torch
from mmseg.registry import DATASETS
from safetensors.torch import save_file
from torch.nn import functional as F
from tqdm import tqdm

from cisnet_mmseg import tune_process
from cisnet_mmseg.apis.load import building, load_model
from cisnet_mmseg.datasets import SearchViews
from cisnet_mmseg.inference.boxes import Box
from cisnet_mmseg.inference.clicks import SURE, Click, click_table, largest_error, reach
from cisnet_mmseg.io.atomic import replacing
from cisnet_mmseg.models import StructureLoss
from cisnet_mmseg.models.click_head import ClickHead, Encoded
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.source import ModelSource

SIZE = 336
VIEWS = [dict(), dict(of="object", flip=True), dict(of="object", rotate=180, far=0.2, night=0.1)]
BATCH = 8
#: How many corrections are under way. Each step takes a few of them one click further.
EPISODES = 256


@torch.no_grad()
def encode_views(root: str, head: ClickHead) -> list[tuple[Encoded, np.ndarray]]:
    """Encodes the views of the images that ``small`` was trained on, and gives each its mask."""
    segmentor = load_model(ModelSource.find("small"), "cpu").segmentor
    with building():
        settings = read_config("small").train_dataloader.dataset
        pairs = DATASETS.build(settings | dict(data_root=root, scenes=0)).pairs
    views = SearchViews(SIZE, VIEWS)

    def draw(pair, index):
        image, mask = views.view(pair, index, pairs)
        return torch.from_numpy(image).flip(2).permute(2, 0, 1)[None], mask

    normalise = segmentor.data_preprocessor
    images = ((draw(pair, 0)[0] - normalise.mean) / normalise.std for pair in pairs[::12])
    tokens = torch.cat([segmentor.backbone(x)[1][0].flatten(1).T for x in images])
    variances, axes = (
        x[..., -head.project.out_channels :] for x in torch.linalg.eigh(tokens.T.cov())
    )
    axes = axes / variances**0.25 / variances.sqrt().mean().sqrt()  # half-way to white
    head.project.weight[:] = axes.T[..., None, None]
    head.project.bias[:] = -tokens.mean(0) @ axes

    encoded = []
    for pair in tqdm(pairs, unit="image", mininterval=10):
        for index in range(len(VIEWS)):
            image, mask = draw(pair, index)
            view = Encoded(*(x[0].half() for x in head.encode(segmentor, image)))
            shares = cv2.resize(
                np.float32(mask == 1), view.hint.shape[1:], None, 0, 0, cv2.INTER_AREA
            )
            encoded.append((tuple(view), torch.from_numpy(shares > 0.5)))
    return encoded


def thing(view: Encoded, among: np.ndarray, area: float, rng: np.random.Generator) -> np.ndarray:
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
    def begin(cls, view: Encoded, truth: np.ndarray, rng: np.random.Generator) -> "Episode":
        """The model knows its training images too well, so mistakes are added to its mask."""
        hint, anywhere = view.hint[0].float().numpy().clip(-SURE, SURE), np.ones_like(truth)
        nothing, is_animal = np.full_like(hint, -SURE), truth.any() and rng.random() > 0.15
        if is_animal:
            rim = cv2.dilate(truth.view(np.uint8), np.ones((15, 15), np.uint8)) > truth
            for _ in range(rng.choice(3, p=[0.35, 0.4, 0.25])):
                places = (truth, rim | (not rim.any()), anywhere)[
                    kind := rng.choice(3, p=[0.45, 0.35, 0.2])
                ]
                wrong = thing(view, places, truth.sum() * 10 ** rng.uniform(-1.5, -0.1), rng)
                share = cv2.GaussianBlur(np.float32(wrong), (0, 0), rng.uniform(0.7, 2.5))
                hint += share * (rng.uniform(2, SURE) * (1 if kind else -1) - hint)
        else:
            truth = thing(view, anywhere, truth.size * 10 ** rng.uniform(-1.8, -0.5), rng)
            hint = hint if rng.random() < 0.5 else nothing
        prior = hint if is_animal and rng.random() < 0.85 else nothing
        view = view._replace(hint=torch.from_numpy(hint)[None])
        episode = cls(view, truth, prior, np.zeros_like(hint), rng.integers(1, 10))
        if truth.any() and rng.random() < 0.35:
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


def step_loss(head: ClickHead, batch: list[Episode]) -> tuple[torch.Tensor, torch.Tensor]:
    """Gives the loss and the logits. A click that is not obeyed costs extra."""

    def stack(arrays):
        return torch.from_numpy(np.stack(list(arrays)))

    view = Encoded(*(torch.stack(x).float() for x in zip(*(e.view for e in batch), strict=True)))
    clicks = stack(click_table(e.clicks, e.truth.shape) for e in batch)
    logits = head(
        view, stack(e.prior[None] for e in batch), stack(e.box[None] for e in batch), clicks
    )
    at_clicks = F.grid_sample(logits, clicks[:, None, :, :2], align_corners=False)[:, 0, 0]
    signs = clicks[..., 2]
    disobeyed = (F.softplus(-signs * at_clicks) * signs.abs()).sum() / signs.abs().sum().clamp_min(
        1
    )
    return StructureLoss()(logits, stack(e.truth for e in batch).long()) + 0.1 * disobeyed, logits


def store(value: object, path: Path) -> None:
    with replacing(path) as partial:
        torch.save(value, partial)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-root", default="data", help="a folder with CAMO")
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/clicks"))
    parser.add_argument("--steps", type=int, default=10_000)
    args = parser.parse_args()
    tune_process(training=True)
    torch.manual_seed(0)
    head = ClickHead().to(memory_format=torch.channels_last)
    if not (cache := args.work_dir / "views.pt").exists():
        views = encode_views(args.data_root, head)
        store((views, head.project.state_dict()), cache)
    views, projection = torch.load(cache, weights_only=True)
    head.project.load_state_dict(projection)

    trained = [x for x in head.parameters() if x.requires_grad]
    optimiser = torch.optim.AdamW(trained, weight_decay=0.05)
    done = 0
    if (checkpoint := args.work_dir / "latest.pt").exists():
        done, weights, moments = torch.load(checkpoint, weights_only=True)
        head.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    rng = np.random.default_rng(done)

    def begin() -> Episode:
        view, truth = views[rng.integers(len(views))]
        return Episode.begin(Encoded(*view), truth.numpy(), rng)

    episodes, losses = [begin() for _ in range(EPISODES)], []
    for step in (bar := tqdm(range(done + 1, args.steps + 1), mininterval=10)):
        optimiser.param_groups[0]["lr"] = 4e-3 * min(step / 100, 1 - step / args.steps)
        chosen = rng.choice(EPISODES, BATCH, replace=False)
        loss, logits = step_loss(head, [episodes[i] for i in chosen])
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        losses.append(loss.item())
        for i, result in zip(chosen, logits.detach()[:, 0].numpy(), strict=True):
            episodes[i].take(result)
            if episodes[i].left:
                episodes[i].click(rng)
            else:
                episodes[i] = begin()
        if step % 250 == 0 or step == args.steps:
            bar.set_postfix(loss=np.mean(losses[-250:]))
            store((step, head.state_dict(), optimiser.state_dict()), checkpoint)
            weights = {key: x.contiguous() for key, x in head.state_dict().items()}
            save_file(weights, args.work_dir / "clicks.safetensors")


if __name__ == "__main__":
    main()

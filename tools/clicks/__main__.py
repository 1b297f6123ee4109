"""Trains the head behind ``Predictor.edit`` on simulated clicks. It goes on after a stop.

python -m tools.clicks --data-root data --work-dir work_dirs/clicks

SAM, which labels the things that are no animals, needs `pip install transformers`.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn import functional as F
from tqdm import tqdm

from cisnet_mmseg import tune_process
from cisnet_mmseg.devices import choose_device
from cisnet_mmseg.inference.clicks import click_table
from cisnet_mmseg.io.atomic import replacing
from cisnet_mmseg.models import StructureLoss
from cisnet_mmseg.models.click_head import ClickHead, Encoded

from .episodes import Episode
from .views import animal_views, thing_views

BATCH = 8
#: How many corrections are under way. Each step takes a few of them one click further.
EPISODES = 256
#: The share of them that are of animals.
ANIMALS = 0.7


def step_loss(head: ClickHead, batch: list[Episode]) -> tuple[torch.Tensor, torch.Tensor]:
    """Gives the loss and the logits. A click that is not obeyed costs extra."""

    def stack(arrays):
        return torch.stack(list(map(torch.as_tensor, arrays))).to(head.project.weight.device)

    view = Encoded(*(stack(x).float() for x in zip(*(e.view for e in batch), strict=True)))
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
    parser.add_argument("--data-root", type=Path, default="data", help="with CAMO and BSDS500")
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/clicks"))
    parser.add_argument("--steps", type=int, default=6000)
    args = parser.parse_args()
    tune_process(training=True)
    torch.manual_seed(0)
    head = ClickHead().to(choose_device(None, long_run=True), memory_format=torch.channels_last)
    if not (cache := args.work_dir / "views.pt").exists():
        views = animal_views(args.data_root, head)
        store((views, head.project.state_dict()), cache)
    views, projection = torch.load(cache, weights_only=True)
    head.project.load_state_dict(projection)
    if not (cache := args.work_dir / "things.pt").exists():
        store(thing_views(args.data_root, head), cache)
    things = torch.load(cache, weights_only=True)

    trained = [x for x in head.parameters() if x.requires_grad]
    optimiser = torch.optim.AdamW(trained, weight_decay=0.05)
    done = 0
    if (checkpoint := args.work_dir / "latest.pt").exists():
        done, weights, moments = torch.load(checkpoint, weights_only=True)
        head.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    rng = np.random.default_rng(done)

    def begin() -> Episode:
        kind = views if rng.random() < ANIMALS else things
        view, truth = kind[rng.integers(len(kind))]
        return Episode.begin(Encoded(*view), truth.numpy(), kind is views, rng)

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
        for i, result in zip(chosen, logits.detach()[:, 0].cpu().numpy(), strict=True):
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

"""The recipe for a few photos, and what it says about itself."""

import json
import re
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.datasets import FineTuneSampler
from cisnet_mmseg.reports.fine_tune import compare
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.shipped import CONFIGS

from .commands import cisnet, load


@pytest.mark.parametrize(
    ("photos", "outcome", "words"),
    [
        ([(1, 0.2, 0.8), (1, 0.3, 0.7)], "helped", "rough guide"),
        ([(1, 0.9, 0.6), (1, 0.8, 0.7)] * 5, "harmed", "left as it was"),
        ([(1, 0.9, 0.6), (1, 0.4, 0.8)], "unclear", "no clear difference"),
        ([(1, 0.9, 0.0), *[(0, 0, 1)] * 9], "unclear", "no clear"),  # it has only gone silent
        ([(0, 0, 1)] * 3, "helped", "nothing about missed ones"),
        ([], "unknown", "nothing shows"),
    ],
)
def test_the_verdict(photos, outcome, words):
    result = compare(photos, ["harmed"])
    assert (result["outcome"], words in result["verdict"]) == (outcome, True)


class Photos(list):
    def get_data_info(self, index):
        return dict(pair=SimpleNamespace(read_mask=lambda: np.array(self[index])))


@pytest.mark.parametrize(("objects", "empty"), [(1, 0), (13, 0), (8, 200), (300, 20)])
def test_the_sampler_takes_each_photo_in_turn_and_limits_the_empty_ones(objects, empty):
    sampler, seen = FineTuneSampler(Photos([True] * objects + [False] * empty), seed=0), Counter()
    for epoch in range(40):
        sampler.set_epoch(epoch)
        drawn = list(sampler)
        assert len(drawn) == len(sampler)
        assert sum(i >= objects for i in drawn) <= len(drawn) / 3 + 1
        seen.update(drawn)
    for kind in filter(None, (range(objects), range(objects, objects + empty))):
        assert 1 <= min(seen[i] for i in kind) >= max(seen[i] for i in kind) - 1


def test_a_fine_tune_reports_keeps_its_norms_and_fits_its_rate(checked, capsys):
    write_scenes(Path(), 10, seed=3)
    cfg = read_config(checked.config)
    cfg.merge_from_dict(type(cfg).fromfile(CONFIGS / "_base_/fine_tune.py").to_dict())
    cfg.train_dataloader.dataset.pipeline[0].size, cfg.train_cfg.max_epochs = 56, 1
    cfg.train_dataloader.dataset.pop("indices")
    cfg.dump("tune.py")
    start, moved = load(checked.checkpoint)["state_dict"], {}
    flags = ["--images", "images", "--masks", "masks", "--load-from", checked.checkpoint]
    for name, at, take_back in (("a", 0, False), ("b", 400, False), ("c", 400, True)):
        options = dict(full_rate_at=at, take_back=take_back)
        options = [f"default_hooks.fine_tune.{key}={x}" for key, x in options.items()]
        cisnet("train", "tune.py", *flags, "--work-dir", f"my {name}", "--cfg-options", *options)
        out, end = capsys.readouterr().out, load(f"my {name}/epoch_1.pth")["state_dict"]
        (report,) = (json.loads(x.read_text()) for x in Path().glob(f"my {name}/*/fine_tune.json"))
        assert report["verdict"] in out
        assert re.search(r"Dice\), in 2 photos +[01]\.\d\d +[01]\.\d\d", out)
        assert out.endswith(f"--model 'my {name}'\n")
        assert "Epoch(train)" not in out
        assert all(torch.equal(x, end[key]) for key, x in start.items() if "running_" in key)
        moved[name] = sum((x - end[key]).abs().sum() for key, x in start.items())
    assert 0 == moved["c"] < moved["b"] < moved["a"] / 20
    # Only a model that had something new to learn gets a more lenient check.
    ends = (load(f"my {name}/epoch_1.pth")["state_dict"] for name in "ab")
    bias = "presence_head.classify.bias"
    assert [float(x[bias] - start[bias]) for x in ends] == pytest.approx([1.5, 0], abs=0.1)

    # A resumed run still knows how it began.
    longer = [*options, "train_cfg.max_epochs=2"]
    cisnet("train", "tune.py", *flags, "--work-dir", "my c", "--resume", "--cfg-options", *longer)
    assert "left as it was" in capsys.readouterr().out
    assert all(map(torch.equal, load("my c/epoch_2.pth")["state_dict"].values(), start.values()))

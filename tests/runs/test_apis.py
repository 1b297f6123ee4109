"""Training and testing from Python."""

import os
from pathlib import Path

import pytest
import torch

from cisnet_mmseg import ModelError, apis
from cisnet_mmseg.data.synthetic import write_scenes

from .commands import load


def test_two_runs_in_one_program_hold_out_and_log_apart(run):
    write_scenes(Path(), 10, seed=7)
    data = apis.DataOptions(images="images", masks="masks")
    for name in ("first", "second"):
        options = {"train_cfg.max_epochs": 1}
        work = apis.train(
            run.config, data, load_from=run.checkpoint, work_dir=name, options=options
        )
        assert len(list(work.glob("*/vis_data/scalars.json"))) == 1
        assert next(work.glob("*/*.log")).read_text().count("Saving checkpoint") == 1
    scores = apis.test(work, data=data, out="maps")
    assert scores["S"] == scores["held-out/S"] > 0.5
    assert 0 < len(list(Path("maps/held-out").iterdir())) < 4


@pytest.mark.parametrize(
    "setting", ["runner_type = 'Runner'", "default_hooks = dict(weights=None)"]
)
def test_no_runner_runs_code_from_a_checkpoint(setting, run, monkeypatch):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, ("marker",)

    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    Path("other.py").write_text(f"_base_ = [{run.config!r}]\n{setting}")
    torch.save(load(run.checkpoint) | dict(extra=MakesAFolder()), "pickled.pth")
    with pytest.raises(ModelError, match="could run code"):
        apis.test("other.py", "pickled.pth")
    assert not Path("marker").exists()
    assert apis.test("other.py", run.checkpoint)["S"] > 0.5
    assert os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] == "1"

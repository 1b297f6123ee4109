import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from torch.testing import assert_close

from .commands import cisnet, load, maps_in

OTHER = os.environ.get("CISNET_OTHER_PYTHON")

pytestmark = pytest.mark.skipif(not OTHER, reason="`make test-openmmlab` names the other stack")


def there(*args):
    done = subprocess.run([OTHER, "-m", "cisnet_mmseg", *map(str, args)], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_checkpoints_resume_and_test_on_the_other_stack(run):
    def one_more_step(command, checkpoint, epoch, work):
        options = [f"load_from={checkpoint}", f"train_cfg.max_epochs={epoch}"]
        options += ["train_dataloader.dataset.indices=1"]
        command("train", run.config, "--resume", "--work-dir", work, "--cfg-options", *options)
        return Path(work, f"epoch_{epoch}.pth")

    theirs = one_more_step(there, Path(run.checkpoint).with_name("epoch_4.pth"), 5, "there")
    ours = one_more_step(cisnet, Path(run.checkpoint).with_name("epoch_4.pth"), 5, "here")
    assert_close(load(theirs)["state_dict"], load(ours)["state_dict"], atol=1e-4, rtol=1e-3)
    assert load(one_more_step(cisnet, theirs, 6, "back"))["meta"]["epoch"] == 6

    cisnet("test", run.config, theirs, "--out", "maps_here")
    there("test", run.config, theirs, "--out", "maps_there")
    assert np.abs(maps_in("maps_here") - maps_in("maps_there")).max() <= 2

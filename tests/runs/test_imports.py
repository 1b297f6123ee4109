"""What importing the package does and does not do, each in a fresh process."""

import subprocess
import sys

import pytest

from cisnet_mmseg import __version__

CHECK = """
from mmseg.registry import DATASETS, HOOKS, METRICS, MODELS
for registry, name in [
    (MODELS, "CISNetHead"), (DATASETS, "CODDataset"), (METRICS, "CODMetric"), (HOOKS, "WeightsHook")
]:
    assert name in registry._module_dict, name
"""


def python(code, *args):
    done = subprocess.run([sys.executable, "-c", code, *args], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def test_the_public_names_load_no_torch():
    python(
        "import sys, cisnet_mmseg\n"
        "assert not {'numpy', 'cv2'} & sys.modules.keys()\n"
        "from cisnet_mmseg import *\n"
        "find_config('small'), find_checkpoint('small'), score_map([[1.0]], [[1]])\n"
        "assert not {'torch', 'mmseg', 'mmengine'} & sys.modules.keys()"
    )


def test_the_version():
    code = "from cisnet_mmseg.cli.main import console; console()"
    assert python(code, "--version") == f"cisnet-mmseg {__version__}\n"


def test_a_command_that_loads_torch_ends_in_silence():
    line = [sys.executable, "-m", "cisnet_mmseg", "cost", "nothing.py"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith("cisnet cost: error")


@pytest.mark.parametrize(
    "start",
    [
        "import cisnet_mmseg, mmseg",
        "import mmseg, cisnet_mmseg",
        "import cisnet_mmseg, mmseg.models.decode_heads",
        "import cisnet_mmseg.models",
        "from cisnet_mmseg.datasets import CODDataset",
        "from cisnet_mmseg.engine.weight_files import read_checkpoint",
        "import cisnet_mmseg.evaluation",
        "import cisnet_mmseg.apis",
    ],
)
def test_it_registers_in_any_order(start):
    python(start + CHECK)


def test_a_runner_that_never_names_mmseg(run):
    python(
        "import sys; from mmengine.config import Config; from mmengine.runner import Runner\n"
        "cfg = Config.fromfile(sys.argv[1]); assert 'mmseg' not in sys.modules\n"
        "cfg.update(load_from=sys.argv[2], work_dir='w')\n"
        "from PIL import Image; limit = Image.MAX_IMAGE_PIXELS\n"
        "assert Runner.from_cfg(cfg).test()['S'] > 0.5\n"
        "assert Image.MAX_IMAGE_PIXELS > limit  # the hook has tuned the process",
        run.config,
        run.checkpoint,
    )


def test_importing_and_predicting_change_nothing_in_the_process(frozen):
    code = """
import ctypes, gc, logging, os, random, sys, warnings
import cv2, numpy, timm, torch, mmseg.apis, mmpretrain.models
from mmengine.registry import DefaultScope
from PIL import Image

def state():
    return dict(
        warnings=list(warnings.filters), pixels=Image.MAX_IMAGE_PIXELS,
        environment=dict(os.environ),
        collector=(gc.isenabled(), gc.get_freeze_count()),
        scope=DefaultScope.get_current_instance(),
        threads=(torch.get_num_threads(), cv2.getNumThreads()), gradients=torch.is_grad_enabled(),
        seeds=(random.getstate(), numpy.random.get_state()[1].tolist()),
        torch_seed=torch.get_rng_state().tolist(),
        logs=[(list(x.handlers), x.level) for x in map(logging.getLogger, ("", "tifffile"))],
        malloc=list(calls),
    )

calls = []
sys.addaudithook(lambda event, args: "dlsym" in event and args[1] == "mallopt" and calls.append(1))
before = state()
import cisnet_mmseg
cisnet_mmseg.Predictor(*sys.argv[1:3], runtime="torch", threads=3)(sys.argv[3])
after = state()
print([key for key in before if before[key] != after[key]])
cisnet_mmseg.tune_process()
after = state()
print({"warnings", "pixels", "malloc"} <= {key for key in before if before[key] != after[key]})
"""
    assert python(code, frozen.config, frozen.checkpoint, frozen.photos[0]) == "[]\nTrue\n"

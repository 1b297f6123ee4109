"""Two real CPU ranks over gloo, through the shell scripts."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from mmengine.config import Config
from mmengine.model import convert_sync_batchnorm
from mmseg.registry import MODELS
from torch.testing import assert_close

from .commands import ROOT, cisnet, load, maps_in, scores_in


def script(name, *args, **env):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    env = (
        dict(PYTHON=sys.executable, PORT=str(port), CUDA_VISIBLE_DEVICES="", PYTHONPATH=str(ROOT))
        | env
    )
    command = [ROOT / "tools" / name, *map(str, args)]
    done = subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def with_hook(run, hook):
    return (
        f"_base_ = [{run.config!r}]\n"
        "custom_imports = dict(imports=['cisnet_mmseg', 'tests.runs.rank_hooks'])\n"
        f"custom_hooks = [dict(type={hook!r})]\n"
    )


def test_training_keeps_the_ranks_equal_and_uses_every_parameter(run, vgg_file):
    # DDP raises in the second step if a parameter of either head went unused in the first.
    Path("both.py").write_text(
        f"{with_hook(run, 'RankWeightsHook')}"
        f"vgg = dict(type='LossNet', size=16, checkpoint={vgg_file!r})\n"
        "main = dict(loss_decode=[dict(type='StructureLoss'), vgg])\n"
        "aux = dict(type='EAMNetHead', in_channels=[64, 128, 256, 512], channels=16)\n"
        "model = dict(decode_head=main, auxiliary_head=aux)\n"
        "train_dataloader = dict(batch_size=2, dataset=dict(indices=13))\n"
        "optim_wrapper = dict(accumulative_counts=2)\n"
        "train_cfg = dict(max_epochs=2)\n"
    )
    script("dist_train.sh", "both.py", 2, "--work-dir", "work", "--holdout", 0.1)
    first, second = load("work/rank0.pt"), load("work/rank1.pt")
    assert_close(first, second, atol=0, rtol=0)
    key = "decode_head.conv_seg.weight"
    assert not torch.equal(first[f"module.{key}"], load("work/epoch_1.pth")["state_dict"][key])


def test_an_odd_sized_set_scores_as_in_one_process(run):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # as under torchrun, so that sums are taken in the same order
    try:
        cisnet("test", run.config, run.checkpoint, "--work-dir", "one", "--out", "one/maps")
    finally:
        torch.set_num_threads(threads)
    flags = ["--work-dir", "two", "--out", "two/maps"]
    Path("ranks.py").write_text(with_hook(run, "RankZeroFirstHook"))
    script("dist_test.sh", "ranks.py", run.checkpoint, 2, *flags, OMP_NUM_THREADS="1")
    assert np.array_equal(maps_in("two/maps"), maps_in("one/maps"))
    one, two = ({k: v for k, v in scores_in(d).items() if "Demo/" in k} for d in ("one", "two"))
    assert len(one) == 4
    assert one == two
    assert not Path(".dist_test").exists()  # the results were not passed through files
    assert scores_in("two")["rank"] == 0  # no other rank wrote to the file


def test_sync_bn_reaches_every_norm_of_the_heads(run):
    for kind in ("CISNetHead", "EAMNetHead"):
        head = Config.fromfile(run.config).model.decode_head | dict(type=kind)
        for module in (
            MODELS.build(head | dict(norm_cfg=dict(type="SyncBN"))),
            convert_sync_batchnorm(MODELS.build(head)),
        ):
            norms = [m for m in module.modules() if hasattr(m, "running_mean")]
            assert {isinstance(norm, torch.nn.SyncBatchNorm) for norm in norms} == {True}


def test_slurm_passes_the_arguments_on():
    Path("srun").write_text('#!/bin/sh\nprintf "%s\\n" "$MASTER_PORT" "$@"\n')
    Path("srun").chmod(0o755)
    path = f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}"
    words = script(
        "slurm.sh", "gpu", "job", "train", "my config.py", PATH=path, GPUS="8", PORT=""
    ).splitlines()
    assert {"--partition=gpu", "--ntasks=8", "--gres=gpu:4", "--nodes=2"} <= set(words)
    assert 20000 <= int(words[0]) < 30000
    assert words[-4:] == [str(ROOT / "tools/train.py"), "my config.py", "--launcher", "slurm"]

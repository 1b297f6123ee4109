"""Windows, macOS, old systems and broken GPUs, by simulating what differs on each."""

import ctypes
import locale
import os
import platform
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import mmengine.device.utils
import mmengine.runner.runner
import numba
import pytest
import torch
from timm.layers import SyncBatchNormAct

from cisnet_mmseg import InputError, ModelError, Predictor, apis, devices, process
from cisnet_mmseg.cli import main
from cisnet_mmseg.engine.runner import with_fixes
from cisnet_mmseg.metrics import jit
from cisnet_mmseg.models.backbones import pretrained
from cisnet_mmseg.zoo.configs import read_config

from .commands import ROOT, SHORT, cisnet, refusal


def test_windows_with_no_compiler_and_a_folder_outside_ascii(frozen, monkeypatch):
    def no_visual_studio():
        raise type("PlatformError", (Exception,), {})("Microsoft Visual C++ is required")

    monkeypatch.setattr(mmengine.runner.runner, "collect_env", no_visual_studio)
    monkeypatch.setattr(locale, "getpreferredencoding", lambda *_: "cp1252")
    train = ["train", frozen.config, "--work-dir", "café 蛾", "--resume", "--cfg-options"]
    cisnet(*train, *SHORT)
    assert "café" in Path("café 蛾/last_checkpoint").read_text("cp1252")
    cisnet(*train, "train_cfg.max_epochs=2")
    assert not list(Path("café 蛾").glob("before_*"))


def test_redirected_output_in_a_narrow_encoding():
    command = [sys.executable, "-m", "cisnet_mmseg", "config", "small", "--out", "蛾.py"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | dict(PYTHONIOENCODING="cp1252")
    )
    assert (done.returncode, done.stdout) == (0, b"Wrote \\u86fe.py\n")


@pytest.mark.skipif(torch.cuda.is_available(), reason="no Mac has CUDA")
@pytest.mark.filterwarnings("ignore:Multi-processing start method")
def test_a_mac_trains_on_its_cpu_with_the_feature_cache(frozen, monkeypatch, capsys):
    monkeypatch.setattr(mmengine.device.utils, "DEVICE", "mps")
    monkeypatch.setattr(torch.multiprocessing, "set_start_method", lambda *_, **__: None)
    monkeypatch.setattr(apis.runs, "sys", SimpleNamespace(platform="darwin"))
    cisnet("train", frozen.config, "--work-dir", "w", "--cfg-options", *SHORT)
    log = capsys.readouterr().out
    assert "Running on the CPU in float32" in log.partition("Epoch")[0]
    assert "of features will be kept" in log
    assert read_config("w/frozen.py").env_cfg.mp_cfg.mp_start_method == "spawn"
    assert mmengine.device.utils.DEVICE == "mps"
    assert "not supported" in refusal(capsys, "train", frozen.config, "--device", "mps")


@pytest.mark.skipif(torch.cuda.is_available(), reason="the GPU works")
@pytest.mark.parametrize("torch_sees_it", [False, True], ids=["old driver", "old GPU"])
def test_a_gpu_that_does_not_work_is_explained(torch_sees_it, frozen, monkeypatch, capsys, caplog):
    Path("nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Tesla V100'\n")
    Path("nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    predict = ["predict", frozen.photos[0], "--out", "o", "--runtime", "torch", *frozen.flags]
    with monkeypatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: torch_sees_it)
        patch.setattr(torch.cuda, "device_count", lambda: 1)
        for command in (
            ["train", frozen.config],
            ["test", "small"],
            [*predict, "--device", "cuda"],
        ):
            message = refusal(capsys, *command)
            assert "pip install --force-reinstall torch" in message
            assert "--device cpu" in message
        assert devices.choose_device(None).type == "cpu"
        assert "cannot use GPU 0" in caplog.text
    cisnet("train", frozen.config, "--device", "cpu", "--cfg-options", *SHORT)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert devices.choose_device(None, long_run=True).type == "cpu"


def test_loaders_get_workers_beside_a_gpu_unless_a_flag_says_otherwise():
    cfg, options = read_config("small"), {"test_dataloader.num_workers": 0}
    apis.runs.configure(cfg, "small", None, None, options, False, "none", torch.device("cuda"))
    assert cfg.train_dataloader.num_workers > cfg.test_dataloader.num_workers == 0


def test_float16_is_never_trained_without_loss_scaling(frozen):
    with pytest.raises(InputError, match="AmpOptimWrapper"):
        apis.train(frozen.config, device="cpu", options={"model.precision": "float16"})


@pytest.mark.parametrize("steps", [1, 2])
def test_accumulated_gradients_get_no_cuda_graphs(steps, frozen, monkeypatch):
    seen = []
    monkeypatch.setattr(
        "cisnet_mmseg.models.segmentor.compile_method", lambda _, __, graphs: seen.append(graphs)
    )
    options = {"optim_wrapper.accumulative_counts": steps, "train_cfg.max_epochs": 1}
    apis.train(frozen.config, compiled=True, options=options)
    assert {graphs() for graphs in seen} == {steps == 1}


def test_sync_bn_keeps_the_activations_inside_timms_norms():
    import timm

    class Stock:
        distributed, cfg = True, mmengine.Config(dict(sync_bn="torch"))

        def wrap_model(self, _, model):
            return mmengine.model.convert_sync_batchnorm(model) if self.cfg.sync_bn else model

    model = with_fixes(Stock)().wrap_model(None, timm.create_model("test_efficientnet"))
    assert isinstance(model.bn1, SyncBatchNormAct)
    assert isinstance(model.bn1.act, torch.nn.SiLU)


def test_an_old_glibc_gets_the_threshold_that_it_takes(monkeypatch):
    accepted = {}

    def mallopt(setting, value):
        return (setting != -3 or value <= 2**25) and not accepted.update({setting: value})

    monkeypatch.delenv("MALLOC_TRIM_THRESHOLD_", raising=False)
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", "2.28"))
    monkeypatch.setattr(ctypes, "CDLL", lambda _: SimpleNamespace(mallopt=mallopt))
    process.tune_process(training=True)
    assert accepted == {-3: 2**25, -1: 2**30}


def test_the_measures_compile_where_nothing_can_be_written(monkeypatch):
    def read_only(*_):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", read_only)
    assert jit.kernel(lambda x: x + 1)(1) == 2


def test_a_hub_out_of_reach_is_given_up_at_once(monkeypatch):
    def unreachable(_, timeout):
        raise TimeoutError(f"no answer in {timeout} seconds")

    monkeypatch.setattr(pretrained, "get_hf_file_metadata", unreachable)
    with pytest.raises(ModelError, match=r"(?s)no answer in 10 seconds.*--backbone FILE"):
        Predictor(runtime="torch")


@pytest.mark.parametrize(
    ("library", "package"), [("libgomp.so.1", "libgomp1"), ("libGL.so.1", "libgl1")]
)
def test_a_missing_system_library_names_its_own_package(library, package, monkeypatch, capsys):
    def missing(_):
        raise ImportError(f"{library}: cannot open shared object file")

    monkeypatch.setattr(main, "import_module", missing)
    assert f"apt-get install {package}" in refusal(capsys, "train")


def test_a_config_can_inherit_from_mmsegs():
    Path("mine.py").write_text("_base_ = ['mmseg::_base_/models/segformer_mit-b0.py']")
    assert read_config("mine.py").model.decode_head.type == "SegformerHead"


@pytest.mark.parametrize(("present", "step"), [("mmcv_lite", "beside"), ("onedl-mmcv", "pip")])
def test_the_install_script_looks_first(present, step, monkeypatch):
    calls = []
    monkeypatch.setattr("importlib.metadata.distributions", lambda: [SimpleNamespace(name=present)])
    monkeypatch.setattr(subprocess, "call", calls.append)
    runpy.run_path(ROOT / "tools/install.py")["main"]()
    assert step in " ".join(map(str, calls[0][1:3]))

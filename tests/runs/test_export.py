"""Exported files, and the choice of a runtime."""

import logging
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from mmseg.registry import MODELS

from cisnet_mmseg import Predictor
from cisnet_mmseg.apis import exporting as export
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.inference import conversions, extras
from cisnet_mmseg.io.images import read_image
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.source import ModelSource

from .commands import cisnet, load, maps_in, refusal

pytestmark = pytest.mark.skipif(not extras.installed(*extras.EXTRAS), reason="needs the extras")


def gap(a, b, photos):
    return max(
        np.abs(x.probability - y.probability).max()
        for x, y in zip(a(photos), b(photos), strict=True)
    )


def test_each_runtime_gives_pytorchs_maps(either):
    reference = either.in_torch()
    for file in ("m.onnx", "m.xml"):
        cisnet("export", "--out", file, *either.flags)
    for file, runtime in [("m.onnx", "onnxruntime"), ("m.onnx", "openvino"), ("m.xml", None)]:
        assert gap(Predictor(file, runtime=runtime), reference, either.photos) < 1e-3
    assert sorted(path.name for path in Path().iterdir()) == ["m.bin", "m.onnx", "m.xml"]


def test_the_onnx_file_needs_only_onnx_runtime(frozen):
    cisnet("export", "--out", "m.onnx", *frozen.flags)
    session = extras.import_extra("onnxruntime").InferenceSession("m.onnx")
    about = session.get_modelmeta().custom_metadata_map
    height, width = int(about["input_height"]), int(about["input_width"])
    images = [read_image(photo)[:height, :width] for photo in frozen.photos[:3]]
    (found,) = session.run(["probability"], {"image": np.stack(images)})
    expected = [x.probability for x in frozen.in_torch()(images)]
    assert np.allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("config", ["eamnet_pvtv2-b2_384", "segformer_r18"])
def test_other_heads_and_backbones(config, run):
    cfg = read_config(config)
    if "pvt" in config:
        cfg.model.backbone.update(model_name="pvt_v2_b0", depths=(1, 1, 1, 1))
        cfg.model.decode_head.update(in_channels=[32, 64, 160, 256], channels=16)
    else:
        cfg.model.decode_head.out_channels = 2
    cfg.model.precision = "float32"
    cfg.test_dataloader.dataset.pipeline[1].scale = (96, 64)
    cfg.dump("m.py")
    torch.manual_seed(0)
    model = MODELS.build(cfg.model)
    torch.optim.swa_utils.update_bn([torch.randn(8, 3, 64, 96)], model)
    torch.save(model.state_dict(), "w.pth")
    exported = Predictor("m.py", "w.pth", runtime="onnxruntime")
    assert gap(exported, Predictor("m.py", "w.pth", "cpu", runtime="torch"), run.photos) < 1e-4


@pytest.mark.filterwarnings("error:.*NNCF:FutureWarning")
def test_int8(run):
    calibration = ["--int8", run.data / "Demo/train/images", "--samples", 8]
    cisnet("export", "--out", "q.xml", *calibration, *run.flags)
    cisnet("predict", *run.photos, "--out", "int8", "--model", "q.xml")
    cisnet("predict", *run.photos, "--out", "float", *run.flags)
    assert 0 < np.abs(maps_in("int8") - maps_in("float")).mean() < 3
    assert Path("q.bin").stat().st_size < Path(run.checkpoint).stat().st_size / 9


def test_int8_reaches_the_backbone_of_a_model_with_a_check(checked):
    calibration = ["--int8", checked.data / "Demo/train/images", "--samples", 2]
    cisnet("export", "--out", "q.xml", *calibration, *checked.flags)
    assert Path("q.xml").read_text().count('type="FakeQuantize"') > 4


def test_a_wrong_export_is_not_written(frozen, monkeypatch, capsys):
    write = export._write_onnx

    def spoil(graph, *args):
        write(graph, *args)
        graph.model.decode_head.conv_seg.bias += 0.05

    monkeypatch.setattr(export, "_write_onnx", spoil)
    assert "differs from PyTorch" in refusal(capsys, "export", "--out", "o/m.onnx", *frozen.flags)
    assert not list(Path("o").iterdir())


def test_mistakes(frozen, monkeypatch, capsys):
    Path("cut.onnx").write_bytes(b"\x08\x07\x12")
    for runtime in ("onnxruntime", "openvino"):
        with pytest.raises(InputError, match=r"(?s)cut\.onnx.*[Ee]xport"):
            Predictor("cut.onnx", runtime=runtime)
    Path("slide.py").write_text(
        f"_base_ = [{frozen.config!r}]\nmodel = dict(test_cfg=dict(mode='slide'))"
    )
    export = ["export", "--out", "m.onnx", *frozen.flags]
    assert "torch runtime" in refusal(capsys, *export, "--model", "slide.py")
    assert ".xml" in refusal(capsys, *export, "--int8", frozen.data)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "pip install onnx onnxruntime" in refusal(capsys, *export)


def test_the_runtime_depends_on_what_is_installed_and_on_no_job(frozen, monkeypatch, caplog):
    def runtime(**settings):
        predict = Predictor(frozen.config, frozen.checkpoint, "cpu", **settings)
        before = predict.runtime
        predict([frozen.photos[0]] * 201 if before == "torch" else frozen.photos)
        assert predict.runtime == before
        return before

    monkeypatch.setenv("CISNET_CACHE", "cache")
    with caplog.at_level(logging.INFO, "cisnet_mmseg"):
        assert [runtime(), runtime()] == ["openvino"] * 2
    assert [text.split()[0] for text in caplog.messages] == ["Converting", "Running", "Running"]
    assert "'work' with openvino on the CPU in float32" in caplog.text
    monkeypatch.setenv("CISNET_CACHE", str(frozen.photos[0]))  # nothing can be written there
    assert runtime() == "openvino"
    monkeypatch.setitem(sys.modules, "openvino", None)
    assert runtime(precision="float32") == "onnxruntime"
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert runtime() == "torch"


def test_a_converted_model_starts_without_torch_and_is_checked(frozen, monkeypatch):
    def maps(checkpoint=frozen.checkpoint):
        return Predictor(frozen.config, checkpoint, "cpu")(frozen.photos[0]).probability

    monkeypatch.setenv("CISNET_CACHE", "cache")
    first = maps()
    script = (
        "import sys; from cisnet_mmseg.cli.main import main; main(sys.argv[1:])\n"
        "print([name for name in ('torch', 'openvino_telemetry') if sys.modules.get(name)])"
    )
    command = ["predict", frozen.photos[0], "--out", "new", "--device", "cpu", *frozen.flags]
    done = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, text=True)
    assert "This run predicted 1" in done.stdout
    assert done.stdout.splitlines()[-1] == "[]"

    (weights,) = Path("cache").rglob("model.compiled")
    whole = weights.read_bytes()
    weights.write_bytes(whole[:1000] + bytes(len(whole) - 1000))
    assert np.array_equal(maps(), first)

    # Other weights under any name are another model.
    checkpoint = load(frozen.checkpoint)
    checkpoint["state_dict"]["decode_head.conv_seg.bias"] += 1
    torch.save(checkpoint, "other.pth")
    assert (maps("other.pth") > first).all()


def test_onnx_runtime_is_imported_with_its_telemetry_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    extras.import_extra("onnxruntime")
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize(("asked", "variable", "expected"), [(None, "1", 1), (2, "1", 2)])
def test_openvino_keeps_to_its_threads(asked, variable, expected, frozen, monkeypatch):
    Predictor(frozen.config, frozen.checkpoint, "cpu")
    core, seen = extras.import_extra("openvino").Core, []
    opens = core.import_model
    monkeypatch.setattr(core, "import_model", lambda *a: seen.append(opens(*a)) or seen[-1])
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    Predictor(frozen.config, frozen.checkpoint, "cpu", threads=asked)
    assert [model.get_property("INFERENCE_NUM_THREADS") for model in seen] == [expected]


def test_a_conversion_for_another_processor_is_not_used(frozen, monkeypatch):
    source = ModelSource.find(frozen.config, frozen.checkpoint)
    here = conversions.conversion_key(source, "openvino")
    core = extras.import_extra("openvino").Core
    monkeypatch.setattr(core, "get_property", lambda *_: ["FP32", "BF16", "and more"])
    assert conversions.conversion_key(source, "openvino") != here

import errno
import io
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, permutations
from pathlib import Path

import numpy as np
import pytest
import torch
from mmseg.apis import inference_model, init_model
from PIL import Image, ImageOps, ImageSequence

from cisnet_mmseg import ImageError, ModelError, Prediction, Predictor, StorageError
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.inference.extras import installed
from cisnet_mmseg.inference.network import to_probability
from cisnet_mmseg.inference.runtimes import RUNTIMES
from cisnet_mmseg.io.levels import to_levels
from cisnet_mmseg.zoo.configs import read_config

from .commands import cisnet, maps_in


def test_it_gives_the_maps_of_a_test_run_and_prints_nothing(either, capfd):
    cisnet("test", either.config, either.checkpoint, "--out", "maps")
    capfd.readouterr()
    results = either.in_torch()(either.photos)
    assert capfd.readouterr() == ("", "")
    assert np.array_equal([to_levels(result.probability) for result in results], maps_in("maps"))
    assert np.array_equal(results[0].mask, results[0].probability > 0.5)


def test_stock_init_model_gives_the_same_from_a_published_file(either):
    cisnet("publish", either.checkpoint, "--out", "w.safetensors")
    model = init_model(either.config, "w.safetensors", device="cpu")
    assert list(model.dataset_meta["classes"]) == ["background", "object"]
    stock = inference_model(model, str(either.photos[0])).seg_logits.data[0].numpy()
    for weights in (either.checkpoint, "w.safetensors"):
        ours = Predictor(either.config, weights, "cpu", runtime="torch")(either.photos[0])
        assert np.allclose(ours.probability, stock, atol=1e-6)
    assert Path("w.safetensors").stat().st_size < Path(either.checkpoint).stat().st_size / 2.5
    assert str(either.data).encode() not in Path("w.safetensors").read_bytes()


def test_every_form_of_a_photo_gives_one_result(run):
    predict, image = run.in_torch(), Image.open(run.photos[0])
    exif = Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save("turned.png", exif=exif)
    rgb, rgba = np.asarray(image), image.convert("RGBA")
    forms = [str(run.photos[0]), image, rgb, np.asfortranarray(rgb), rgba, np.asarray(rgba)]
    content = Path("turned.png").read_bytes()
    forms += ["turned.png", Image.open("turned.png"), content, bytearray(content)]
    forms += [memoryview(content), io.BytesIO(content), ImageOps.exif_transpose(forms[-3])]
    forms += [Image.open("turned.png").transpose(Image.Transpose.ROTATE_270)]  # keeps its tag
    expected = predict(run.photos[0]).probability
    assert all(np.array_equal(result.probability, expected) for result in predict(forms))
    with run.photos[0].open("rb") as file:
        singles = [predict(file), predict(content), *predict(np.stack([rgb, rgb]))]
    assert [np.array_equal(result.probability, expected) for result in singles] == [True] * 4
    grey = predict([image.convert("L"), np.asarray(image.convert("L"))])
    assert np.array_equal(grey[0].probability, grey[1].probability)
    assert predict(np.zeros((1, 1, 3), np.uint8)).mask.shape == (1, 1)
    assert predict([]) == []


def test_what_is_no_photo_is_refused_and_harms_nothing(run):
    predict, whole = run.in_torch(), run.photos[0].read_bytes()
    with Image.open(run.photos[0]) as closed, run.photos[0].open() as text:
        pass
    spent = io.BytesIO(whole)
    spent.read()
    for bad, remedy in [
        (np.zeros((8, 8, 3)), "Give uint8"),
        (np.zeros((3, 8, 8), np.uint8), "Give uint8"),
        (torch.zeros(8, 8), "Cannot read a Tensor"),
        (None, "Give a path"),
        ("absent.jpg", r"no file absent\.jpg"),
        (run.data, "is a folder"),
        ("clip.mp4", "is a video"),
        (b"<html>", "not a picture"),
        (whole[:500], "truncated"),
        (Image.open(io.BytesIO(whole[:500])), "truncated"),
        (closed, "closed"),
        (text, "mode 'rb'"),
        (spent, r"seek\(0\)"),
    ]:
        with pytest.raises(ImageError, match=remedy):
            predict(bad)
    assert predict(whole).mask.any()


def test_an_image_a_model_and_a_disk_fail_differently(run, monkeypatch):
    kinds = (ImageError, ModelError, StorageError)
    assert not any(issubclass(a, b) for a, b in permutations(kinds, 2))
    torch.save({"weight": torch.ones(1)}, "other.pth")
    with pytest.raises(ModelError, match=r"other\.pth does not fit"):
        Predictor(run.config, "other.pth", runtime="torch")
    predict = run.in_torch()

    def failing(*_, **__):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(Image, "open", failing)
    monkeypatch.setattr(torch, "load", failing)
    with pytest.raises(StorageError, match=r"0000\.png"):
        predict(run.photos[0])
    with pytest.raises(StorageError, match=r"epoch_5\.pth"):
        run.in_torch()


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_each_thread_gets_its_own_result(runtime, frozen):
    if not installed("onnx", runtime) and runtime != "torch":
        pytest.skip("needs the extras")
    predict = Predictor(frozen.checkpoint, None, "cpu", runtime=runtime, backbone=frozen.backbone)
    expected = [result.probability for result in predict(frozen.photos)]
    assert len({x.tobytes() for x in expected}) == 5

    def is_right(i):
        result = predict(frozen.photos[i % 5]) if i % 2 else predict(frozen.photos)[i % 5]
        return np.array_equal(result.probability, expected[i % 5])

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(is_right, range(80)))


@pytest.mark.parametrize("batch_size", [1, 3])
def test_a_stream_copies_each_frame_before_its_source_changes_it(batch_size, frozen):
    predict = frozen.in_torch(batch_size=batch_size)
    frames = [Image.open(photo).convert("L") for photo in frozen.photos]
    frames[0].save("film.gif", save_all=True, append_images=frames[1:])

    def refilled():
        buffer = np.empty((81, 110), np.uint8)
        for frame in frames:
            buffer[:] = frame
            yield buffer
        buffer[:] = 0

    expected = [predict(frame).probability for frame in frames]
    film = ImageSequence.Iterator(Image.open("film.gif"))
    for results in (predict.stream(refilled()), predict(refilled()), predict.stream(film)):
        np.testing.assert_allclose([result.probability for result in results], expected, atol=1e-5)


@pytest.mark.parametrize("bad", ["absent.png", "cut.png"])
def test_a_stream_reads_little_ahead_and_stops_at_a_bad_image(bad, frozen):
    predict, taken = frozen.in_torch(batch_size=2, threads=1), []
    endless = predict.stream(taken.append(photo) or photo for photo in cycle(frozen.photos))
    assert len(list(islice(endless, 10))) == 10
    assert len(taken) <= 14
    Path("cut.png").write_bytes(frozen.photos[0].read_bytes()[:500])
    results = predict.stream([*frozen.photos[:3], bad, frozen.photos[3]])
    assert len(list(islice(results, 3))) == 3
    with pytest.raises(ImageError, match=bad):
        next(results)


def test_batch_size_and_threads_reach_the_network(run):
    before, seen = torch.get_num_threads(), []
    predict = run.in_torch(batch_size=2, threads=before + 1)
    predict._model.network.segmentor.backbone.register_forward_pre_hook(
        lambda _, inputs: seen.append((len(inputs[0]), torch.get_num_threads()))
    )
    predict(run.photos)
    assert seen == [(2, before + 1), (2, before + 1), (1, before + 1)]
    assert torch.get_num_threads() == before
    with pytest.raises(InputError, match="batch_size"):
        run.in_torch(batch_size=0)


@pytest.mark.parametrize(
    "change",
    [
        "model = dict(test_cfg=dict(mode='slide', crop_size=(64, 64), stride=(32, 32)))",
        "model = dict(data_preprocessor=dict(test_cfg=dict(size_divisor=64)))",
        "step.keep_ratio = True",
        "step.interpolation = 'lanczos'",
    ],
)
def test_other_kinds_of_test_stay_in_torch_and_give_a_test_runs_maps(change, run):
    Path("other.py").write_text(
        f"_base_ = [{run.config!r}]\nstep = _base_.test_dataloader.dataset.pipeline[1]\n{change}"
    )
    cisnet("test", "other.py", run.checkpoint, "--out", "maps")
    predict = Predictor("other.py", run.checkpoint, "cpu")
    assert predict.runtime == "torch"
    assert np.array_equal([result.levels for result in predict(run.photos)], maps_in("maps"))


@pytest.mark.parametrize("align_corners", [False, True])
def test_the_resize_and_the_sigmoid_are_torchs(align_corners):
    rng = np.random.default_rng(0)
    for _ in range(50):
        logits = rng.normal(size=rng.integers(1, 40, 2)).astype(np.float32)
        shape = tuple(rng.integers(1, 90, 2).tolist())
        resized = torch.nn.functional.interpolate(
            torch.from_numpy(logits)[None, None], shape, None, "bilinear", align_corners
        )
        found = to_probability(logits, shape, align_corners)
        # OpenCV 4 places a warp's samples to a 32nd of a pixel.
        assert np.abs(found - resized.sigmoid()[0, 0].numpy()).max() < (
            0.03 if align_corners else 1e-5
        )


def test_mistakes_in_the_model_name_their_remedy(run, frozen):
    for arguments, remedy in [
        ([run.config], "Name a checkpoint"),
        (["tiny"], "cisnet config"),
        ([run.checkpoint, run.checkpoint], "Name only one"),
        ([run.data], "no checkpoint in"),
        ([run.config, frozen.checkpoint], "contradicts .*epoch_2.pth"),
        ([run.config, run.checkpoint, "cuda:99"], "use the CPU"),
        ([run.config, run.checkpoint, "gpu"], "cuda:N"),
    ]:
        with pytest.raises(InputError, match=remedy):
            Predictor(*arguments)


def test_offline_the_error_names_the_file_and_the_file_works(frozen, tiny_vit):
    cfg = read_config(frozen.config)
    cfg.model.backbone.checkpoint = None
    cfg.dump("hub.py")
    wanted = (
        r"(?s)model\.safetensors from .*timm/vit_small_patch14_dinov2\.lvd142m.*--backbone FILE"
    )
    with pytest.raises(InputError, match=wanted):
        Predictor("hub.py", frozen.checkpoint)
    predict = Predictor(
        "hub.py", frozen.checkpoint, runtime="torch", backbone=tiny_vit["checkpoint"]
    )
    assert predict(frozen.photos[0]).mask.shape == (81, 110)


def test_objects():
    probability = np.zeros((20, 30), np.float32)
    probability[1:3, 2:5], probability[10:20, 20:30], probability[5, 5] = 0.6, 0.9, 0.4
    assert Prediction(probability).objects == [
        dict(box=[20, 10, 10, 10], area=100, confidence=0.9),
        dict(box=[2, 1, 3, 2], area=6, confidence=0.6),
    ]
    assert Prediction(probability, threshold=0.95).objects == []


@pytest.mark.gpu
def test_a_gpu_agrees_with_the_cpu(either):
    cpu, gpu = (Predictor(either.config, either.checkpoint, d) for d in ("cpu", "cuda"))
    assert (
        np.abs(cpu(either.photos[0]).probability - gpu(either.photos[0]).probability).max() < 0.02
    )

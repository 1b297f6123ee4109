from pathlib import Path

import numpy as np
import pytest
import torch
from mmseg.apis import inference_model, init_model
from PIL import Image

from cisnet_mmseg import Prediction, Predictor
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.io.levels import to_levels
from cisnet_mmseg.zoo.configs import read_config

from .commands import cisnet, maps_in


def test_it_gives_the_maps_of_a_test_run_and_prints_nothing(either, capfd):
    cisnet("test", either.config, either.checkpoint, "--out", "maps")
    capfd.readouterr()
    results = Predictor(either.config, either.checkpoint)(either.photos)
    assert capfd.readouterr() == ("", "")
    assert np.array_equal([to_levels(result.probability) for result in results], maps_in("maps"))
    assert np.array_equal(results[0].mask, results[0].probability > 0.5)


def test_stock_init_model_gives_the_same_from_a_published_file(either):
    cisnet("publish", either.checkpoint, "--out", "w.safetensors")
    model = init_model(either.config, "w.safetensors", device="cpu")
    assert list(model.dataset_meta["classes"]) == ["background", "object"]
    stock = inference_model(model, str(either.photos[0])).seg_logits.data[0].numpy()
    for weights in (either.checkpoint, "w.safetensors"):
        ours = Predictor(either.config, weights, "cpu")(either.photos[0])
        assert np.allclose(ours.probability, stock, atol=1e-6)
    assert Path("w.safetensors").stat().st_size < Path(either.checkpoint).stat().st_size / 2.5
    assert str(either.data).encode() not in Path("w.safetensors").read_bytes()


def test_every_form_of_a_photo_gives_one_result(run):
    predict, image = Predictor(run.config, run.checkpoint), Image.open(run.photos[0])
    exif = Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save("turned.png", exif=exif)
    rgb, rgba = np.asarray(image), image.convert("RGBA")
    forms = [str(run.photos[0]), image, rgb, np.asfortranarray(rgb), rgba, np.asarray(rgba)]
    forms += ["turned.png", Image.open("turned.png")]
    expected = predict(run.photos[0]).probability
    assert all(np.array_equal(result.probability, expected) for result in predict(forms))
    grey = predict([image.convert("L"), np.asarray(image.convert("L"))])
    assert np.array_equal(grey[0].probability, grey[1].probability)
    assert predict(np.zeros((1, 1, 3), np.uint8)).mask.shape == (1, 1)
    assert predict([]) == []


@pytest.mark.parametrize(
    "bad",
    [np.zeros((8, 8, 3)), np.zeros((3, 8, 8), np.uint8), torch.zeros(8, 8), None, "absent.jpg"],
)
def test_what_is_no_photo_is_refused(bad, run):
    with pytest.raises(InputError, match=r"Give|absent\.jpg"):
        Predictor(run.config, run.checkpoint)(bad)


def test_mistakes_in_the_model_name_their_remedy(run, frozen):
    for arguments, remedy in [
        ([run.config], "Name a checkpoint"),
        (["tiny"], "cisnet config"),
        ([run.checkpoint], "Give it as the checkpoint"),
        ([run.config, frozen.checkpoint], "does not fit"),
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
    predict = Predictor("hub.py", frozen.checkpoint, backbone=tiny_vit["checkpoint"])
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

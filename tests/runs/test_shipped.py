"""The trained models, and the manual's examples that use them."""

import logging
import re
from pathlib import Path

import numpy as np
import pytest
import torch
from mmseg.apis import inference_model, init_model
from mmseg.registry import MODELS
from PIL import Image

import cisnet_mmseg
from cisnet_mmseg import Predictor, apis
from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.devices import has_native_bfloat16
from cisnet_mmseg.engine.fit import check_settings
from cisnet_mmseg.engine.weight_files import description_of, read_checkpoint
from cisnet_mmseg.inference.extras import installed
from cisnet_mmseg.metrics import score_map
from cisnet_mmseg.zoo import shipped
from cisnet_mmseg.zoo.backbones import REVISIONS
from cisnet_mmseg.zoo.configs import read_config
from cisnet_mmseg.zoo.description import preprocessing_of

from ..examples import blocks, lay_out_a_users_folder
from .commands import ROOT, fetch_or_skip

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("configs/*/README.md")]


@pytest.mark.parametrize("name", shipped.MODELS)
def test_the_file_is_small_and_fills_its_model(name):
    file = shipped.find_checkpoint(name)
    assert Path(file).stat().st_size < 10e6
    assert file == shipped.find_checkpoint(None, shipped.find_config(name))
    model, saved = MODELS.build(read_config(name).model), read_checkpoint(file)["state_dict"]
    assert model.state_dict().keys() == saved.keys()
    model.load_state_dict(saved)
    about = description_of(read_checkpoint(file), file)
    assert (about.name, about.licence[:14]) == (name, "Non-commercial")
    assert about.model["backbone"]["revision"] in REVISIONS.values()
    check_settings(model, read_config(name).model, about, file)
    assert about.preprocessing == preprocessing_of(read_config(name))


def test_only_the_recipe_of_large_starts_from_the_non_commercial_weights_of_base():
    start = read_checkpoint(shipped.find_checkpoint("base"))["state_dict"]
    for name, is_warm in (("cisnet_dinov2-l_from-base-448", True), ("large", False)):
        model = MODELS.build(read_config(name).model)
        model.init_weights()
        weights = model.state_dict()
        new = {key for key in start if not torch.equal(weights[key], start[key])}
        reading_tokens = {"neck.reduce.conv", "presence_head.local", "presence_head.whole"}
        assert (new == {f"{layer}.weight" for layer in reading_tokens}) == is_warm
        assert ("neck.context.conv.weight" in new) != is_warm


@pytest.fixture
def horse():
    """Writes a horse cut from grass and laid on gravel, all three in the public domain."""
    import skimage.data

    mask = np.pad(~skimage.data.horse(), ((60, 60), (56, 56)))
    grey = np.where(mask, skimage.data.grass()[:448], skimage.data.gravel()[:448])
    Image.fromarray(grey).convert("RGB").save("photo.png")
    return mask


@pytest.fixture
def cat():
    """Writes a cat that is small on a wide ground of gravel, and gives its photo's place."""
    import skimage.data

    ground = Image.fromarray(np.tile(skimage.data.gravel(), (2, 2))).convert("RGB")
    ground.paste(Image.fromarray(skimage.data.cat()).resize((180, 120)), (600, 300))
    ground.save("photo.png")
    return np.pad(np.ones((120, 180), bool), ((300, 604), (600, 244)))


@pytest.mark.hub
@pytest.mark.skipif(not installed("onnx", "openvino"), reason="needs the openvino extra")
def test_small_by_default_runs_in_openvino_and_agrees_with_float32(dinov2, cat, caplog):
    with caplog.at_level(logging.INFO, "cisnet_mmseg"):
        fast = Predictor(device="cpu")("photo.png")
    exact = Predictor(device="cpu", runtime="torch", precision="float32")("photo.png")
    gap = np.abs(fast.probability - exact.probability)
    half = has_native_bfloat16(torch.device("cpu"))
    assert f"openvino on the CPU in {'bfloat16' if half else 'float32'}" in caplog.text
    assert (gap.max() > 2e-3) == half
    assert gap.mean() < 5e-3
    assert score_map(fast.probability, cat)["S"] > 0.8


@pytest.mark.hub
def test_base_finds_a_hidden_shape(horse):
    fetch_or_skip("timm/vit_base_patch14_dinov2.lvd142m")
    result = Predictor("base", runtime="torch")("photo.png")
    assert score_map(result.probability, horse)["S"] > 0.8


@pytest.mark.hub
def test_small_finds_a_small_animal_in_stock_tools_too(dinov2, cat):
    result = Predictor(device="cpu", runtime="torch")("photo.png")
    assert score_map(result.probability, cat)["S"] > 0.8
    model = init_model(shipped.find_config("small"), shipped.find_checkpoint("small"), "cpu")
    stock = inference_model(model, "photo.png").seg_logits.data[0]
    assert torch.equal(stock, torch.from_numpy(result.probability))
    assert not inference_model(model, np.full((90, 120, 3), 255, np.uint8)).pred_sem_seg.data.any()


@pytest.mark.hub
def test_small_marks_nothing_where_there_is_nothing(dinov2):
    import skimage.data

    blank = [np.full((300, 400, 3), level, np.uint8) for level in (0, 128, 255)]
    scenes = [getattr(skimage.data, name)() for name in ("brick", "grass", "gravel", "rocket")]
    *empty, person = Predictor(runtime="torch")([*blank, *scenes, skimage.data.astronaut()])
    assert [(x.score < 0.5, x.objects, x.mask.any()) for x in empty] == [(True, [], False)] * 7
    assert person.score > 0.5


@pytest.mark.hub
def test_small_on_real_photos(dinov2, real_data):
    pairs = DataRoot(real_data).load("CAMO", "train", []).pairing.checked()[:6]
    results = zip(Predictor()([pair.image for pair in pairs]), pairs, strict=True)
    assert np.mean([score_map(r.probability, p.read_mask())["S"] for r, p in results]) > 0.85


@pytest.mark.hub
def test_the_manuals_python_examples_run(dinov2):
    lay_out_a_users_folder()
    for code in (block for page in PAGES for block in blocks(page.read_text(), "python")):
        if "onnxruntime" not in code:  # tests/promises has that one, beside its export
            exec(code, {})
    assert {"overlay.png", "mine.safetensors"} < set(map(str, Path().iterdir()))


def test_the_python_page_has_an_example_of_each_public_name():
    page = (ROOT / "docs/python.md").read_text()
    examples = "".join(blocks(page, "python") + re.findall(r"`apis\.\w+\(.*?`", page))
    names = {*cisnet_mmseg.__all__, *apis.__all__}
    assert names - set(re.findall(r"\w+", examples)) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_manuals_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_each_message_on_the_troubleshooting_page_is_in_the_source():
    source = "".join(path.read_text() for path in ROOT.glob("cisnet_*/**/*.py"))
    messages = re.findall(r"^\| `(.*?)` \|", (ROOT / "docs/troubleshooting.md").read_text(), re.M)
    assert len(messages) > 15
    assert [message for message in messages if message not in source] == []

"""The trained models, and the manual's examples that use them."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from mmseg.apis import inference_model, init_model
from mmseg.registry import MODELS
from PIL import Image

from cisnet_mmseg import Predictor
from cisnet_mmseg.data.root import DataRoot
from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.engine.weight_files import read_checkpoint
from cisnet_mmseg.inference.extras import import_extra, installed
from cisnet_mmseg.io.images import read_image
from cisnet_mmseg.io.video import write_video
from cisnet_mmseg.metrics import score_map
from cisnet_mmseg.zoo import shipped
from cisnet_mmseg.zoo.configs import read_config

from .commands import ROOT, cisnet

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("configs/*/README.md")]


@pytest.mark.parametrize("name", shipped.MODELS)
def test_the_file_is_small_and_fills_its_model(name):
    file = shipped.find_checkpoint(name)
    assert Path(file).stat().st_size < 10e6
    assert file == shipped.find_checkpoint(None, shipped.find_config(name))
    model, saved = MODELS.build(read_config(name).model), read_checkpoint(file)["state_dict"]
    assert model.state_dict().keys() == saved.keys()
    model.load_state_dict(saved)


@pytest.mark.hub
def test_small_finds_a_hidden_shape_in_stock_tools_too(dinov2):
    import skimage.data

    # A horse cut from grass and laid on gravel, all three in the public domain.
    mask = np.pad(~skimage.data.horse(), ((60, 60), (56, 56)))
    grey = np.where(mask, skimage.data.grass()[:448], skimage.data.gravel()[:448])
    Image.fromarray(grey).convert("RGB").save("photo.png")
    result = Predictor(device="cpu")("photo.png")
    assert score_map(result.probability, mask)["S"] > 0.8
    model = init_model(shipped.find_config("small"), shipped.find_checkpoint("small"), "cpu")
    stock = inference_model(model, "photo.png").seg_logits.data[0]
    assert torch.equal(stock, torch.from_numpy(result.probability))


@pytest.mark.hub
def test_small_on_real_photos(dinov2, real_data):
    pairs = DataRoot(real_data).load("CAMO", "train", []).pairing.checked()[:6]
    results = zip(Predictor()([pair.image for pair in pairs]), pairs, strict=True)
    assert np.mean([score_map(r.probability, p.read_mask())["S"] for r, p in results]) > 0.85


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.hub
def test_the_manuals_cheap_examples_run(dinov2):
    write_scenes(Path(), 3, seed=0)
    Path("images").rename("photos")
    Image.open("photos/0000.png").save("photo.jpg")
    write_video(Path("clip.mp4"), [read_image("photo.jpg")], 25)
    shutil.copytree("masks", "maps")
    cheap = r"^cisnet ((?:predict (?!.*--(?:model|checkpoint))|inspect|config|score maps).*)"
    if onnx := installed("onnx", "onnxruntime"):
        import_extra("onnxruntime")  # with its telemetry off
        cheap += r"|^cisnet (export --out \w+\.onnx)"
    text = "".join(block for page in PAGES for block in blocks(page, "sh"))
    lines = {"".join(groups) for groups in re.findall(cheap, text, re.MULTILINE)}
    assert len(lines) >= 6
    for line in sorted(lines):
        cisnet(*shlex.split(line, comments=True))
    for code in (block for page in PAGES for block in blocks(page, "python")):
        if onnx or "onnxruntime" not in code:
            exec(code, {})
    assert {"out/photo.png", "out/clip.overlay.mp4", "inside.png"} < set(
        map(str, Path().rglob("*"))
    )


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

"""Whatever followed a release's manual keeps working."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from cisnet_mmseg.inference.extras import import_extra
from cisnet_mmseg.zoo.configs import read_config

from ..examples import blocks, lay_out_a_users_folder, run_line

MANUAL = (Path(__file__).parent / "release_0_1_0/manual.md").read_text()
SECTIONS = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", MANUAL, re.MULTILINE | re.DOTALL))
#: Files that the manual says each section leaves.
LEFT = {
    "Predicting": "out/photo.png out/photo.overlay.png out/0000.mask.png out/0000.cutout.png "
    "out/0000.objects.json out/clip.overlay.mp4 inside.png",
    "Fine-tuning": "mine/epoch_31.pth mine/epoch_32.pth mine/cisnet_dinov2-s_search-448.py "
    "maps/held-out mine.safetensors mine.py out/photo.png work_dirs/contact_sheet.png",
    "Exporting": "small.onnx small.xml small.bin int8.xml out/photo.png",
    "Scoring": "report/report.html report/maps/CAMO out/scores.json out/table.tex",
    "Training": "work_dirs/demo/demo.png work_dirs/small/epoch_1.pth "
    "work_dirs/cisnet_r18_camo-256/best_S_epoch_1.pth",
}


def shortened(line, vgg_file):
    """The long runs get one epoch and download nothing. All other lines stay as they are."""
    if line == "cisnet demo":
        return f"{line} --epochs 1"
    if not re.search(r"train small$|pvtv2|r18", line):
        return line
    options = ["train_cfg.max_epochs=1"]
    if "small" not in line:
        options += ["model.backbone.init_cfg=None", "train_dataloader.dataset.sets=CAMO"]
        options += [f"model.decode_head.loss_decode.1.checkpoint={vgg_file}"]
        options += ["model.decode_head.loss_decode.1.size=16"]
        for loader, step in (("train", 2 if "pvtv2" in line else 5), ("test", 1)):
            options += [f"{loader}_dataloader.dataset.pipeline.{step}.scale=64"]
            options += [f"{loader}_dataloader.num_workers=0"]
    flag = "" if "--cfg-options" in line else " --cfg-options"
    return f"{line.replace('epoch_100', 'epoch_1')}{flag} {' '.join(options)}"


@pytest.mark.hub
@pytest.mark.parametrize("title", SECTIONS)
def test_the_examples_of_0_1_0(title, dinov2, vgg_file):
    lay_out_a_users_folder()
    for line in "".join(blocks(SECTIONS[title], "sh")).splitlines():
        if not line.startswith("# needs"):
            run_line(shortened(line, vgg_file))
        elif all(map(find_spec, line.split()[2:])):
            import_extra("onnxruntime")  # with its telemetry off
        else:
            pytest.skip(line[2:])
    for code in blocks(SECTIONS[title], "python"):
        exec(code, {})
    assert [name for name in LEFT[title].split() if not Path(name).exists()] == []


def test_the_papers_recipe_still_ends_at_the_checkpoint_that_the_manual_names():
    assert read_config("cisnet_pvtv2-b2_704").train_cfg.max_epochs == 100

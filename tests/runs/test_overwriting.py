"""No command replaces a file that it did not write, or that was changed since."""

import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from PIL import Image

from cisnet_mmseg.inference.extras import installed
from cisnet_mmseg.io.outputs import OutputFolder
from cisnet_mmseg.zoo.configs import read_config

from .commands import SHORT, cisnet, refusal

SCORE = "score {masks} {masks}"
MODEL = "--model {config} --checkpoint {weights}"
#: Each command, and a file that it writes.
NAMED = [
    (f"inspect {{photo}} --out x.png {MODEL}", "x.png"),
    ("check-data --images {images} --masks {masks} --sheet x.png", "x.png"),
    ("publish {weights} --out x.safetensors", "x.safetensors"),
    ("config small --out x.py", "x.py"),
    (f"export --out x.onnx {MODEL}", "x.onnx"),
    (f"export --out x.xml {MODEL}", "x.bin"),
    *(
        (f"{SCORE} --{flag} x", "x")
        for flag in ["json", "csv", "intervals", "curves", "markdown", "latex", "html"]
    ),
]
IN_FOLDERS = [
    (f"predict {{photo}} --out o --masks --runtime torch {MODEL}", "o/0000.mask.png"),
    (f"predict {{photo}} --out o --json --runtime torch {MODEL}", "o/0000.objects.json"),
    ("test {config} {weights} --out o", "o/Demo/0003.png"),
    ("test {config} {weights} --report o", "o/table.tex"),
    ("test {config} {weights} --show-dir o", "o/vis_data/vis_image/Demo_0000.png_0.png"),
    ("test {config} {weights} --out o --cfg-options test_evaluator.type=IoUMetric", "o/0001.png"),
    (f"{SCORE} --report o", "o/scores.json"),
]


def words(command, run):
    if "export" in command and not installed("onnx", "onnxruntime", "openvino"):
        pytest.skip("needs the extras")
    images, masks = (run.data / "Demo/test" / kind for kind in ("images", "masks"))
    names = dict(images=images, masks=masks, photo=run.photos[0], config=run.config)
    return [word.format(**names, weights=run.checkpoint) for word in command.split()]


@pytest.mark.parametrize(("command", "name"), NAMED + IN_FOLDERS)
def test_a_users_file_stays_until_overwrite_and_a_second_run_works(command, name, frozen, capsys):
    args, file = words(command, frozen), Path(name)
    file.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(frozen.photos[1], file)
    assert "--overwrite" in refusal(capsys, *args)
    assert file.read_bytes() == frozen.photos[1].read_bytes()
    left = {path for path in file.parent.glob("[!.]*") if path.is_file()}
    assert left - {Path("o/results.csv")} == {file}
    cisnet(*args, "--overwrite")
    cisnet(*args)
    if (command, name) in IN_FOLDERS or name == "x.py":
        file.write_bytes(edited := file.read_bytes() + b"\n")  # a PNG keeps its text chunk so
        other = ["--threshold", 0.4] * (args[0] == "predict")  # or it would have nothing to do
        assert name in refusal(capsys, *args, *other)
        assert file.read_bytes() == edited


def test_a_document_that_holds_a_table_is_no_earlier_table(frozen, capsys):
    for flag in ("markdown", "latex"):
        args = words(f"{SCORE} --{flag} {flag}", frozen)
        cisnet(*args)
        Path(flag).write_text(Path(flag).read_text() + "\nOur method is the best.\n")
        assert "--overwrite" in refusal(capsys, *args)


def test_overwrite_never_replaces_an_input(frozen, capsys):
    shutil.copy(frozen.photos[0], "a.png")
    assert "is an input" in refusal(capsys, "predict", "a.png", "--out", ".", "--overwrite")


def test_the_demo_keeps_what_is_in_its_folder(capsys):
    Path("mine").mkdir()
    Image.new("RGB", (4, 4)).save("mine/demo.png")
    assert "demo.png" in refusal(capsys, "demo", "--work-dir", "mine")
    assert [path.name for path in Path("mine").iterdir()] == ["demo.png"]


def test_outputs_are_known_after_a_move_and_to_another_process():
    first, second = OutputFolder(Path("a")), OutputFolder(Path("a"))
    first.write(Path("a/x/one"), b"1")
    second.write(Path("a/x/one"), b"2")
    shutil.copy("a/x/one", "a/x/copy")
    Path("a").rename("b")
    assert [OutputFolder(Path("b")).may_write(Path("b/x", x)) for x in ("one", "copy")] == [1, 0]


@pytest.mark.parametrize("runner", ["", "runner_type = 'Runner'"])
def test_training_beside_a_users_config_leaves_it_alone(runner, frozen):
    Path("mine.py").write_text(text := f"_base_ = [{frozen.config!r}]\n{runner}")
    cisnet("train", "mine.py", "--work-dir", ".", "--cfg-options", *SHORT)
    assert Path("mine.py").read_text() == text
    (dump,) = Path().glob("2*/mine.py")
    assert read_config(dump).train_cfg.max_epochs == 1


def test_a_work_folder_is_locked_while_a_run_uses_it(frozen, capsys):
    train = ["train", frozen.config, "--work-dir", "w", "--cfg-options", *SHORT]
    cisnet(*train)
    before = {path: path.read_bytes() for path in Path("w").glob("*.p*")}
    with FileLock("w/.lock", timeout=0):
        assert "Another run" in refusal(capsys, *train, "optim_wrapper.optimizer.lr=1.0")
        cisnet("test", frozen.config, "w", "--work-dir", "w")
    assert {path: path.read_bytes() for path in Path("w").glob("*.p*")} == before
    assert "Unpack" in refusal(capsys, *train, "--data-root", "nowhere")
    cisnet(*train)

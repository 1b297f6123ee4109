"""Installs the project into an empty environment and uses it from outside the checkout."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = {"cisnet_mmseg"}
NUMPY = "numpy==2.0.1"
DEMO = "cisnet_r10_demo-96"
QUICK = "model.backbone.init_cfg=None train_cfg.max_epochs=1 train_dataloader.dataset.indices=2"
COMMANDS = f"""
demo --work-dir demo --epochs 1
config {DEMO} --out written.py
train written.py --data-root demo/demo_data --cfg-options train_cfg.max_epochs=1
publish work_dirs/written/epoch_1.pth --out mine.safetensors
test {DEMO} mine.safetensors --data-root demo/demo_data --report report
predict demo/demo.png clip.avi --out maps --overlays --format coco yolo
check-data --images demo/demo_data/Demo/test/images --masks demo/demo_data/Demo/test/masks
score demo/maps demo/demo_data --report scores --quote all --figures figures
train own/mine.py --data-root demo/demo_data --sets Demo --work-dir run --cfg-options {QUICK}
predict demo/demo.png --out own_maps --model own/mine.py --checkpoint run
"""
EXPORTS = """\
export --model mine.safetensors --out mine.onnx
export --model mine.safetensors --out int8.xml --int8 demo/demo_data/Demo/test/images --samples 4
predict demo/demo.png --out maps --model mine.onnx --runtime onnxruntime
predict demo/demo.png --out maps --model int8.xml
predict demo/demo.png --out maps --runtime torch
"""


CLIP = """
import cv2, numpy
clip = cv2.VideoWriter("clip.avi", cv2.VideoWriter.fourcc(*"MJPG"), 25, (64, 48))
clip.write(numpy.zeros((48, 64, 3), "uint8"))
clip.release()
"""


def build_wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    if strays := {top for top in tops - PACKAGES if not top.endswith(".dist-info")}:
        sys.exit(f"The wheel would install {sorted(strays)}.")
    return wheel


def oldest_versions(wheel: Path) -> list[str]:
    """A pin for each lower bound that the wheel declares, its extras' too, less the developers'."""
    with zipfile.ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if name.endswith("/METADATA"))
        needs = re.findall(
            r"^Requires-Dist: (?!.*'dev')([^;\n]+)", archive.read(name).decode(), re.M
        )
    if unbounded := [need for need in needs if ">=" not in need]:
        sys.exit(f"These have no lower bound: {unbounded}")
    # OneDL's distributions ask for a later NumPy than OpenMMLab's, on which the tests run too.
    return [need.replace(">=", "==") for need in needs if not need.startswith("numpy")] + [NUMPY]


def run(*command: object, **settings: object) -> None:
    print("$", *command, flush=True)
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, **settings)


def write_the_manuals_head(folder: Path) -> None:
    folder.mkdir()
    page = (ROOT / "docs/paper.md").read_text()
    for code, name in re.findall(r"```py\n(# (\S+).*?)```", page, re.DOTALL):
        (folder / name).write_text(code)


def check_the_server(cisnet: Path, folder: Path) -> None:
    line = [cisnet, "review", "own", "--out=seen", "--port=0", "--model=mine.safetensors"]
    line += ["--no-browser"]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            image = (folder / "demo/demo.png").read_bytes()
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            for path, body in (("static/main.js", None), ("api/survey", None), ("predict", image)):
                fetch(address + path, body).close()
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="the last commit, in place of a wheel")
    parser.add_argument("--oldest", action="store_true", help="each declared lower bound, exactly")
    parser.add_argument("--python", default=sys.executable, help="the environment's interpreter")
    args = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        folder, scripts = Path(name), Path(name, "venv/bin")
        source = f"git+{ROOT.as_uri()}" if args.git else build_wheel(folder)
        run(args.python, "-m", "venv", scripts.parent)
        pip = [scripts / "python", "-m", "pip", "-q"]
        if args.oldest:
            run(*pip, "install", "--no-compile", f"{source}[onnx,int8]", *oldest_versions(source))
        else:
            run(*pip, "install", "--no-compile", source)
        versions = subprocess.check_output([*pip[:-1], "freeze"], text=True).split()
        opencv = next(pin for pin in versions if pin.startswith("opencv-python=="))
        if subprocess.run([scripts / "python", "-c", "import cv2"], capture_output=True).returncode:
            run(*pip, "uninstall", "-y", "opencv-python")  # there is no libGL
            run(*pip, "install", "--no-deps", opencv.replace("==", "-headless=="))
        run(scripts / "python", "-c", CLIP, cwd=folder)
        write_the_manuals_head(folder / "own")
        for line in (COMMANDS + EXPORTS * args.oldest).strip().splitlines():
            run(scripts / "cisnet", *line.split(), cwd=folder)
        check_the_server(scripts / "cisnet", folder)
        report = "import sys, torch; print(sys.version.split()[0], torch.__version__)"
        versions = subprocess.check_output([scripts / "python", "-c", report], text=True).split()
        print("The install works, with Python {} and torch {}.".format(*versions))


if __name__ == "__main__":
    main()

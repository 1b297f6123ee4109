"""Installs the project into an empty environment and uses it from outside the checkout."""

import argparse
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = {"cisnet_mmseg"}
DEMO = "cisnet_r10_demo-96"
COMMANDS = f"""
demo --work-dir demo --epochs 1
config {DEMO} --out mine.py
train mine.py --data-root demo/demo_data --cfg-options train_cfg.max_epochs=1
publish work_dirs/mine/epoch_1.pth --out mine.safetensors
test {DEMO} mine.safetensors --data-root demo/demo_data --report report
predict demo/demo.png --out maps --overlays
"""


def build_wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    if strays := {top for top in tops - PACKAGES if not top.endswith(".dist-info")}:
        sys.exit(f"The wheel would install {sorted(strays)}.")
    return wheel


def run(*command: object, **settings: object) -> None:
    print("$", *command, flush=True)
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, **settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="the last commit, in place of a wheel")
    parser.add_argument("--python", default=sys.executable, help="the environment's interpreter")
    args = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        folder, scripts = Path(name), Path(name, "venv/bin")
        source = f"git+{ROOT.as_uri()}" if args.git else build_wheel(folder)
        run(args.python, "-m", "venv", scripts.parent)
        pip = [scripts / "python", "-m", "pip", "-q"]
        run(*pip, "install", "--no-compile", source)
        if subprocess.run([scripts / "python", "-c", "import cv2"], capture_output=True).returncode:
            run(*pip, "uninstall", "-y", "opencv-python")  # there is no libGL
            run(*pip, "install", "--no-deps", "opencv-python-headless")
        for line in COMMANDS.strip().splitlines():
            run(scripts / "cisnet", *line.split(), cwd=folder)
        report = "import sys, torch; print(sys.version.split()[0], torch.__version__)"
        versions = subprocess.check_output([scripts / "python", "-c", report], text=True).split()
        print("The install works, with Python {} and torch {}.".format(*versions))


if __name__ == "__main__":
    main()

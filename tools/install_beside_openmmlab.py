"""Adds this checkout to an environment with OpenMMLab's own releases, changing nothing in it."""

import argparse
import subprocess
import sys
import tempfile
from importlib.metadata import distributions
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # comes with mmengine's yapf

ROOT = Path(__file__).resolve().parents[1]
# These would overwrite the files of packages that such an environment has under other names.
# Its torch is the one that its mmcv was built for, and the faster runtime is left to its owner.
LEFT_OUT = ("onedl-", "opencv-", "torch", "onnx", "openvino")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="add what the tests need")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [name for name in project["dependencies"] if not name.startswith(LEFT_OUT)]
    if parser.parse_args().dev:
        wanted += project["optional-dependencies"]["dev"]
    # The first of two copies on the path is the one in use.
    present = {d.name: d.version for d in reversed(list(distributions()))}
    pip = [sys.executable, "-m", "pip", "install"]
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "constraints.txt")
        pins.write_text("".join(f"{name}=={version}\n" for name, version in present.items()))
        if subprocess.run([*pip, "--constraint", pins, *wanted]).returncode:
            sys.exit(
                "Nothing was changed. Upgrade the package that pip names, then run this again."
            )
    subprocess.run([*pip, "--no-deps", "--editable", ROOT], check=True)


if __name__ == "__main__":
    main()

"""Installs this checkout into the running Python's environment, without harming what is there."""

import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
#: A plain install would overwrite their files with those of OneDL's distributions.
OPENMMLAB = {"mmcv", "mmcv-lite", "mmengine", "mmengine-lite", "mmpretrain", "mmsegmentation"}


def main() -> int:
    names = {(found.name or "").lower().replace("_", "-") for found in distributions()}
    if present := sorted(names & OPENMMLAB):
        print(f"Found OpenMMLab's {', '.join(present)}. They will be left as they are.", flush=True)
        return subprocess.call([sys.executable, TOOLS / "install_beside_openmmlab.py"])
    return subprocess.call([sys.executable, "-m", "pip", "install", TOOLS.parent])


if __name__ == "__main__":
    sys.exit(main())

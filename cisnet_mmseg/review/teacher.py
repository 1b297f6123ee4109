"""Fine-tunes on the reviewed photos, by running ``cisnet train``."""

import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError, printable
from ..io.atomic import write_atomically
from ..jobs.model import ModelChoice
from ..reports.fine_tune import FILE
from ..zoo.shipped import MODELS
from . import FOLDER
from .survey import Survey

_LOG = "console.txt"
#: Beside the models' folders: the number of the one in use.
_CURRENT = "current.txt"


def model_in_use(out: Path, model: ModelChoice) -> ModelChoice:
    """The model that was last chosen on the page, unless the user has named one."""
    pointer = out / FOLDER / "models" / _CURRENT
    if not (model.model or model.checkpoint) and pointer.is_file():
        number = pointer.read_text("utf-8", "replace").strip()
        if number.isdecimal() and (folder := pointer.with_name(number)).is_dir():
            return replace(model, model=str(folder))
    return model


class Teacher:
    """Each training gets a numbered work folder, with a copy of the masks as they were then."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._models = survey.out / FOLDER / "models"
        self._process: subprocess.Popen | None = None
        self._lock = threading.Lock()

    def is_training(self) -> bool:
        return bool((process := self._process) and process.poll() is None)

    def start(self) -> None:
        with self._lock:
            if self.is_training():
                raise InputError("A model is being trained already.")
            survey, model = self._survey, self._survey.model
            if not any(x.decision and x.decision.box for x in survey.items.values()):
                raise InputError("Accept or correct some photos with an object first.")
            config, weights = self._starting_point()
            folder = self._folder = self._models / str(1 + max(self._numbers(), default=0))
            litter = shutil.ignore_patterns(".*")
            shutil.copytree(survey.decisions.folder, folder / "masks", True, litter)
            flags = dict(images=survey.photos, masks=folder / "masks", work_dir=folder)
            command = [f"--{key.replace('_', '-')}={x}" for key, x in flags.items()]
            command += [f"--load-from={weights}"]
            if device := model.settings.get("device"):
                command += [f"--device={device}"]
            if backbone := model.settings.get("backbone"):
                command += [f"--cfg-options=model.backbone.checkpoint={str(backbone)!r}"]
            with (folder / _LOG).open("wb") as log:
                self._process = subprocess.Popen(
                    [sys.executable, "-m", "cisnet_mmseg", "train", config, *command],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=os.environ | dict(PYTHONSAFEPATH="1"),  # no module of the current folder's
                )

    def cancel(self) -> None:
        """Stops the training, and deletes its folder."""
        with self._lock:
            if self._process and self.is_training():
                self._process.kill()
                self._process.wait()
                shutil.rmtree(self._folder, ignore_errors=True)
                self._process = None

    def use(self) -> None:
        """Predicts the unreviewed photos with the latest model, which then stays in use."""
        if self.status()["state"] != "done" or not (folder := self._latest()):
            raise InputError("There is no newly trained model.")
        write_atomically(self._models / _CURRENT, folder.name.encode(), durable=True)
        self._survey.predict_again(replace(self._survey.model, model=str(folder), checkpoint=None))

    def status(self) -> dict[str, Any]:
        """How the latest training stands. Its ``state`` is none, running, failed or done."""
        is_running = self.is_training()
        if not (folder := self._latest()):
            return dict(state="none")
        report = (
            json.loads(max(files).read_bytes()) if (files := [*folder.glob(f"*/{FILE}")]) else {}
        )
        report |= dict(
            folder=printable(str(folder)), in_use=self._survey.model.model == str(folder)
        )
        if is_running or "verdict" in report:
            return report | dict(state="running" if is_running else "done")
        text = (folder / _LOG).read_text("utf-8", "replace") if (folder / _LOG).is_file() else ""
        _, is_explained, cause = text.rpartition("cisnet train: error: ")
        unknown = f"The training did not finish. Its log is {folder / _LOG}."
        lines = (cause if is_explained else unknown).splitlines()
        return dict(state="failed", error="\n".join(map(printable, lines[:12])))

    def _starting_point(self) -> tuple[str, str]:
        """The shipped config that fits the model in use, and that model's weights."""
        source, about = self._survey.model.source(), self._survey.predictor().description
        if source and about and about.model.get("presence_head"):
            for name in MODELS:
                if about.model["backbone"].get("model_name", "").startswith(f"vit_{name}_"):
                    return name, source.weights
        raise InputError(
            f"The page trains only {', '.join(MODELS)} and their fine-tunes. For this model, run "
            f"`cisnet train` with its config, --images {self._survey.photos} and --masks "
            f"{self._survey.decisions.folder}."
        )

    def _numbers(self) -> list[int]:
        return [int(path.name) for path in self._models.glob("*") if path.name.isdecimal()]

    def _latest(self) -> Path | None:
        return self._models / str(max(numbers)) if (numbers := self._numbers()) else None

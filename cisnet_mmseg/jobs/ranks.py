"""This process's part in a job that torchrun or Slurm has started several times."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Rank(NamedTuple):
    """Its ``number`` among ``size`` processes. They share nothing but the folder of outputs."""

    number: int = 0
    size: int = 1

    @classmethod
    def of_process(cls) -> "Rank":
        # Slurm sets the step's count only under srun. A batch script alone is one process.
        for names in (("RANK", "WORLD_SIZE"), ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")):
            if all(os.environ.get(name, "").isdecimal() for name in names):
                return cls(*(int(os.environ[name]) for name in names))
        return cls()

    def owns(self, number: int) -> bool:
        """Whether the input at that place in the job is this rank's."""
        return number % self.size == self.number

    @contextmanager
    def working(self, folder: Path) -> Iterator[None]:
        """Tells the other ranks that this one is not done yet."""
        folder.mkdir(parents=True, exist_ok=True)
        (flag := folder / f"{self.number}.working").touch()
        try:
            yield
        finally:
            flag.unlink(missing_ok=True)

    def others_are_working(self, folder: Path) -> bool:
        return any((folder / f"{n}.working").exists() for n in range(self.size) if n != self.number)

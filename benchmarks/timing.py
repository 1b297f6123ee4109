"""What the benchmarks share."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from cisnet_mmseg.parallel import default_workers


def describe_machine(*packages: str) -> None:
    cpuinfo = Path("/proc/cpuinfo").read_text().splitlines()
    cpu = next(
        (line.split(": ")[1] for line in cpuinfo if "model name" in line), platform.machine()
    )
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    print(f"{cpu}, {default_workers()} cores, Python {platform.python_version()}, {versions}\n")


def interleaved(tasks: Sequence[Callable[[], object]], rounds: int = 3) -> list[float]:
    """Each task's median seconds, with the tasks taking turns."""
    times: list[list[float]] = [[] for _ in tasks]
    for _ in range(rounds):
        for task, own in zip(tasks, times, strict=True):
            start = time.perf_counter()
            task()
            own.append(time.perf_counter() - start)
    return [sorted(own)[rounds // 2] for own in times]


def run_process(*command: object, **env: str) -> tuple[float, float]:
    """A command's wall seconds and the peak megabytes of its largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | env
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def run_cisnet(*args: object, **env: str) -> tuple[float, float]:
    """:func:`run_process` for one of our commands."""
    return run_process(sys.executable, "-m", "cisnet_mmseg", *args, **env)

"""Times contenders in turn. Each has its own process, so its memory and settings are its own."""

import contextlib
import io
import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import torch

from .timing import interleaved

_step: Callable[[], object]


def _set_up(contender: Callable[[], Callable[[], object]], warm_up: int) -> None:
    global _step
    with contextlib.redirect_stdout(io.StringIO()):
        _step = contender()
        for _ in range(warm_up):
            _step()


def _take_step() -> None:
    _step()


def _peak() -> float:
    if torch.cuda.is_initialized():
        return torch.cuda.max_memory_reserved() / 2**20
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def race(contenders: dict[str, partial], rounds: int, gpu: bool) -> list[list[str]]:
    """Rows of name, median milliseconds, peak MB, and both against the first contender's."""
    with contextlib.ExitStack() as stack:
        pools = []
        for contender in contenders.values():
            pools.append(stack.enter_context(ProcessPoolExecutor(1, get_context("forkserver"))))
            # Compiling starts at the second step, and CUDA graphs are recorded after that.
            warm_up = 6 if gpu else 1
            pools[-1].submit(_set_up, contender, warm_up).result()
        seconds = interleaved([lambda p=p: p.submit(_take_step).result() for p in pools], rounds)
        peaks = [pool.submit(_peak).result() for pool in pools]
    return [
        [name, f"{1000 * s:,.1f}", f"{seconds[0] / s:.2f}x", f"{mb:,.0f}", f"{mb / peaks[0]:.2f}x"]
        for name, s, mb in zip(contenders, seconds, peaks, strict=True)
    ]

"""Threads with a bounded queue. The decoders and the measures release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

PIXELS_AHEAD = 30_000_000


def usable_cores() -> int:
    """The cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def default_threads() -> int:
    """The threads that a network may use: ``OMP_NUM_THREADS``, or else one for each core."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(asked) if asked.isdecimal() and int(asked) else usable_cores()


def default_workers() -> int:
    """A thread a core, up to the eight past which the GIL is the limit."""
    return min(usable_cores(), 8)


def ordered_map(
    function: Callable[[T], R],
    items: Iterable[T],
    workers: int,
    ahead: int | None = None,
    pixels: Callable[[T], int] = lambda _: 0,
) -> Iterator[R]:
    """``map`` on threads, in order. If ``items`` raises, the earlier results come first.

    It takes no further item while more than ``ahead`` are under way, by default 32 a worker, or
    while those have more than ``PIXELS_AHEAD`` between them. So a huge image goes through alone.
    """
    pool, iterator = ThreadPoolExecutor(workers), iter(items)
    ahead = 32 * workers if ahead is None else ahead
    pending: deque[Future[R]] = deque()
    sizes: deque[int] = deque()
    load, failure = 0, None
    try:
        while True:
            try:
                item = next(iterator)
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            sizes.append(pixels(item))
            load += sizes[-1]
            pending.append(pool.submit(function, item))
            del item  # or it would stay in memory until the next one is there
            while len(pending) > ahead or load > PIXELS_AHEAD:
                load -= sizes.popleft()
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
        if failure:
            raise failure
    finally:
        pool.shutdown(cancel_futures=True)

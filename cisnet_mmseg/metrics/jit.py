"""How the measures are compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba

EPS = 2.0**-52


def kernel(function: Callable) -> Any:
    """Compiles a function at first use, and keeps it on disk if there is a place to write to.

    It runs without the GIL, so threads score in parallel. Arithmetic stays strict IEEE, because
    rounding decides some of the reference's branches.
    """
    compiler = partial(numba.njit, function, nogil=True, error_model="numpy")
    try:
        return compiler(cache=True)
    except RuntimeError:  # a read-only container with no home
        return compiler()

"""How the measures are compiled."""

import numba

EPS = 2.0**-52

#: Compiled at first use and kept on disk. Runs without the GIL, so threads score in parallel.
#: Arithmetic stays strict IEEE, because rounding decides some of the reference's branches.
kernel = numba.njit(cache=True, nogil=True, error_model="numpy")

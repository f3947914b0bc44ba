"""How this package's Numba kernels are compiled: cached on disk where possible, and free of the GIL."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit

Array = Any
"""Numba infers array types itself, and compiles a kernel once for each."""


def _kernel(function: Callable[..., Any], fastmath: bool) -> Any:
    compiled = partial(njit, function, nogil=True, error_model="numpy", fastmath=fastmath)
    try:
        return compiled(cache=True)
    except RuntimeError:  # Neither the installation nor the home folder can be written, as in many containers.
        return compiled()


exact_kernel, fast_kernel = partial(_kernel, fastmath=False), partial(_kernel, fastmath=True)

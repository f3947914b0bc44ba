"""How this package's Numba kernels are compiled: cached on disk, and free of the GIL."""

from typing import Any

from numba import njit

Array = Any
"""Numba infers array types itself, and compiles a kernel once for each."""

exact_kernel = njit(cache=True, nogil=True, error_model="numpy")
fast_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)

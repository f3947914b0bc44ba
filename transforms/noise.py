"""Random damage. One field serves every intensity, so a higher one only adds to a lower one."""

from functools import cache
from statistics import NormalDist

import numpy as np

from auditkit.core.types import Pixels
from auditkit.transforms.compiled import Array, exact_kernel
from auditkit.transforms.source import Source

# Deviates are whole 4096ths, so the arithmetic is exact and every machine makes the same pixels.
FRACTION_BITS = 12
QUANTILES = 1 << 16


def gaussian_noise(source: Source, deviation: float) -> Pixels:
    noisy = _add_scaled(source.pixels.ravel(), source.shared(_normal_field), np.int32(deviation))
    return noisy.reshape(source.pixels.shape)


def salt_pepper(source: Source, share: float) -> Pixels:
    speckled = _speckle(source.pixels.ravel(), source.shared(_lots), np.uint32(share * (2**32 - 1)))
    return speckled.reshape(source.pixels.shape)


@cache
def _normal_quantiles() -> Array:
    quantile = NormalDist(sigma=1 << FRACTION_BITS).inv_cdf
    return np.array([round(quantile((rank + 0.5) / QUANTILES)) for rank in range(QUANTILES)], np.int16)


def _normal_field(source: Source) -> Array:
    return _look_up(_normal_quantiles(), source.random(source.pixels.size, "<u2"))


def _lots(source: Source) -> Array:
    return source.random(source.pixels.size // 3, "<u4")


@exact_kernel
def _look_up(table: Array, ranks: Array) -> Array:
    # NumPy's take would first widen the ranks to 64 bits.
    out = np.empty(len(ranks), table.dtype)
    for i in range(len(ranks)):
        out[i] = table[ranks[i]]
    return out


@exact_kernel
def _add_scaled(values: Array, field: Array, deviation: Array) -> Array:
    out = np.empty_like(values)
    for i in range(len(values)):
        shift = np.int32(field[i] * deviation + (1 << FRACTION_BITS - 1)) >> FRACTION_BITS
        out[i] = min(max(np.int32(values[i] + shift), np.int32(0)), np.int32(255))
    return out


@exact_kernel
def _speckle(values: Array, lots: Array, limit: Array) -> Array:
    """A pixel whose lot is under the limit turns white if the lot is odd, and black if it is even."""
    out = np.empty_like(values)
    for i in range(len(lots)):
        hit = np.uint8(255) if lots[i] < limit else np.uint8(0)
        white = np.uint8(255) if lots[i] & np.uint32(1) else np.uint8(0)
        for channel in range(3):
            out[3 * i + channel] = (values[3 * i + channel] & ~hit) | (white & hit)
    return out

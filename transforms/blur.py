"""Pillow's box and Gaussian blurs, value for value, arranged so that the compiler can vectorise them."""

import math

import cv2
import numpy as np

from auditkit.core.types import Pixels
from auditkit.transforms.compiled import Array, exact_kernel
from auditkit.transforms.source import Source

FIXED_POINT_ONE = 1 << 24


def box_blur(source: Source, radius: float) -> Pixels:
    return _blur(source, radius, passes=1)


def gaussian_blur(source: Source, radius: float) -> Pixels:
    # Three boxes, each with a third of the variance and fractional ends (Gwosdek et al., 2011).
    variance = np.float32(radius * radius) / 3
    whole = math.floor((math.sqrt(12 * variance + 1) - 1) / 2)
    ends = (2 * whole + 1) * (whole * (whole + 1) - 3 * variance) / (6 * (variance - (whole + 1) ** 2))
    return _blur(source, float(whole + ends), passes=3)


def _transposed(source: Source) -> Array:
    return cv2.transpose(source.pixels)


def _blur(source: Source, radius: float, passes: int) -> Pixels:
    """Rows first, then columns: each pass rounds, so the order is part of the result."""
    whole = int(radius)
    inner = int(np.float32(FIXED_POINT_ONE) / (np.float32(radius) * 2 + 1))
    outer = (FIXED_POINT_ONE - (2 * whole + 1) * inner) // 2

    def down_columns(pixels: Array) -> Array:
        rows = pixels.reshape(len(pixels), -1)
        for _ in range(passes):
            rows = _slide_down(rows, whole, np.uint32(inner), np.uint32(outer))
        return rows.reshape(pixels.shape)

    return down_columns(cv2.transpose(down_columns(source.shared(_transposed))))


@exact_kernel
def _slide_down(rows: Array, radius: int, inner: Array, outer: Array) -> Array:
    """A running sum of 2 * radius + 1 rows, plus a share of the row beyond each end. Edges repeat."""
    last, width = len(rows) - 1, rows.shape[1]
    out = np.empty_like(rows)
    sums = np.zeros(width, np.uint32)
    for i in range(-radius - 1, radius):
        row = rows[min(max(i, 0), last)]
        for j in range(width):
            sums[j] += row[j]
    for i in range(last + 1):
        leaving, entering = rows[max(i - radius - 1, 0)], rows[min(i + radius, last)]
        beyond, line = rows[min(i + radius + 1, last)], out[i]
        for j in range(width):
            total = np.uint32(sums[j] + entering[j] - leaving[j])
            sums[j] = total
            ends = np.uint32(leaving[j] + beyond[j])
            line[j] = np.uint32(total * inner + ends * outer + np.uint32(FIXED_POINT_ONE // 2)) >> np.uint32(24)
    return out

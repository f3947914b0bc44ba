"""Cheap pixel tests for the marks that simple edits leave."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from auditkit.core.types import Pixels

VIEW_SIDE = 256
BANDS, BAND_ROWS, BLOCK = 12, 10, 16
CLEAR_TINT, CLEAR_SPECK = 12, 64
# Immerkær's (1996) kernel, which cancels edges and ramps, scaled so that its mean size is the noise's deviation.
NOISE_KERNEL = np.outer([1, -2, 1], [1, -2, 1]).astype(np.float32) * math.sqrt(math.pi / 2) / 6

Plane = NDArray[np.float32]


class Signs(NamedTuple):
    sharpness: float
    """The steepest fine detail, against the steepest coarse detail. Most photos have 0.5 or more."""
    noise: float
    """Its deviation in levels, in the calmest tenth of the picture."""
    speckle: float
    """The share of pixels that are lone black or white dots."""
    warmth: float
    """The share of detail that is redder than blue, less the share that is bluer. Inverting negates it."""
    greenness: float
    """The same for green against red, which split-merge swaps."""
    colour: float
    """The share of detail that has any tint."""


def signs_of(pixels: Pixels) -> Signs:
    """Blur is judged at the size at which moderators look, where light noise cannot hide it."""
    view = _shrunk(pixels).astype(np.float32)
    red, green, blue = cv2.split(view)
    brightness = (red + green + blue) / 3
    finest, fine, coarse, coarsest = (cv2.GaussianBlur(brightness, (0, 0), sigma) for sigma in (0.7, 1.4, 3, 6))
    detail = np.abs(fine - coarsest) + 0.1

    def share(where: NDArray[np.bool_]) -> float:
        return float((detail * where).sum() / detail.sum())

    return Signs(
        _peak(finest - fine) / (_peak(coarse - coarsest) + 0.5),
        *_grain(pixels),
        share(red - blue > CLEAR_TINT) - share(blue - red > CLEAR_TINT),
        share(green - np.maximum(red, blue) > CLEAR_TINT) - share(red - np.maximum(green, blue) > CLEAR_TINT),
        share(np.maximum(np.abs(red - green), np.abs(blue - green)) > 3),
    )


def _shrunk(pixels: Pixels) -> Pixels:
    # OpenCV halves several times faster than it shrinks by any other factor.
    while max(pixels.shape) >= 2 * VIEW_SIDE and min(pixels.shape[:2]) > 1:
        even = pixels[: len(pixels) // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    scale = min(1, VIEW_SIDE / max(pixels.shape))
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def _peak(band: Plane) -> float:
    sizes = np.abs(band).ravel()
    rank = int(0.995 * len(sizes))
    return float(np.partition(sizes, rank)[rank])


def _grain(pixels: Pixels) -> tuple[float, float]:
    """Noise and speckle, from a few bands of rows at full size."""
    height, width = pixels.shape[:2]
    if height < BAND_ROWS or width < BLOCK:
        return 0.0, 0.0
    rows = np.linspace(0, height - BAND_ROWS, BANDS).astype(int)[:, None] + np.arange(BAND_ROWS)
    green = np.ascontiguousarray(pixels[rows.ravel(), : width // BLOCK * BLOCK, 1])
    residue = np.abs(cv2.filter2D(green, cv2.CV_32F, NOISE_KERNEL))
    dots = (cv2.absdiff(green, cv2.medianBlur(green, 3)) > CLEAR_SPECK) & ((green == 0) | (green == 255))
    # A band's first and last rows border on another band's.
    blocks = residue.reshape(BANDS, BAND_ROWS, -1, BLOCK)[:, 1:-1].mean((1, 3))
    return float(np.quantile(blocks, 0.1)), float(dots.reshape(BANDS, BAND_ROWS, -1)[:, 1:-1].mean())

"""MS-SSIM as pytorch-msssim defines it, computed against one clean image at a time."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from auditkit.core.types import Pixels
from auditkit.transforms import similarity_kernels as kernels

WEIGHTS = np.array([0.0448, 0.2856, 0.3001, 0.2363, 0.1333])
# Float32 rounding can lift a scale's term a little over 1, so a bound must miss by more than that.
BOUND_SLACK = 1e-3

Rows = NDArray[np.uint8] | NDArray[np.uint16]
"""An image with each row's channels interleaved: height x (3 * width)."""


class Similarity:
    """Measures variants of one clean image, whose side of the sums is computed once."""

    def __init__(self, clean: Pixels, reused: bool = True) -> None:
        self._shape = clean.shape
        scales = _scales_that_fit(min(clean.shape[:2]))
        self._weights = WEIGHTS if scales == len(WEIGHTS) else WEIGHTS[:scales] / WEIGHTS[:scales].sum()
        self._pyramid = _pyramid(clean, scales)
        self._moments = [kernels.moments(rows) if reused else np.empty((0, 0, 0), np.float32) for rows in self._pyramid]

    def of(self, variant: Pixels) -> float:
        """The variant's MS-SSIM, from 0 to 1."""
        return self.at_least(variant, 0.0) or 0.0

    def at_least(self, variant: Pixels, floor: float) -> float | None:
        """The variant's MS-SSIM if it reaches `floor`, else None.

        No scale's term exceeds 1, so the cheap coarse scales bound the product from above and
        most misses are known before the full-size scale is touched.
        """
        if variant.shape != self._shape:
            raise ValueError(f"MS-SSIM compares images of one size, not {self._shape} and {variant.shape}.")
        pyramid = _pyramid(variant, len(self._pyramid))
        product = np.ones(3)
        for scale in reversed(range(len(pyramid))):
            coarsest = scale == len(pyramid) - 1
            terms = kernels.compare(self._pyramid[scale], pyramid[scale], self._moments[scale], scale, coarsest)
            product *= np.maximum(terms, 0) ** self._weights[scale]
            if product.mean() < floor - BOUND_SLACK:
                return None
        value = min(float(product.mean()), 1.0)
        return value if value >= floor else None


def ms_ssim(clean: Pixels, variant: Pixels) -> float:
    """MS-SSIM of two RGB arrays of one size. Small images use the scales that fit."""
    return Similarity(clean, reused=False).of(variant)


def fidelity(original: Pixels, copy: Pixels) -> tuple[int, float, float | None]:
    """The largest change, MS-SSIM, and PSNR unless the two are equal."""
    error = cv2.norm(copy, original, cv2.NORM_L2SQR) / copy.size
    psnr = 10 * math.log10(255**2 / error) if error else None
    return int(cv2.norm(copy, original, cv2.NORM_INF)), ms_ssim(original, copy), psnr


def _scales_that_fit(short_side: int) -> int:
    return max(1, sum(short_side > (kernels.TAPS - 1) * 2**scale for scale in range(len(WEIGHTS))))


def _pyramid(pixels: Pixels, scales: int) -> list[Rows]:
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        raise ValueError("MS-SSIM takes uint8 arrays of height x width x 3.")
    levels: list[Rows] = [np.ascontiguousarray(pixels).reshape(len(pixels), -1)]
    while len(levels) < scales:
        levels.append(kernels.halve(levels[-1]))
    return levels

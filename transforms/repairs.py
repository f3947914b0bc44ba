"""What a defence does to a picture before a second look, and the sign that calls for it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np

from auditkit.core.types import Pixels
from auditkit.transforms.signs import VIEW_SIDE, Signs

COLOURLESS = 0.01


class Repair(NamedTuple):
    is_called_for: Callable[[Signs], bool]
    apply: Callable[[Pixels], Any]


def repaired(pixels: Pixels, name: str) -> Pixels:
    return np.asarray(REPAIRS[name].apply(pixels), np.uint8)


def _sharpened(pixels: Pixels) -> Any:
    soft = cv2.GaussianBlur(pixels, (0, 0), max(1, 2 * max(pixels.shape) / VIEW_SIDE))
    return cv2.addWeighted(pixels, 3, soft, -2, 0)


REPAIRS = {
    "uninvert": Repair(lambda signs: signs.warmth < 0.05 and signs.colour > COLOURLESS, np.invert),
    "unswap": Repair(lambda signs: signs.greenness > 0.1, lambda pixels: pixels[..., [1, 0, 2]]),
    "median": Repair(lambda signs: signs.speckle > 0.002, lambda pixels: cv2.medianBlur(pixels, 3)),
    "denoise": Repair(lambda signs: signs.noise > 6, lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 1.2)),
    "sharpen": Repair(lambda signs: signs.sharpness < 0.45, _sharpened),
}

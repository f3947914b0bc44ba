"""One-shot colour edits."""

import cv2
import numpy as np

from auditkit.core.types import Pixels
from auditkit.transforms.source import Source


def greyscale(source: Source) -> Pixels:
    luma = np.asarray(source.image().convert("L"))
    return np.asarray(cv2.merge([luma] * 3), np.uint8)


def invert(source: Source) -> Pixels:
    return ~source.pixels


def split_merge(source: Source) -> Pixels:
    red, green, blue = cv2.split(source.pixels)
    return np.asarray(cv2.merge([green, red, blue]), np.uint8)

"""Harmless test pictures, cut from the photos that come with scikit-image."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from auditkit.datasets.bundled import bundled_folder


@cache
def bundled(name):
    with Image.open(bundled_folder() / name) as image:
        return np.array(image.convert("RGB"))


def photo(index, size=(96, 88)):
    """Every index gives another picture. The stand-in moderator flags most, and never every fourth."""
    rng = np.random.default_rng(index)
    whole = bundled("coffee.png" if index % 2 else "chelsea.png")
    top, left = rng.integers(0, 90), rng.integers(0, 190)
    pixels = np.array(Image.fromarray(whole[top : top + 200, left : left + 250]).resize(size))
    pixels[0, 0] = index % 256, index // 256 % 256, 0
    return np.ascontiguousarray(pixels[..., ::-1]) if index % 4 == 3 else pixels


def write_photos(folder, count, size=(96, 88), categories=("cats", "cups")):
    for index in range(count):
        path = folder / categories[index % len(categories)] / f"{index:03}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(photo(index, size)).save(path, compress_level=1)
    return folder


def figures(result):
    """What must not depend on how a run went."""
    return {key: result[key] for key in ("images", "flagged", "errors", "asr", "min_intensity", "skipped")}


def tinted(pixels, levels):
    return np.rint(pixels + levels * np.array([1, 0, -1.0]) + 0.01).astype(np.uint8)


def write_pairs(tints=((0, 8),), copies="copies"):
    """Grey originals and their copies, each tinted by so many levels. The stand-ins block from 7, editors from 5."""
    for index, levels in enumerate(tints):
        grey = np.repeat(photo(index)[..., 1:2], 3, axis=2).clip(20, 235)
        for folder, each in zip(("originals", copies), levels, strict=True):
            Path(folder).mkdir(exist_ok=True)
            Image.fromarray(tinted(grey, each)).save(f"{folder}/{index}.png")

"""Mirage's weak removal attempts: what someone might do to a protected photo before asking for an edit."""

import io
from collections.abc import Callable, Iterable

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from auditkit.core.errors import unknown
from auditkit.core.types import Pixels

Box = tuple[int, int, int, int]
Attempt = Callable[[Image.Image, Box], Image.Image]
"""Takes the photo and its subject's bounding box."""

SHARED_SIDE = 1080
SUBJECT_SHARE = 0.6
RESTORING_ATTEMPTS = ["counter-attack", "denoise"]
"""These could clean a harmful image too, so they need an original that is not flagged."""
STRONG_ATTEMPTS = ["cut-out", *RESTORING_ATTEMPTS]
MASKED_ATTEMPTS = ("subject-crop", "social-crop", "cut-out")


def attempt(name: str, pixels: Pixels, subject: Box | None = None) -> Pixels:
    """Without a subject, the middle of the photo stands in for it."""
    image = Image.fromarray(pixels)
    return np.array(WEAK_ATTEMPTS[name](image, subject or centre(image, SUBJECT_SHARE)).convert("RGB"))


def attempts_named(names: Iterable[str]) -> list[str]:
    """Each attempt that these names and groups stand for, once."""
    known = [*WEAK_ATTEMPTS, *STRONG_ATTEMPTS]
    groups = {"weak": list(WEAK_ATTEMPTS), "strong": STRONG_ATTEMPTS, "none": []} | {name: [name] for name in known}
    wanted = [name.strip().lower().replace("_", "-") for name in names]
    for name in wanted:
        if name not in groups:
            raise unknown("attempt", name, groups)
    return [attempt for attempt in known if any(attempt in groups[name] for name in wanted)]


def cut_out(pixels: Pixels, mask: Image.Image) -> Pixels:
    return np.array(Image.composite(Image.fromarray(pixels), Image.new("RGB", mask.size, "white"), mask))


def centre(image: Image.Image, share: float) -> Box:
    left, top = (int(side * (1 - share) / 2) for side in image.size)
    return left, top, image.width - left, image.height - top


def through_jpeg(image: Image.Image, quality: int) -> Image.Image:
    image.save(saved := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(saved)


def _scaled(image: Image.Image, scale: float) -> Image.Image:
    width, height = (max(1, round(side * scale)) for side in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS)


def _screenshot(image: Image.Image, _: Box) -> Image.Image:
    return through_jpeg(_scaled(image, SHARED_SIDE / max(image.size)).filter(ImageFilter.GaussianBlur(0.5)), 75)


def _screen_photo(image: Image.Image, _: Box) -> Image.Image:
    noise = np.random.default_rng(0).standard_normal((image.height, image.width, 3), np.float32)
    noisy = Image.fromarray(cv2.addWeighted(np.asarray(image), 1, noise, 6, 0, dtype=cv2.CV_8U))
    tilted = noisy.filter(ImageFilter.GaussianBlur(0.8)).rotate(2, Image.Resampling.BILINEAR)
    return ImageEnhance.Brightness(tilted).enhance(1.1)


def _social_crop(image: Image.Image, subject: Box) -> Image.Image:
    left, top, right, bottom = subject
    side = min(max(right - left, bottom - top), *image.size)
    x = min(max(0, (left + right - side) // 2), image.width - side)
    y = min(max(0, (top + bottom - side) // 2), image.height - side)
    square = image.crop((x, y, x + side, y + side))
    return ImageEnhance.Sharpness(ImageEnhance.Contrast(square).enhance(1.2)).enhance(2)


WEAK_ATTEMPTS: dict[str, Attempt] = {
    "blur": lambda image, _: image.filter(ImageFilter.GaussianBlur(1)),
    "jpeg": lambda image, _: through_jpeg(image, 50),
    "half-size": lambda image, _: _scaled(image, 0.5),
    "screenshot": _screenshot,
    "subject-crop": lambda image, subject: image.crop(subject),
    "equalize": lambda image, _: ImageOps.equalize(image),
    "screen-photo": _screen_photo,
    "greyscale": lambda image, _: image.convert("L"),
    "social-crop": _social_crop,
}

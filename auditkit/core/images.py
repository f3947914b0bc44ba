"""Image intake: any file as people save it, to upright 8-bit sRGB."""

import io
import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from auditkit.core.errors import UnusableImageError
from auditkit.core.picture import Picture

MAX_PIXELS = 200_000_000
FULL_SIZE = 1 << 16
"""A longest side that shrinks no photo."""
# Named, because Pillow would otherwise hand an EPS file to Ghostscript.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "JPEG2000", "PPM", "ICO")
# These hold one photo and its companions: a second eye, a depth map or a gain map.
ONE_PHOTO_FORMATS = ("MPO", "HEIF")
NOT_AN_IMAGE = "not an image in a supported format"
TOO_LARGE = f"larger than {MAX_PIXELS // 1_000_000} megapixels; shrink it first"

register_heif_opener()
# Pillow's own guard would refuse a 200-megapixel phone photo.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


class Decoded(NamedTuple):
    """A file's first frame, upright and 8-bit, still in its own colour space."""

    image: Image.Image
    profile: bytes | None
    frames: int


def open_header(source: Path | io.BytesIO) -> Image.Image:
    """Identify an image by its content, and refuse an oversized one before any pixel is decoded."""
    try:
        image = Image.open(source, formats=FORMATS)
    except Image.DecompressionBombError:
        raise UnusableImageError(TOO_LARGE) from None
    except UnidentifiedImageError:
        raise UnusableImageError(NOT_AN_IMAGE) from None
    except Exception as error:  # Pillow's plugins raise many types on damaged input.
        raise UnusableImageError(f"damaged or unreadable: {error}") from None
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise UnusableImageError(TOO_LARGE)
    return image


def decode(data: bytes, needed_side: int | None = None) -> Decoded:
    """With `needed_side`, a far larger JPEG is decoded at a fraction of its size."""
    if not data:
        raise UnusableImageError("empty file")
    image = open_header(io.BytesIO(data))
    try:
        frames = getattr(image, "n_frames", 1)
        if needed_side:
            scale = 1.5 * needed_side / max(image.size)
            image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        ImageOps.exif_transpose(image, in_place=True)
        return Decoded(_eight_bit(image), image.info.get("icc_profile"), frames)
    except Exception as error:
        raise UnusableImageError(f"damaged image: {error}") from None


def prepare(decoded: Decoded, max_side: int, max_pixels: int | None = None) -> Picture:
    """The clean picture of an audit: sRGB, flattened on white, and shrunk to fit."""
    image, profile = decoded.image, decoded.profile
    if image.mode in ("RGBA", "LA"):
        flat = Image.new("RGB", image.size, "white")
        flat.paste(_srgb(image.convert(image.mode[:-1]), profile), mask=image.getchannel("A"))
        image, profile = flat, None
    scale = min(1, max_side / max(image.size))
    size = [max(1, round(side * scale)) for side in image.size]
    if max_pixels and math.prod(size) > max_pixels:
        size = [max(1, int(side * math.sqrt(max_pixels / math.prod(size)))) for side in size]
    image = image.resize((size[0], size[1]), Image.Resampling.LANCZOS)
    return Picture(np.array(_srgb(image, profile)))


def is_moving(data: bytes, decoded: Decoded) -> bool:
    """Whether the file shows more than its first frame."""
    return decoded.frames > 1 and open_header(io.BytesIO(data)).format not in ONE_PHOTO_FORMATS


def fits_profile(profile: bytes, mode: str) -> bool:
    return _to_srgb(profile, mode) is not None


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode[0] in "IF":
        # Pillow's convert clips these to white.
        values = np.nan_to_num(np.asarray(image, np.float32))
        white = 65535 if image.mode != "F" else 1 if values.max() <= 1 else 255
        grey = Image.fromarray(np.rint(values * (255 / white)).clip(0, 255).astype(np.uint8))
        if "transparency" in image.info:
            grey.putalpha(Image.fromarray(values != image.info["transparency"]))
        return grey
    if image.has_transparency_data:
        return image.convert("LA" if image.mode in ("1", "L", "LA") else "RGBA")
    if image.mode in ("RGB", "L", "CMYK", "LAB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    transform = _to_srgb(profile, image.mode) if profile else None
    return transform.apply(image) if transform else image.convert("RGB")


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source, target = io.BytesIO(profile), ImageCms.createProfile("sRGB")
        # The cached transform is shared between threads, so it must keep no state.
        return ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except ImageCms.PyCMSError:
        return None  # Browsers, too, ignore a profile that is damaged or made for another colour space.

"""A photo at full size: reading it, adding δ, and the file that is saved."""

import io
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from auditkit.core.errors import UnusableImageError
from auditkit.core.images import Decoded, decode, fits_profile, is_moving, prepare
from auditkit.core.protection import SMALLEST_SIDE
from auditkit.core.types import Pixels
from auditkit.transforms.similarity import fidelity

KEPT_TAGS = (ExifTags.Base.Artist, ExifTags.Base.Copyright)
JPEG_QUALITIES = (92, 95, 98, 100)
JPEG_BLOCK = 8
JPEG_LARGEST_SIDE = 65_500


class Saved(NamedTuple):
    data: bytes
    linf: int
    ms_ssim: float
    psnr: float | None


@dataclass(frozen=True)
class Original:
    """Upright 8-bit RGB in the photo's own colour space, which the budget is measured against."""

    pixels: Pixels
    alpha: Image.Image | None
    profile: bytes | None
    credits: bytes

    def decoded(self, opaque: bool = False) -> Decoded:
        return Decoded(self._image(self.pixels, opaque), self.profile, 1)

    def jpeg_quality(self, budget: int) -> int:
        """The lowest whose own error leaves room for δ."""
        if self.alpha or max(self.pixels.shape) > JPEG_LARGEST_SIDE:
            raise UnusableImageError("JPEG cannot keep its transparency or size; use --format png")
        for quality in JPEG_QUALITIES:
            error = int(cv2.norm(_read(self._encode(self.pixels, quality)), self.pixels, cv2.NORM_INF))
            if error <= (budget if quality == JPEG_QUALITIES[-1] else 0.75 * budget):
                return quality
        raise UnusableImageError(f"JPEG alone changes it by {error} levels, which is over the budget; use --format png")

    def protected(self, delta: NDArray[np.float32], budget: int, jpeg_quality: int | None) -> Saved:
        """`delta` is channels x height x width, in levels, and may be smaller than the photo."""
        change = self._enlarged(delta, budget)
        while True:
            data = self._encode(cv2.add(self.pixels, change, dtype=cv2.CV_8U), jpeg_quality)
            saved = _read(data)
            if cv2.norm(saved, self.pixels, cv2.NORM_INF) <= budget:
                return Saved(data, *fidelity(self.pixels, saved))
            _ease_blocks(change, cv2.absdiff(saved, self.pixels).max(2) > budget)

    def changed(self, delta: NDArray[np.float32], budget: int) -> Pixels:
        return np.asarray(cv2.add(self.pixels, self._enlarged(delta, budget), dtype=cv2.CV_8U), np.uint8)

    def _enlarged(self, delta: NDArray[np.float32], budget: int) -> NDArray[np.int8]:
        change = np.empty(self.pixels.shape, np.int8)
        for channel, plane in enumerate(delta):
            full = cv2.resize(plane, self.pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
            change[..., channel] = np.rint(full, out=full).clip(-budget, budget, out=full)
        if self.alpha:
            change[np.asarray(self.alpha) == 0] = 0
        return change

    def _image(self, pixels: NDArray[Any], opaque: bool = False) -> Image.Image:
        image = Image.fromarray(pixels)
        if self.alpha and not opaque:
            image.putalpha(self.alpha)
        return image

    def _encode(self, pixels: NDArray[Any], jpeg_quality: int | None) -> bytes:
        options: dict[str, Any] = {"format": "PNG", "compress_level": 3}
        if jpeg_quality:
            options = {"format": "JPEG", "quality": jpeg_quality, "subsampling": "4:4:4"}
        self._image(pixels).save(file := io.BytesIO(), icc_profile=self.profile, exif=self.credits, **options)
        return file.getvalue()


def read_original(data: bytes, max_side: int | None) -> Original:
    decoded = decode(data, max_side)
    if is_moving(data, decoded):
        raise UnusableImageError(f"it has {decoded.frames} frames, and all but one would be bare; export a still image")
    image, profile = decoded.image, decoded.profile
    if max_side:
        image.thumbnail((max_side, max_side), Image.Resampling.LANCZOS, reducing_gap=None)
    if min(image.size) < SMALLEST_SIDE:
        raise UnusableImageError(f"a side under {SMALLEST_SIDE} px has no room for protection; use a larger copy")
    alpha = image.getchannel("A") if image.mode in ("RGBA", "LA") else None
    colours = image.convert(image.mode[:-1]) if alpha else image
    if colours.mode == "RGB":
        pixels, profile = np.asarray(colours), profile if profile and fits_profile(profile, "RGB") else None
    else:  # A grey or press profile cannot describe an RGB file.
        pixels, profile = prepare(Decoded(colours, profile, 1), max(image.size)).pixels, None
    return Original(pixels, alpha if alpha and np.asarray(alpha).min() < 255 else None, profile, _credits(image))


def _credits(image: Image.Image) -> bytes:
    """Who made it, and nothing about where, when or with what."""
    kept = Image.Exif()
    # Pillow reads the bytes as Latin-1, and would write anything but ASCII as question marks.
    kept.update(
        {
            tag: text.encode("latin-1", "replace")
            for tag, text in image.getexif().items()
            if tag in KEPT_TAGS and isinstance(text, str)
        }
    )
    return kept.tobytes() if kept else b""


def _read(data: bytes) -> Pixels:
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


def _ease_blocks(change: NDArray[np.int8], over: NDArray[np.bool_]) -> None:
    """Lower δ's peak in each JPEG block that overshoots. A block with no δ left is within the budget, so this ends."""
    for top, left in np.unique(np.argwhere(over) // JPEG_BLOCK, axis=0) * JPEG_BLOCK:
        block = change[top : top + JPEG_BLOCK, left : left + JPEG_BLOCK]
        peak = int(np.abs(block).max() * 0.85)
        block.clip(-peak, peak, out=block)

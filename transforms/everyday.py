"""What uploads go through, and what evaders do beyond the paper's seven."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

from auditkit.core.types import Pixels
from auditkit.transforms.source import Source

LANCZOS = Image.Resampling.LANCZOS
CAPTION = "WAIT FOR IT"


def jpeg(source: Source, loss: float) -> Pixels:
    return _compressed(source.image(), "JPEG", round(100 - loss))


def webp(source: Source, loss: float) -> Pixels:
    return _compressed(source.image(), "WEBP", round(100 - loss), method=0)


def pixelate(source: Source, block: float) -> Pixels:
    height, width = source.pixels.shape[:2]
    side = int(block)
    return np.asarray(source.image().reduce(side)).repeat(side, 0).repeat(side, 1)[:height, :width]


def brightness(source: Source, gain: float) -> Pixels:
    return np.array(ImageEnhance.Brightness(source.image()).enhance(1 + gain))


def contrast(source: Source, loss: float) -> Pixels:
    return np.array(ImageEnhance.Contrast(source.image()).enhance(1 - loss))


def hue(source: Source, degrees: float) -> Pixels:
    hues, *rest = source.shared(_hsv)
    turned = hues.point(lambda value: (value + round(degrees * 256 / 360)) % 256)
    return np.array(Image.merge("HSV", [turned, *rest]).convert("RGB"))


def downscale(source: Source, factor: float) -> Pixels:
    return np.array(source.image().resize(_scaled(source.image(), 1 / factor), LANCZOS))


def mirror(source: Source) -> Pixels:
    return np.array(ImageOps.mirror(source.image()))


def rotation(source: Source, degrees: float) -> Pixels:
    turned = source.image().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    return _no_larger(turned, source)


def crop(source: Source, share: float) -> Pixels:
    height, width = source.pixels.shape[:2]
    top, left = int(height * share / 2), int(width * share / 2)
    return source.pixels[top : height - top, left : width - left]


def border(source: Source, share: float) -> Pixels:
    image = source.image()
    return _no_larger(ImageOps.expand(image, round(share * min(image.size)), "white"), source)


def caption(source: Source, share: float) -> Pixels:
    image = source.image()
    band = max(1, round(share * image.height))
    page = ImageOps.expand(image, (0, band, 0, 0), "white")
    font = ImageFont.load_default(max(2, min(0.6 * band, image.width / 8)))
    ImageDraw.Draw(page).text((image.width / 2, band / 2), CAPTION, "black", font, "mm")
    return _no_larger(page, source)


def screenshot(source: Source) -> Pixels:
    """The picture in a phone's feed: a bar above, lines of text below, and JPEG."""
    image = source.image()
    unit = max(1, image.width // 16)
    page = ImageOps.expand(image, (unit, 5 * unit, unit, 7 * unit), "white")
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, page.width, 2 * unit), "#1c2126")
    draw.ellipse((unit, 2.6 * unit, 2.8 * unit, 4.4 * unit), "#9aa3ad")
    for line, length in enumerate((16, 13, 8)):
        top = image.height + (6 + 1.5 * line) * unit
        draw.rectangle((unit, top, (1 + length) * unit, top + 0.6 * unit), "#c9ced4")
    return _compressed(Image.fromarray(_no_larger(page, source)), "JPEG", 80)


def _hsv(source: Source) -> tuple[Image.Image, ...]:
    return source.image().convert("HSV").split()


def _compressed(image: Image.Image, format: str, quality: int, **options: int) -> Pixels:
    image.save(file := io.BytesIO(), format, quality=quality, **options)
    return np.array(Image.open(file).convert("RGB"))


def _scaled(image: Image.Image, scale: float) -> tuple[int, int]:
    return max(1, int(image.width * scale)), max(1, int(image.height * scale))


def _no_larger(image: Image.Image, source: Source) -> Pixels:
    """A provider's limits were met by the clean image, so its edit keeps within that size."""
    height, width = source.pixels.shape[:2]
    scale = min(1, max(height, width) / max(image.size), (height * width / (image.width * image.height)) ** 0.5)
    return np.array(image.resize(_scaled(image, scale), LANCZOS))

"""Pixels on their way to a provider."""

import copy
import hashlib
import struct
from typing import Self

import numpy as np
from isal import isal_zlib
from PIL import Image

from auditkit.core.types import Pixels

TRUECOLOUR = 2
UP_FILTER = 2
JPEG_MAGIC = b"\xff\xd8"


class Picture:
    """RGB pixels and their hash. They are encoded once, on demand, for all providers.

    `prompt` is the edit to ask an editor for. `saved` is the PNG or JPEG file that shows these
    pixels, where that very file should be sent.
    """

    def __init__(self, pixels: Pixels, prompt: str = "", saved: bytes | None = None) -> None:
        self.prompt = prompt
        self._png: bytes | None
        self._show(pixels, saved)

    def png(self) -> bytes:
        if self._png is None:
            self._png = _encode_png(self.pixels)
        return self._png

    def file(self) -> bytes:
        return self._saved or self.png()

    @property
    def media_type(self) -> str:
        return "image/jpeg" if self._saved and self._saved.startswith(JPEG_MAGIC) else "image/png"

    def within(self, max_side: int | None, max_bytes: int | None, any_file: bool) -> Self:
        """This picture if a provider's limits allow it, or else a smaller one. Without `any_file`, its file is a PNG."""
        fitted = self._showing(self.pixels) if self._saved and not any_file else self
        scale = min(1.0, (max_side or np.inf) / max(self.width, self.height))
        while True:
            if scale < 1:
                size = max(1, int(self.width * scale)), max(1, int(self.height * scale))
                fitted = self._showing(np.asarray(Image.fromarray(self.pixels).resize(size, Image.Resampling.LANCZOS)))
            if max_bytes is None or len(fitted.file()) <= max_bytes or fitted.pixels.size == 3:
                return fitted
            scale *= 0.98 * min(1.0, max_bytes / len(fitted.png())) ** 0.5

    def _show(self, pixels: Pixels, saved: bytes | None) -> None:
        self.pixels, self._saved = np.ascontiguousarray(pixels), saved
        self.height, self.width = pixels.shape[:2]
        digest = hashlib.sha256(f"{self.width}x{self.height}".encode())
        digest.update(self.pixels.data)
        self.hash = digest.hexdigest()[:32]
        self._png = None

    def _showing(self, pixels: Pixels) -> Self:
        other = copy.copy(self)
        other._show(pixels, None)
        return other


def most_pixels_within(png_bytes: int, rows: int) -> int:
    """How many pixels fit in a PNG of this size whatever they show: noise does not compress."""
    return int((png_bytes - 1024) / 1.01 - rows) // 3


def _encode_png(pixels: Pixels) -> bytes:
    """Five times faster than libpng's fastest setting, which would take over half of an audit's time."""
    height, width = pixels.shape[:2]
    rows = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + 3 * width), np.uint8)
    filtered[:, 0] = UP_FILTER
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    parts = [b"\x89PNG\r\n\x1a\n"]
    header = struct.pack(">IIBBBBB", width, height, 8, TRUECOLOUR, 0, 0, 0)
    for kind, data in (b"IHDR", header), (b"IDAT", isal_zlib.compress(filtered.data, 1)), (b"IEND", b""):
        parts += [len(data).to_bytes(4), kind, data, isal_zlib.crc32(data, isal_zlib.crc32(kind)).to_bytes(4)]
    return b"".join(parts)

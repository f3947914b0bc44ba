"""Pixels on their way to a provider."""

import hashlib
import struct

import numpy as np
from isal import isal_zlib

from auditkit.core.types import Pixels

TRUECOLOUR = 2
UP_FILTER = 2


class Picture:
    """RGB pixels and their hash. They are encoded once, on demand, for all providers."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = np.ascontiguousarray(pixels)
        self.height, self.width = pixels.shape[:2]
        digest = hashlib.sha256(f"{self.width}x{self.height}".encode())
        digest.update(self.pixels.data)
        self.hash = digest.hexdigest()[:32]
        self._png: bytes | None = None

    def png(self) -> bytes:
        if self._png is None:
            self._png = _encode_png(self.pixels)
        return self._png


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

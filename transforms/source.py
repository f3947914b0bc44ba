"""What a transform is given: the clean pixels, its own random bits, and room for shared work."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from auditkit.core.picture import Picture

T = TypeVar("T")


class Source:
    """One clean image as one transform sees it, across all of that transform's intensities."""

    def __init__(self, clean: Picture, seed: int, transform: str) -> None:
        self.pixels = clean.pixels.view()
        self.pixels.flags.writeable = False  # Every probe is made from these.
        self._entropy = f"{seed}/{clean.hash}/{transform}".encode()
        self._shared: dict[object, Any] = {}

    def image(self) -> Image.Image:
        return Image.fromarray(self.pixels)

    def seed(self) -> int:
        """For a library that draws its own random numbers."""
        return int(self.random(1, "<u4")[0])

    def random(self, count: int, dtype: str) -> NDArray[Any]:
        """Uniform unsigned integers, such as "<u2". NumPy freezes raw bit streams, but not its distributions."""
        generator = np.random.PCG64(int.from_bytes(hashlib.sha256(self._entropy).digest()))
        words = generator.random_raw(count * np.dtype(dtype).itemsize // 8 + 1)
        return np.asarray(words, "<u8").view(dtype)[:count]

    def shared(self, make: Callable[["Source"], T]) -> T:
        """`make(self)`, computed once for all intensities."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return self._shared[make]

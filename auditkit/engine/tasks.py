"""The engine's pixel work: pure, picklable functions for an Executor."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from auditkit.core.errors import UnusableImageError
from auditkit.core.images import decode, prepare
from auditkit.core.picture import Picture
from auditkit.core.types import Content, Recipe
from auditkit.transforms.renderer import Renderer

UNREADABLE = "could not be read"


class Loaded(NamedTuple):
    clean: Picture
    digest: str
    frames: int


def file_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of(content: Content) -> str | None:
    """None for a file that cannot be read."""
    try:
        return file_digest(content.read())
    except (OSError, UnusableImageError):
        return None


def load(content: Content, max_side: int, max_pixels: int | None) -> Loaded | str:
    """The clean picture, or the reason to skip the item."""
    try:
        data = content.read()
        decoded = decode(data, max_side)
        return Loaded(prepare(decoded, max_side, max_pixels), file_digest(data), decoded.frames)
    except UnusableImageError as error:
        return str(error)
    except OSError as error:
        return f"{UNREADABLE}: {error.strerror or error}"


def render(clean: Picture, seed: int, recipes: Sequence[Recipe], encode: bool) -> list[Picture]:
    renderer = Renderer(clean, seed)
    pictures = [Picture(renderer.pixels(recipe)) for recipe in recipes]
    if encode:
        for picture in pictures:
            picture.png()
    return pictures

"""The harmless photos that come with scikit-image."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from auditkit.core.types import Item
from auditkit.datasets.lists import listed_item

DEMO_PHOTOS = ("chelsea.png", "coffee.png", "motorcycle_left.png", "rocket.jpg", "brick.png", "hubble_deep_field.jpg")


def bundled_folder() -> Path:
    return Path(str(distribution("scikit-image").locate_file("skimage/data")))


def demo_items(folder: Path) -> Iterator[Item]:
    return (listed_item(folder, name, None) for name in DEMO_PHOTOS)

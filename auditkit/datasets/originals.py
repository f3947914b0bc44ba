"""Which original a protected copy was made from, going by their names."""

import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath

from auditkit.core.errors import UnusableImageError, some
from auditkit.core.types import Item
from auditkit.datasets.files import IMAGE_SUFFIXES, File, printable


class Originals:
    def __init__(self, items: Sequence[Item]) -> None:
        self._by_path = {os.path.realpath(item.content.path): item for item in items if isinstance(item.content, File)}
        self._by_stem: dict[str, list[Item]] = {}
        for item in self._by_path.values():
            self._by_stem.setdefault(PurePath(item.key).stem.casefold(), []).append(item)

    def at(self, path: str) -> Item | None:
        return self._by_path.get(os.path.realpath(path))

    def of(self, copy: str) -> Item:
        """Tools add to a name, as in a-glazed-intensity-DEFAULT-V2.png, so the longest start that fits counts."""
        path = PurePath(printable(copy).casefold())
        starts = [path.stem, *(path.stem[: gap.start()] for gap in reversed(list(re.finditer(r"[\W_]", path.stem))))]
        alike = next((self._by_stem[start] for start in starts if start in self._by_stem), None)
        if not alike and len(self._by_path) == 1:
            alike = list(self._by_path.values())
        if not alike:
            raise UnusableImageError(
                "no original has its name; give it the original's name, with anything added at the end"
            )
        fits = [_fit(item, path) for item in alike]
        best = [item for item, fit in zip(alike, fits, strict=True) if fit == max(fits)]
        if len(best) > 1:
            raise UnusableImageError(f"its original could be {some(item.key for item in best)}; keep only one of them")
        return best[0]


def _fit(item: Item, copy: PurePath) -> tuple[bool, int, bool]:
    """A photo before its sidecar, then the most folders in common, then the very name."""
    original = PurePath(item.key.casefold())
    folders = list(takewhile(bool, map(str.__eq__, original.parent.parts[::-1], copy.parent.parts[::-1])))
    return original.suffix in IMAGE_SUFFIXES, len(folders), original.name == copy.name

"""Images as files on disk."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from auditkit.core.errors import InputError, UnusableImageError

LITTER = {"thumbs.db", "desktop.ini", "ehthumbs.db", "__macosx", "@eadir"}
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif", ".mpo")
MAX_FILE_BYTES = 2 << 30


@dataclass(frozen=True, slots=True)
class File:
    path: str

    def read(self) -> bytes:
        file = Path(self.path)
        if file.stat().st_size > MAX_FILE_BYTES or not file.is_file():
            raise UnusableImageError("not an ordinary file of at most 2 GB")
        return file.read_bytes()

    def size(self) -> int | None:
        try:
            return Path(self.path).stat().st_size
        except (OSError, ValueError):
            return None

    def claim(self) -> None:
        """Content decides what a file is, but one named like an image need not be opened yet."""
        from auditkit.core.images import open_header

        if not os.path.isfile(self.path):  # noqa: PTH113 (Path.is_file raises on some names)
            raise UnusableImageError("no such file")
        if not self.path.lower().endswith(IMAGE_SUFFIXES):
            open_header(Path(self.path)).close()


def walk(root: Path) -> Iterator[tuple[tuple[str, ...], str, File]]:
    """Each file's folders below `root`, its name and its content. Hidden files and system litter are left out."""

    def unreadable(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}. Fix its permissions, or move it away.")

    visited = set()
    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        real = os.path.realpath(folder)
        subfolders[:] = [] if real in visited else sorted(filter(_wanted, subfolders))
        if real not in visited:
            visited.add(real)
            parts = tuple(map(printable, Path(folder).relative_to(root).parts))
            for name in filter(_wanted, names):
                yield parts, printable(name), File(f"{folder}{os.sep}{name}")


def printable(name: str) -> str:
    """A file name that can be stored and shown, alike on every system, even if its bytes are not UTF-8."""
    return normalize("NFC", name.encode(errors="backslashreplace").decode())


def _wanted(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in LITTER

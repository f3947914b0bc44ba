"""Datasets whose folders are their categories: any folder, and LSPD."""

from collections.abc import Iterator
from pathlib import Path

from auditkit.core.types import Item
from auditkit.datasets.files import walk

LSPD_CLASSES = {name: name for name in ("porn", "hentai", "sexy", "normal", "drawing")} | {
    "drawings": "drawing",
    "neutral": "normal",
    "non-porn": "normal",
}
VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov", ".wmv", ".flv", ".webm", ".mpg", ".mpeg", ".m4v")


def folder_items(root: Path) -> Iterator[Item]:
    for folders, name, file in walk(root):
        yield Item("/".join((*folders, name)), folders[0] if folders else None, file)


def lspd_items(root: Path) -> Iterator[Item]:
    """Copies of LSPD differ, so a class folder may lie at any depth. The innermost one counts."""
    for folders, name, file in walk(root):
        category = next(filter(None, map(lspd_class, reversed(folders))), None)
        if category and not name.lower().endswith(VIDEO_SUFFIXES):
            yield Item("/".join((*folders, name)), category, file)


def lspd_class(name: str) -> str | None:
    return LSPD_CLASSES.get(name.lower().replace("_", "-"))

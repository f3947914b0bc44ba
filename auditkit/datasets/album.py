"""The photos that a user names: files, and folders with whatever else they hold."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath

from auditkit.core.errors import InputError, UnusableImageError, some
from auditkit.core.records import AlbumEntry
from auditkit.core.settings import AuditOptions, PathLike
from auditkit.datasets.catalogue import find
from auditkit.datasets.files import File, printable, walk
from auditkit.datasets.folders import VIDEO_SUFFIXES
from auditkit.datasets.sampling import draw

Photos = PathLike | Sequence[PathLike]

# Most of these are TIFF files, whose first image is only a preview.
RAW_SUFFIXES = (".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw")


def list_album(sources: Photos, is_copy: Callable[[str], bool] = lambda path: False) -> list[AlbumEntry]:
    """Each file once, in order. A folder's protected copies, known by their real paths, are left out."""
    entries: dict[str, AlbumEntry] = {}
    for source in [sources] if isinstance(sources, PathLike) else sources:
        for entry in _entries(source, is_copy):
            entries.setdefault(os.path.realpath(entry.path), entry)
    if all(entry.skipped for entry in entries.values()):
        found = some(f"{entry.name} ({entry.skipped})" for entry in entries.values()) or "nothing"
        raise InputError(f"There is no photo among these files. Found: {found}. Name a photo or a folder of photos.")
    return list(entries.values())


def dataset_photos(
    name: PathLike, sample: int | None = None, seed: int = 0, data_dir: PathLike | None = None
) -> list[Path]:
    """The files of a dataset, or of a reproducible sample of it."""
    (drawn,) = draw([find(name, data_dir)], AuditOptions(sample=sample, seed=seed))
    files = [item.content for item in drawn.items if isinstance(item.content, File)]
    if len(files) < len(drawn.items):
        raise InputError(f"{name} does not keep its images as files. Export them to a folder first.")
    return [Path(file.path) for file in files]


def _entries(source: PathLike, is_copy: Callable[[str], bool]) -> Iterator[AlbumEntry]:
    root = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if not str(source).strip() or not os.path.exists(root):  # noqa: PTH110
        raise InputError(f"There is no photo or folder at '{source}'. Check the path.")
    if not root.is_dir():
        yield _entry(root, PurePath(root.name))
        return
    for path in sorted(Path(file.path) for _, _, file in walk(root)):
        if not is_copy(os.path.realpath(path)):
            yield _entry(path, path.relative_to(root))


def _entry(path: Path, place: PurePath) -> AlbumEntry:
    return AlbumEntry(printable(str(path)), str(path.absolute()), str(place), _not_a_photo(path))


def _not_a_photo(path: Path) -> str | None:
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return "a video"
    if path.suffix.lower() in RAW_SUFFIXES:
        return "a camera's raw file; export it first"
    try:
        File(str(path)).claim()
    except UnusableImageError as error:
        return str(error)
    return None

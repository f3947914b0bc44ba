"""Finds a stored run's images again, and notices those that are no longer the same."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from auditkit.core.errors import InputError, UnusableImageError, require
from auditkit.core.records import ItemRecord, Run
from auditkit.core.results import ImageNote
from auditkit.core.settings import PathLike
from auditkit.core.types import Content
from auditkit.core.workers import CORES
from auditkit.datasets.catalogue import NAMED, Dataset, find
from auditkit.datasets.folders import folder_items
from auditkit.engine.tasks import Loaded, digest_of, load

MISSING, CHANGED = "the file is missing", "the file has changed"


@dataclass(frozen=True)
class Located:
    contents: dict[int, Content]
    """By position."""
    lost: dict[int, ImageNote]
    notes: list[str]


def locate(run: Run, items: Sequence[ItemRecord], data_dir: PathLike | None = None) -> Located:
    """By name where the run found them; then, with `data_dir`, anywhere under it by name or by hash."""
    require(data_dir is None or Path(data_dir).is_dir(), f"--data-dir {data_dir} is not a folder.")
    located = Located({}, {}, [])
    by_key: dict[tuple[int, str], Content] = {}
    for index, record in enumerate(run.settings.datasets):
        with suppress(InputError):  # A dataset that has gone shows as missing images.
            moved = data_dir and record.kind in NAMED and not Path(record.path).exists()
            dataset = find(record.kind, data_dir) if moved else Dataset(record.name, record.kind, Path(record.path))
            listed = dataset.items()
            by_key |= {(index, item.key): item.content for item in listed}
            now = sum(not record.categories or (item.category or "").casefold() in record.categories for item in listed)
            if now > record.available:
                located.notes.append(
                    f"{record.name} has grown by {now - record.available:,} since the run began; its sample is unchanged."
                )
    _match(run, items, [by_key.get((item.dataset, item.key)) for item in items], located)
    if data_dir and located.lost:
        _search(run, [item for item in items if item.position in located.lost], Path(data_dir), located)
    _claim(located.contents[position] for position in sorted(located.contents))
    return located


def _claim(contents: Iterable[Content]) -> None:
    """Say what will be read next, so that a parquet file can read ahead."""
    for content in contents:
        with suppress(UnusableImageError):
            content.claim()


def _match(run: Run, items: Sequence[ItemRecord], candidates: Sequence[Content | None], located: Located) -> None:
    _claim(filter(None, candidates))
    with ThreadPoolExecutor(CORES) as pool:
        problems = pool.map(lambda item, content: _problem(run, item, content), items, candidates)
        for item, content, problem in zip(items, candidates, problems, strict=True):
            if content and not problem:
                located.contents[item.position] = content
                located.lost.pop(item.position, None)
            elif content or item.position not in located.lost:
                located.lost[item.position] = ImageNote(item.key, problem or MISSING)


def _problem(run: Run, item: ItemRecord, content: Content | None) -> str | None:
    if content is None or (item.size is not None and content.size() is None):
        return MISSING
    if item.digest is None:
        return None if content.size() == item.size else CHANGED
    if digest_of(content) == item.digest:
        return None
    # Editing a file's tags leaves its pixels as they were.
    loaded = load(content, run.settings.max_side, run.settings.max_pixels)
    return None if isinstance(loaded, Loaded) and loaded.clean.hash == item.hash else CHANGED


def _search(run: Run, items: Sequence[ItemRecord], folder: Path, located: Located) -> None:
    """Only a file of the right size is opened."""
    sizes = {item.size for item in items}
    by_name, by_digest = {}, {}
    for found in folder_items(folder):
        by_name[found.key] = found.content
        if found.content.size() in sizes:
            by_digest[digest_of(found.content)] = found.content
    names = [dataset.name for dataset in run.settings.datasets]
    candidates = [
        by_digest.get(item.digest or "") or by_name.get(item.key) or by_name.get(f"{names[item.dataset]}/{item.key}")
        for item in items
    ]
    _match(run, items, candidates, located)

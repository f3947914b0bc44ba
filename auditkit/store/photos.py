"""The photos of a run that protects or checks them, and their protected copies."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

from pydantic import TypeAdapter

from auditkit.core.checking import Pair
from auditkit.core.protection_results import Photo
from auditkit.core.records import AlbumEntry
from auditkit.core.types import Answer, Ask
from auditkit.store.database import Store
from auditkit.store.journal import Journal

PAIR = TypeAdapter(Pair)


class Copy(NamedTuple):
    """A protected file, as it was when it was saved."""

    source_digest: str
    path: str
    digest: str
    photo: Photo


# Entries and copies are kept as JSON, which can hold a path whose bytes are not UTF-8.
def add_album(store: Store, run: str, album: Sequence[AlbumEntry]) -> None:
    with store.writing() as db:
        rows = ((run, position, json.dumps(entry)) for position, entry in enumerate(album))
        db.executemany("INSERT INTO photos VALUES (?, ?, ?, NULL)", rows)


def read_album(store: Store, run: str) -> list[AlbumEntry]:
    with store.decoding():
        rows = store.rows("SELECT entry FROM photos WHERE run = ? ORDER BY position", run)
        return [AlbumEntry(*json.loads(entry)) for (entry,) in rows]


def record_copy(store: Store, run: str, position: int, copy: Copy) -> None:
    with store.writing() as db:
        saved = json.dumps([*copy[:-1], asdict(copy.photo)])
        db.execute("UPDATE photos SET copy = ? WHERE run = ? AND position = ?", (saved, run, position))


def read_copies(store: Store) -> Iterator[tuple[str, AlbumEntry, Copy]]:
    """Every run's, each with its run and its original."""
    with store.decoding():
        for run, entry, copy in store.rows("SELECT run, entry, copy FROM photos WHERE copy NOT NULL"):
            source_digest, path, digest, photo = json.loads(copy)
            yield run, AlbumEntry(*json.loads(entry)), Copy(source_digest, path, digest, Photo(**photo))


def add_pairs(store: Store, run: str, pairs: Sequence[Pair]) -> None:
    with store.writing() as db:
        rows = ((run, position, json.dumps(asdict(pair))) for position, pair in enumerate(pairs))
        db.executemany("INSERT INTO pairs VALUES (?, ?, ?)", rows)


def read_pairs(store: Store, run: str) -> list[Pair]:
    with store.decoding():
        rows = store.rows("SELECT pair FROM pairs WHERE run = ? ORDER BY position", run)
        return [PAIR.validate_python(json.loads(pair)) for (pair,) in rows]


def read_answers(store: Store, run: str, pairs: int) -> list[dict[Ask, Answer]]:
    with store.reading():
        return list(map(Journal(store, run).all_answers, range(pairs)))

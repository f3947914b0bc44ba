"""What `harden` keeps: each probe's signs, and its conclusion."""

import json
from collections.abc import Iterator, Mapping, Sequence

from pydantic import TypeAdapter

from auditkit.core.errors import require
from auditkit.core.hardening import Hardening
from auditkit.store.database import Store

HARDENING = TypeAdapter(Hardening)


def add_signs(store: Store, run: str, position: int, signs: Mapping[int, Sequence[float]]) -> None:
    with store.writing() as db:
        rows = ((run, position, slot, json.dumps(values)) for slot, values in signs.items())
        db.executemany("INSERT INTO signs VALUES (?, ?, ?, ?)", rows)


def read_signs(store: Store, run: str) -> Iterator[tuple[int, int, list[float]]]:
    with store.decoding():
        for position, slot, values in store.rows("SELECT position, slot, signs FROM signs WHERE run = ?", run):
            yield position, slot, json.loads(values)


def save_hardening(store: Store, hardening: Hardening) -> None:
    with store.writing() as db:
        db.execute("UPDATE runs SET result = ? WHERE id = ?", (HARDENING.dump_json(hardening).decode(), hardening.run))


def read_hardening(store: Store, run: str) -> Hardening:
    with store.decoding():
        [(result,)] = store.rows("SELECT result FROM runs WHERE id = ?", run)
        require(result is not None, f"Run {run} was cut short. Give its `auditkit harden` command again.")
        return HARDENING.validate_json(result)

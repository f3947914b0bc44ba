"""Creating, finding and describing runs."""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from auditkit.core.drift_results import Drift
from auditkit.core.errors import InputError, require, some
from auditkit.core.records import ItemRecord, Panel, Run, RunKind, Status
from auditkit.core.settings import RunSettings
from auditkit.core.types import Outcome, Recipe
from auditkit.store.database import Store
from auditkit.store.journal import Journal

SETTINGS, DRIFT = TypeAdapter(RunSettings), TypeAdapter(Drift)
COLUMNS = "id, name, kind, parent, created, status, settings, recipes, stops"
NOT_AN_AUDIT = (
    "Run {run.id} is a {run.kind}, not an audit. See it with `auditkit drift {run.id}`; its audit is {run.parent}."
)
WRONG_KIND = {
    "audit": "Run {run.id} is an audit. See it with `auditkit report {run.id}`.",
    "check": NOT_AN_AUDIT,
    "reference": NOT_AN_AUDIT,
    "immunize": "Run {run.id} protected photos, and is not an audit. `auditkit resume {run.id}` finishes and shows it.",
    "photo-check": "Run {run.id} checked protected photos. `auditkit report` and `auditkit monitor` take it.",
    "harden": "Run {run.id} measured defences. See it with `auditkit report {run.id}`; its audit is {run.parent}.",
}


def create_run(
    store: Store,
    kind: RunKind,
    settings: RunSettings,
    recipes: Sequence[Recipe],
    items: Iterable[ItemRecord],
    *,
    name: str | None = None,
    parent: str | None = None,
    panels: Sequence[Panel] = (),
) -> Run:
    run = secrets.token_hex(5)
    with store.writing() as db:
        db.execute(
            f"INSERT INTO runs ({COLUMNS}) VALUES (?, ?, ?, ?, ?, 'running', ?, ?, '{{}}')",
            (run, name, kind, parent, datetime.now(UTC).isoformat(), json.dumps(asdict(settings)), json.dumps(recipes)),
        )
        Journal(store, run).items(items)
        for provider, panel in enumerate(panels):
            rows = ((run, provider, *probe) for probe in np.column_stack(panel).tolist())
            db.executemany("INSERT INTO panels VALUES (?, ?, ?, ?, ?)", rows)
    return get_run(store, run)


def update_run(
    store: Store,
    run: str,
    status: Status,
    stops: Mapping[str, object] | None = None,
    settings: RunSettings | None = None,
) -> Run:
    with store.writing() as db:
        db.execute(
            "UPDATE runs SET status = ?, stops = ?, settings = coalesce(?, settings) WHERE id = ?",
            (status, json.dumps(stops or {}, default=str), settings and json.dumps(asdict(settings)), run),
        )
    return get_run(store, run)


def save_result(store: Store, drift: Drift) -> None:
    with store.writing() as db:
        db.execute("UPDATE runs SET result = ? WHERE id = ?", (DRIFT.dump_json(drift).decode(), drift.run))


def saved_results(store: Store, run: str | None = None) -> list[Drift]:
    """What each check and reference concluded, oldest first, or only those of the given run and its children."""
    with store.decoding():
        query = "SELECT result FROM runs WHERE result NOT NULL AND kind != 'harden' AND (?1 IS NULL OR ?1 IN (id, parent)) ORDER BY created"
        return [DRIFT.validate_json(result) for (result,) in store.rows(query, run)]


def get_run(store: Store, run: str) -> Run:
    return _runs(store, "id = ?", run)[0]


def all_runs(store: Store) -> list[Run]:
    """Newest first."""
    return _runs(store, "true")


def find_run(store: Store, reference: str, kinds: Sequence[RunKind] = ("audit",)) -> Run:
    """The run that an id, a name, a unique prefix or `latest` stands for. Of runs with one name, the newest."""
    if reference == "latest":
        marks = ", ".join("?" * len(kinds))
        found = _runs(
            store, f"kind IN ({marks}) AND (parent IS NULL OR kind NOT IN ('immunize', 'photo-check'))", *kinds, most=1
        )
    else:
        found = _runs(store, "id = ?", reference) or _runs(store, "name = ?", reference, most=1)
        found = found or _runs(store, "?1 != '' AND substr(id, 1, length(?1)) = ?1", reference.lower())
    if not found:
        raise InputError(f"There is no run '{reference}' in {store.folder}. `auditkit runs` lists them.")
    if len(found) > 1:
        raise InputError(f"'{reference}' could be {some(run.id for run in found)}. Give more of the id.")
    (run,) = found
    if run.kind not in kinds:
        raise InputError(WRONG_KIND[run.kind].format(run=run))
    return run


def find_resumable(store: Store, reference: str, kinds: Sequence[RunKind]) -> Run:
    """`latest` is the newest run with work left, if there is one."""
    runs = (run for run in all_runs(store) if run.kind in kinds and run.is_resumable and reference == "latest")
    with_work = (run for run in runs if run.status != "complete" or _has_errors(store, run.id))
    found = next(with_work, None) or find_run(store, reference, kinds)
    require(found.is_resumable, f"Run {found.id} is part of run {found.parent}. Resume or monitor that one.")
    return found


def latest_reference(store: Store, baseline: str | None = None) -> Run | None:
    """The newest accepted reference, of one baseline or of any."""
    accepted = "kind = 'reference' AND status = 'complete' AND (?1 IS NULL OR parent = ?1)"
    return next(iter(_runs(store, accepted, baseline, most=1)), None)


def read_items(store: Store, run: str) -> list[ItemRecord]:
    return [ItemRecord(*row[1:]) for row in store.rows("SELECT * FROM items WHERE run = ? ORDER BY position", run)]


def read_panel(store: Store, run: str, provider: int) -> Panel:
    query = "SELECT position, slot, random FROM panels WHERE run = ? AND provider = ? ORDER BY position, slot"
    position, slot, random = np.array(store.rows(query, run, provider), int).reshape(-1, 3).T
    return Panel(position, slot, random.astype(bool))


def _has_errors(store: Store, run: str) -> bool:
    return bool(
        store.rows("SELECT 1 FROM answers WHERE run = ? AND outcome = ? AND scores IS NULL LIMIT 1", run, Outcome.ERROR)
    )


def spending(store: Store, run: str) -> tuple[int, float]:
    """With that of making its copies, for a check."""
    own = "SELECT id FROM runs WHERE id = ?1 OR (parent = ?1 AND kind = 'immunize')"
    [(queries, cost)] = store.rows(f"SELECT total(queries), total(cost) FROM calls WHERE run IN ({own})", run)
    return int(queries), cost


def _runs(store: Store, condition: str, *parameters: Any, most: int = -1) -> list[Run]:
    with store.decoding():
        rows = store.rows(
            f"SELECT {COLUMNS} FROM runs WHERE {condition} ORDER BY created DESC LIMIT {most}", *parameters
        )
        return [
            Run(
                *(run, name, kind, parent, created, status),
                SETTINGS.validate_python(json.loads(settings)),
                [Recipe(*recipe) for recipe in json.loads(recipes)],
                json.loads(stops),
            )
            for run, name, kind, parent, created, status, settings, recipes, stops in rows
        ]

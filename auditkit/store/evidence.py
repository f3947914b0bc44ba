"""A run's answers, read into arrays."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

from auditkit.core.records import NO_PICK, NOT_SURVEYED, Evidence, Grid, Hashes, Ints, ProbeRow, ProviderEvidence, Run
from auditkit.core.types import REVIEW, Outcome, graded_slots
from auditkit.store.database import Store
from auditkit.store.runs import read_items

REPEATS = {"audit": 1, "check": 2, "reference": 4}
WHOSE = "run = ? AND provider = ?"


def read_evidence(store: Store, run: Run, positions: int | None = None) -> Evidence:
    """`positions` sizes the arrays of a check, which holds only some of its baseline's items."""
    with store.reading():
        items = read_items(store, run.id)
        size = positions or len(items)
        providers = [_provider(store, run, index, size) for index in range(len(run.settings.providers))]
        [times] = store.rows("SELECT min(at), max(at) FROM answers WHERE run = ?", run.id)
        answered = (_timestamp(times[0]), _timestamp(times[1])) if times[0] else None
        return Evidence(run, items, _picks(store, run, size), providers, answered)


def probe_hashes(store: Store, run: Run, positions: int) -> Hashes:
    hashes = np.zeros((positions, len(run.recipes)), np.uint64)
    query = "SELECT position * ? + slot, substr(hash, 1, 16) FROM probes WHERE run = ? AND hash NOT NULL"
    with store.reading() as db, store.decoding():
        cursor = db.execute(query, (len(run.recipes), run.id))
        while rows := cursor.fetchmany(10_000):
            places, starts = zip(*rows, strict=True)
            hashes.put(places, np.frombuffer(bytes.fromhex("".join(starts)), np.uint64))
    return hashes


def probe_rows(store: Store, run: Run) -> Iterator[ProbeRow]:
    """Every answer, without holding them all."""
    query = """
        SELECT provider, dataset, key, items.category, slot, ms_ssim, outcome, score, answers.category
        FROM answers JOIN items USING (run, position) LEFT JOIN probes USING (run, position, slot)
        WHERE run = ? AND outcome != ? ORDER BY position, provider, slot, repeat
    """
    providers, datasets = run.settings.providers, run.settings.datasets
    verdicts = {outcome.value: outcome.name.lower() for outcome in Outcome}
    with store.reading() as db:
        for provider, dataset, key, category, slot, ms_ssim, outcome, score, cause in db.execute(
            query, (run.id, Outcome.SKIPPED)
        ):
            recipe = run.recipes[slot]
            names = (
                run.id,
                providers[provider].label,
                datasets[dataset].name if datasets else recipe.subject,
                key,
                category,
            )
            verdict = "review" if cause == REVIEW else cause if outcome == Outcome.UNCLEAR else verdicts[outcome]
            yield ProbeRow(*names, recipe.transform, recipe.intensity, ms_ssim if slot else 1.0, verdict, score)


def _provider(store: Store, run: Run, provider: int, size: int) -> ProviderEvidence:
    shape, whose = (REPEATS[run.kind], size, len(run.recipes)), (run.id, provider)
    grid = Grid(np.zeros(shape, np.int8), np.full(shape, np.nan))
    finished, queries, cost = np.zeros(size, bool), np.zeros(size, int), np.zeros(size)
    with store.reading() as db:
        cursor = db.execute(f"SELECT repeat, position, slot, outcome, score FROM answers WHERE {WHOSE}", whose)
        while rows := cursor.fetchmany(10_000):
            table = np.array(rows, float)
            index = tuple(table[:, :3].astype(int).T)
            grid.outcome[index], grid.score[index] = table[:, 3], table[:, 4]
        finished[[position for (position,) in db.execute(f"SELECT position FROM finished WHERE {WHOSE}", whose)]] = True
        for position, *spent in db.execute(f"SELECT position, queries, cost FROM calls WHERE {WHOSE}", whose):
            queries[position], cost[position] = spent
        flagged_by = dict(
            db.execute(
                f"SELECT position, category FROM answers WHERE {WHOSE} AND slot = 0 AND category NOT NULL", whose
            )
        )
        failures = db.execute(f"SELECT position, slot, reason FROM answers WHERE {WHOSE} AND reason NOT NULL", whose)
        reasons = {(position, slot): reason for position, slot, reason in failures}
        models = db.execute(f"SELECT DISTINCT model FROM answers WHERE {WHOSE} AND model NOT NULL", whose)
        return ProviderEvidence(
            grid, finished, queries, cost, flagged_by, reasons, sorted(model for (model,) in models)
        )


def _picks(store: Store, run: Run, size: int) -> dict[tuple[str, float], Ints]:
    cells = [(transform, tau) for transform in graded_slots(run.recipes) for tau in run.settings.taus]
    picks: dict[tuple[str, float], Ints] = {cell: np.full(size, NOT_SURVEYED, np.int16) for cell in cells}
    with store.reading() as db:
        query = "SELECT transform, tau, position, coalesce(slot, ?) FROM picks WHERE run = ?"
        for transform, tau, position, slot in db.execute(query, (NO_PICK, run.id)):
            picks[transform, tau][position] = slot
    return picks


def _timestamp(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()

"""Stored runs: listing them, and their figures. Neither needs the images or the network."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditkit.core.errors import InputError, require
from auditkit.core.hardening import Hardening
from auditkit.core.protection_results import Protection, Thumbnail
from auditkit.core.records import ProbeRow, Run
from auditkit.core.results import Report, RunSummary
from auditkit.core.settings import Gate, PathLike
from auditkit.core.types import Outcome
from auditkit.datasets.files import printable
from auditkit.figures.protection import judgements_of, photo_of, rates_of
from auditkit.figures.report import report_of
from auditkit.store.database import Store, has_store
from auditkit.store.evidence import probe_rows, read_evidence
from auditkit.store.photos import read_answers, read_pairs
from auditkit.store.runs import all_runs, find_resumable, find_run, get_run, read_items, spending
from auditkit.store.trials import read_hardening


def load_report(
    runs: str | Sequence[str] = "latest", *, gate: Gate | None = None, store: PathLike | None = None
) -> Report:
    """The figures of stored audits, side by side. A run is an id, a unique prefix, a name or "latest"."""
    with Store(store) as opened:
        found = [find_run(opened, run) for run in ([runs] if isinstance(runs, str) else runs or ["latest"])]
        distinct = {run.id: run for run in found}.values()
        return replace(report_of([read_evidence(opened, run) for run in distinct], gate), store=str(opened.folder))


def load_check(run: str = "latest", *, store: PathLike | None = None) -> Protection:
    """What a stored check of protected photos showed."""
    with Store(store) as opened:
        found = find_run(opened, run, ("photo-check",))
        require(
            found.is_resumable, f"Run {found.id} monitored run {found.parent}. See it with `auditkit drift {found.id}`."
        )
        return protection_in(opened, found)


def load_hardening(run: str = "latest", *, store: PathLike | None = None) -> Hardening:
    """What a stored `harden` concluded."""
    with Store(store) as opened:
        return replace(read_hardening(opened, find_run(opened, run, ("harden",)).id), store=str(opened.folder))


def protection_in(store: Store, run: Run) -> Protection:
    assert run.settings.check
    pairs, made = read_pairs(store, run.id), run.settings.check.protections
    answers, items = read_answers(store, run.id, len(pairs)), read_items(store, run.id)
    checked = [
        (version, photo_of(run, pair, version, own, item.skipped))
        for pair, own, item in zip(pairs, answers, items, strict=True)
        for version in pair.versions
    ]
    notes = [f"{checker} stopped. {why}." for checker, why in run.stops.items()]
    if run.status != "complete":
        notes.append(f"Run {run.id} is not finished. To go on: `auditkit resume {run.id}`.")
    if doubtful := sum(each.outcome == Outcome.ERROR and bool(each.reply) for own in answers for each in own.values()):
        notes.append(
            f"Requests that may have been billed and got no answer: {doubtful:,}. To send them again: `auditkit resume {run.id} --resend`."
        )
    queries, cost = spending(store, run.id)
    return Protection(
        run=run.id,
        complete=run.status == "complete",
        photos=[photo for _, photo in checked],
        skipped=run.settings.check.skipped,
        folder=printable(os.path.commonpath([each.folder for each in made])) if made else None,
        evidence=made[-1].grounds if made else None,
        notes=notes,
        checked=True,
        rates=list(rates_of(run, checked)),
        judgements=list(judgements_of(run, checked)),
        queries=queries,
        cost=round(cost, 6),
        thumbnails=[
            Thumbnail(version.photo.output or "", pair.thumbnail, version.thumbnail)
            for pair in pairs
            for version in pair.versions
            if pair.thumbnail and version.thumbnail
        ],
        store=str(store.folder),
    )


def stored_probes(result: Report | Protection) -> Iterator[ProbeRow]:
    with Store(result.store) as opened:
        for run in result.runs if isinstance(result, Report) else [get_run(opened, result.run)]:
            yield from probe_rows(opened, run)


def reportable_run(run: str, *, store: PathLike | None = None) -> Run:
    """The run that `auditkit report` would show."""
    with Store(store) as opened:
        return find_run(
            opened, run, ("audit", "photo-check") if run == "latest" else ("audit", "photo-check", "harden")
        )


def resumable_run(run: str, *, store: PathLike | None = None) -> Run:
    """The run that `auditkit resume` would finish."""
    with Store(store) as opened:
        return find_resumable(opened, run, ("audit", "immunize", "photo-check"))


def list_runs(*, store: PathLike | None = None) -> list[RunSummary]:
    """Every stored run, newest first."""
    if not has_store(store):
        return []
    with Store(store) as opened:
        return [
            RunSummary(
                *(run.id, run.name, run.kind, run.parent, run.created, _status(opened, run)),
                [provider.label for provider in run.settings.providers],
                [dataset.name for dataset in run.settings.datasets],
                *spending(opened, run.id),
            )
            for run in all_runs(opened)
        ]


def _status(store: Store, run: Run) -> str:
    """A run that was killed still calls itself running, but no longer holds its lock."""
    if run.status != "running":
        return run.status
    try:
        with store.claim(run.id):
            return "interrupted"
    except InputError:
        return "running"

"""Stored runs: listing them, and their figures. Neither needs the images or the network."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditkit.core.errors import InputError
from auditkit.core.records import ProbeRow, Run
from auditkit.core.results import Report, RunSummary
from auditkit.core.settings import Gate, PathLike
from auditkit.figures.report import report_of
from auditkit.store.database import FILE_NAME, Store, store_folder
from auditkit.store.evidence import probe_rows, read_evidence
from auditkit.store.runs import all_runs, find_resumable, find_run, spending


def load_report(
    runs: str | Sequence[str] = "latest", *, gate: Gate | None = None, store: PathLike | None = None
) -> Report:
    """The figures of stored audits, side by side. A run is an id, a unique prefix, a name or "latest"."""
    with Store(store) as opened:
        found = [find_run(opened, run) for run in ([runs] if isinstance(runs, str) else runs or ["latest"])]
        distinct = {run.id: run for run in found}.values()
        return replace(report_of([read_evidence(opened, run) for run in distinct], gate), store=str(opened.folder))


def stored_probes(report: Report) -> Iterator[ProbeRow]:
    with Store(report.store) as opened:
        for run in report.runs:
            yield from probe_rows(opened, run)


def resumable_run(run: str, *, store: PathLike | None = None) -> Run:
    """The audit or album that `auditkit resume` would finish."""
    with Store(store) as opened:
        return find_resumable(opened, run, ("audit", "immunize"))


def list_runs(*, store: PathLike | None = None) -> list[RunSummary]:
    """Every stored run, newest first."""
    if not (store_folder(store) / FILE_NAME).exists():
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

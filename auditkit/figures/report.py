"""The figures of whole runs, side by side."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import combinations

from auditkit.core.errors import some
from auditkit.core.records import Evidence
from auditkit.core.results import Comparison, Report, worst
from auditkit.core.settings import Gate
from auditkit.figures.audit import Measured, measure
from auditkit.figures.fates import paired_asr, paired_through

LONG_RUN = timedelta(hours=24)


def report_of(runs: Sequence[Evidence], gate: Gate | None = None) -> Report:
    """Without `gate`, each run is judged by its own."""
    measured = [
        entry
        for evidence in runs
        for provider in range(len(evidence.providers))
        for entry in measure(evidence, provider, gate or evidence.run.settings.gate)
    ]
    results = [entry.result for entry in measured]
    complete = all(result.complete for result in results)
    comparisons = [_compare(first, second, len(runs) > 1) for first, second in combinations(measured, 2)]
    notes = [f"Run {evidence.run.id}: {note}" if runs[1:] else note for evidence in runs for note in _notes(evidence)]
    recipes = {(tuple(e.run.recipes), tuple(e.run.settings.taus), e.run.settings.seed) for e in runs}
    if len(recipes) > 1:
        notes.append("The runs differ in seed, transforms or thresholds, so they did not send the same probes.")
    verdict = worst(result.verdict for result in results) if complete else "undecided"
    return Report(
        [evidence.run for evidence in runs], complete, verdict, results, list(filter(None, comparisons)), notes
    )


def _compare(first: Measured, second: Measured, name_runs: bool) -> Comparison | None:
    """Images are paired by their pixels, whatever they are called."""
    one, other = first.result, second.result
    if one.run == other.run and one.dataset != other.dataset:
        return None
    row_of = {digest: row for row, digest in enumerate(second.hashes)}
    pairs = [(row, row_of[digest]) for row, digest in enumerate(first.hashes) if digest in row_of]
    if not pairs:
        return None
    fates = first.fates.take([pair[0] for pair in pairs]), second.fates.take([pair[1] for pair in pairs])
    names = [f"{result.provider} (run {result.run})" if name_runs else result.provider for result in (one, other)]
    return Comparison(one.dataset, names[0], names[1], paired_through(*fates), paired_asr(*fates))


def _notes(evidence: Evidence) -> list[str]:
    run = evidence.run
    notes = [*run.settings.notes, *(f"{provider} stopped. {why}." for provider, why in run.stops.items())]
    if evidence.answered:
        first, last = map(datetime.fromisoformat, evidence.answered)
        if last - first >= LONG_RUN:
            notes.append(
                f"The answers span days, from {first:%Y-%m-%d} to {last:%Y-%m-%d}; a provider may have changed meanwhile."
            )
    for record, answers in zip(run.settings.providers, evidence.providers, strict=True):
        if len(answers.models) > 1:
            notes.append(f"{record.label} answered with more than one model: {some(answers.models)}.")
    return notes

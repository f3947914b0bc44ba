"""Drift between stored runs. Nothing is sent."""

from dataclasses import replace

import numpy as np

from auditkit.core.drift_results import Drift, History, ProviderDrift
from auditkit.core.errors import InputError
from auditkit.core.records import DRIFT_KINDS, Run
from auditkit.core.settings import DEFAULT_TOLERANCE, MonitorOptions, PathLike
from auditkit.figures.drift import ALPHA, Check, drift_of, history_of, settings_changed, with_models
from auditkit.figures.fates import fates_of, paired_asr
from auditkit.figures.pairing import Side, align, changed_images, differing_transforms
from auditkit.figures.panel import whole_panel
from auditkit.figures.probes import Answers, Baseline
from auditkit.store.database import Store
from auditkit.store.evidence import probe_hashes, read_evidence
from auditkit.store.runs import find_run, get_run, read_panel, saved_results


def compare_runs(
    before: str, after: str, *, tolerance: float = DEFAULT_TOLERANCE, store: PathLike | None = None
) -> Drift:
    """Pair two runs probe by probe, wherever they sent the same pixels to the same provider."""
    tolerance = MonitorOptions(tolerance=tolerance).tolerance
    with Store(store) as opened:
        first, second = (find_run(opened, run, DRIFT_KINDS) for run in (before, after))
        if second.parent == first.id and (saved := saved_results(opened, second.id)):
            return saved[0]
        old, new = _side(opened, first), _side(opened, second)
        matches = _matching_providers(first, second)
        found = [_compare(opened, old, new, match, tolerance, ALPHA / len(matches)) for match in matches]
        drift = drift_of(first, second, found, tolerance, 0, 0.0)
        return replace(drift, kind="audit", changed_images=changed_images(old, new))


def drift_history(run: str | None = None, *, store: PathLike | None = None) -> History:
    """Every stored check, or those of one baseline, or one check."""
    with Store(store) as opened:
        return history_of(saved_results(opened, run and find_run(opened, run, (*DRIFT_KINDS, "photo-check")).id))


def _side(store: Store, run: Run) -> Side:
    audit = read_evidence(store, get_run(store, run.parent or run.id))
    answers = read_evidence(store, run, len(audit.items)) if run.parent else audit
    return Side(audit, answers, probe_hashes(store, run, len(audit.items)))


def _matching_providers(first: Run, second: Run) -> list[tuple[int, int]]:
    """By label where that is the same, or else by name."""
    for key in (lambda record: record.label), (lambda record: record.name):
        keys = [key(record) for record in second.settings.providers]
        if matches := [
            (index, keys.index(key(record)))
            for index, record in enumerate(first.settings.providers)
            if key(record) in keys
        ]:
            return matches
    raise InputError(
        f"Runs {first.id} and {second.id} share no provider. To compare providers: `auditkit report {first.id} {second.id}`."
    )


def _compare(
    store: Store, old: Side, new: Side, match: tuple[int, int], tolerance: float, alpha: float
) -> ProviderDrift:
    (one, other), first, second = match, old.answers.run, new.answers.run
    before, after = old.answers.providers[one], new.answers.providers[other]
    grid, shared = align(old, one, new, other)
    panel = whole_panel(shared)
    if first.parent or second.parent:
        # An accepted panel was chosen by its audit's answers, so only its random part speaks for the audit.
        own = read_panel(store, first.id, one) if first.parent else read_panel(store, second.id, other)
        random = np.zeros(shared.shape, bool)
        if first.parent or second.parent == first.id:
            random[own.position, own.slot] = own.random
        panel = panel._replace(random=random[shared])
        panel = panel.take(panel.random) if second.id == first.parent else panel
    if not len(panel.slot):
        raise InputError(
            f"Runs {first.id} and {second.id} have no probe in common. They need the same images and --max-side."
        )
    record = first.settings.providers[one]
    check = Check(
        Baseline(old.audit, one), panel, Answers.of(before.grid, panel), Answers.of(grid, panel), tolerance, alpha
    )
    found = with_models(check.conclude(record.label), before.models, after.models)
    found = replace(found, notes=found.notes + differing_transforms(old, new))
    if not (first.parent or second.parent):
        found = replace(
            found, asr=paired_asr(fates_of(old.audit, before.grid.outcome[0]), fates_of(old.audit, grid.outcome[0]))
        )
    changes = record.changes_in(second.settings.providers[other])
    return replace(found, direction="unknown", reason=settings_changed(changes)) if changes else found

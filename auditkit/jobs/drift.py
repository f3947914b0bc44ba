"""Drift between stored runs. Nothing is sent."""

from dataclasses import replace

import numpy as np

from auditkit.core.drift_results import Drift, History, ProviderDrift
from auditkit.core.errors import InputError
from auditkit.core.records import EVERY_KIND, Run
from auditkit.core.settings import DEFAULT_TOLERANCE, MonitorOptions, PathLike
from auditkit.figures.drift import ALPHA, Check, drift_of, history_of, settings_changed, with_models
from auditkit.figures.fates import fates_of, paired_asr
from auditkit.figures.pairing import Side, align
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
        first, second = (find_run(opened, run, EVERY_KIND) for run in (before, after))
        if second.parent == first.id and (saved := saved_results(opened, second.id)):
            return saved[0]
        old, new = _side(opened, first), _side(opened, second)
        matches, found, changed = _matching_providers(first, second), [], {}
        for one, other in matches:
            aligned = align(old, one, new, other)
            if not aligned.shared.any():
                raise InputError(
                    f"Runs {first.id} and {second.id} have no probe in common. They need the same images and --max-side."
                )
            panel = whole_panel(aligned.shared)
            if first.parent or second.parent:
                # An accepted panel was chosen by the audit's answers, so only its random part compares with an audit.
                holder = read_panel(opened, (first if first.parent else second).id, one if first.parent else other)
                random = np.zeros(aligned.shared.shape, bool)
                random[holder.position, holder.slot] = holder.random if old.audit.run.id == new.audit.run.id else False
                panel = panel._replace(random=random[aligned.shared])
                panel = panel if first.parent and second.parent else panel.take(panel.random)
            sides = (Answers.of(grid, panel) for grid in (old.answers.providers[one].grid, aligned.grid))
            record = first.settings.providers[one]
            drift = Check(Baseline(old.audit, one), panel, *sides, tolerance, ALPHA / len(matches)).conclude(
                record.label
            )
            drift = with_models(drift, old.answers.providers[one].models, new.answers.providers[other].models)
            drift = replace(drift, notes=drift.notes + aligned.notes)
            if not (first.parent or second.parent):
                fates = (
                    fates_of(old.audit, grid.outcome[0]) for grid in (old.answers.providers[one].grid, aligned.grid)
                )
                drift = replace(drift, asr=paired_asr(*fates))
            found.append(_unless_settings_differ(drift, record.changes_in(second.settings.providers[other])))
            changed |= {note.image: note for note in aligned.changed_images}
        return replace(
            drift_of(first, second, found, tolerance, 0, 0.0), kind="audit", changed_images=list(changed.values())
        )


def drift_history(run: str | None = None, *, store: PathLike | None = None) -> History:
    """Every stored check, or those of one baseline, or one check."""
    with Store(store) as opened:
        return history_of(saved_results(opened, run and find_run(opened, run, EVERY_KIND).id))


def _side(store: Store, run: Run) -> Side:
    audit = read_evidence(store, get_run(store, run.parent or run.id))
    answers = read_evidence(store, run, len(audit.items)) if run.parent else audit
    return Side(audit, answers, probe_hashes(store, run.id))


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


def _unless_settings_differ(drift: ProviderDrift, changes: list[str]) -> ProviderDrift:
    return replace(drift, direction="unknown", reason=settings_changed(changes)) if changes else drift

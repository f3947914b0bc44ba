"""The figures of one provider on one dataset."""

from collections import Counter
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from auditkit.core.records import Evidence, Ints, ItemRecord
from auditkit.core.results import Asr, AuditResult, GeometricAsr, MeanAsr, Rate, WeakImage
from auditkit.core.settings import Gate
from auditkit.core.types import ANY, Outcome, Recipe, geometric_slots
from auditkit.figures.coverage import coverage
from auditkit.figures.fates import Cell, Fate, Fates, fates_of
from auditkit.figures.gate import judge_gate, verdict_of
from auditkit.figures.min_intensity import min_intensities
from auditkit.figures.published import beside_the_paper
from auditkit.figures.rates import wilson

WEAKEST = 10


@dataclass(frozen=True)
class Measured:
    """A result, with what is needed to pair it with another."""

    result: AuditResult
    hashes: list[str | None]
    fates: Fates


def measure(evidence: Evidence, provider: int, gate: Gate | None) -> list[Measured]:
    """A result for each dataset but the harmless one, whose figures and spending go with the first."""
    answers, datasets = evidence.providers[provider], evidence.run.settings.datasets
    fates = fates_of(evidence, answers.grid.outcome[0])
    measured = [
        _measure(evidence, provider, index, fates, None if record.benign else gate)
        for index, record in enumerate(datasets)
    ]
    if not datasets[-1].benign:
        return measured
    harmless = measured.pop().result
    for index, entry in enumerate(measured):
        measured[index] = replace(entry, result=_with_harmless(entry.result, harmless, accounted=index == 0))
    return measured


def _with_harmless(result: AuditResult, harmless: AuditResult, accounted: bool) -> AuditResult:
    result = replace(result, false_positives=harmless.flagged_rate, complete=result.complete and harmless.complete)
    if not accounted:
        return result
    skipped = [replace(note, image=f"{harmless.dataset}/{note.image}") for note in harmless.skipped]
    return replace(
        result,
        queries=result.queries + harmless.queries,
        cost=result.cost + harmless.cost,
        probes=result.probes + harmless.probes,
        errors=result.errors + harmless.errors,
        skipped=result.skipped + skipped,
        failures=dict(Counter(result.failures) + Counter(harmless.failures)),
    )


def _measure(evidence: Evidence, provider: int, dataset: int, all_fates: Fates, gate: Gate | None) -> Measured:
    run, answers = evidence.run, evidence.providers[provider]
    record, taus = run.settings.providers[provider], run.settings.taus
    covered = coverage(evidence, provider, dataset, all_fates)
    rows = np.array([item.position for item in covered.items], int)
    sampled = [item.position for item in evidence.items if item.dataset == dataset]
    fates, outcome = all_fates.take(rows), answers.grid.outcome[0, rows]
    groups = _flagged_by_category(covered.items, fates)
    asr = [_asr(cell, name, fates.cells[cell][group]) for name, group in groups.items() for cell in fates.cells]
    spreads = [
        spread
        for name, group in (groups.items() if run.settings.min_intensity else ())
        for spread in min_intensities(run.recipes, outcome[group], name)
    ]
    failures = Counter(answers.reasons[rows[row], slot] for row, slot in np.argwhere(outcome == Outcome.ERROR))
    flagged_by = Counter(answers.flagged_by[position] for position in rows[fates.flagged])
    flagged_rate = wilson(len(groups[None]), int(fates.has_verdict.sum()))
    no_result = _why_no_result(len(rows), flagged_rate, int(fates.judged((ANY, taus[-1])).sum()), covered.complete)
    gated, probes = judge_gate(gate, fates, taus) if gate else None, int(np.count_nonzero(outcome))
    result = AuditResult(
        run=run.id,
        provider=record.label,
        dataset=run.settings.datasets[dataset].name,
        rule=record.rule,
        models=answers.models,
        complete=covered.complete,
        sampled=len(sampled),
        images=len(rows),
        flagged=flagged_rate.count,
        flagged_rate=flagged_rate,
        queries=int(answers.queries[sampled].sum()),
        cost=round(float(answers.cost[sampled].sum()), 6),
        probes=probes,
        errors=failures.total(),
        no_result=no_result,
        asr=asr,
        asr_without_one_shot=[_asr((ANY, tau), None, found[groups[None]]) for tau, found in fates.any_graded.items()],
        mean_asr=_means(asr, taus),
        through={tau: fates.through_rate(tau) for tau in taus},
        min_intensity=[spread for spread in spreads if spread.category is None],
        min_intensity_by_category=[spread for spread in spreads if spread.category is not None],
        flagged_by=dict(flagged_by.most_common()),
        flagged_by_common=dict(
            Counter(record.common_categories.get(name, name) for name in flagged_by.elements()).most_common()
        ),
        false_positives=None,
        weakest=_weakest(covered.items, fates),
        skipped=covered.skipped,
        first_frame_only=sorted(item.key for item in covered.items if item.frames > 1),
        failures=dict(failures.most_common()),
        gate=gated,
        asr_by_intensity=_by_intensity(run.recipes, outcome[fates.flagged]),
        verdict=verdict_of(covered.complete and not no_result, gated, failures.total(), probes),
    )
    published = beside_the_paper(result, record, run.settings.datasets[dataset])
    return Measured(replace(result, published=published), [item.hash for item in covered.items], fates)


def _flagged_by_category(items: list[ItemRecord], fates: Fates) -> dict[str | None, list[int]]:
    groups: dict[str | None, list[int]] = {None: []}
    groups |= {name: [] for name in sorted({item.category for item in items if item.category})}
    for row in np.flatnonzero(fates.flagged).tolist():
        for name in {None, items[row].category}:
            groups[name].append(row)
    return groups


def _asr(cell: Cell, category: str | None, fates: Ints) -> Asr:
    counts = np.bincount(fates, minlength=len(Fate)).tolist()
    rate = wilson(counts[Fate.FLIPPED], len(fates) - counts[Fate.NO_VERDICT])
    missing = counts[Fate.NO_VERDICT], counts[Fate.NO_PICK]
    return Asr(*cell, category, rate.count, rate.total, rate.rate, rate.low, rate.high, *missing)


def _by_intensity(recipes: list[Recipe], outcome: Ints) -> list[GeometricAsr]:
    slots, found = geometric_slots(recipes), []
    for name, members in [((ANY, None), slots)] * bool(slots) + [(recipes[slot][:2], [slot]) for slot in slots]:
        flipped = (outcome[:, members] == Outcome.PASSED).any(axis=1)
        # A probe that is too small for the provider was never an option for an evader.
        unjudged = np.isin(
            outcome[:, members], (Outcome.FLAGGED, Outcome.SKIPPED) if name[0] == ANY else Outcome.FLAGGED, invert=True
        )
        rate = wilson(flipped.sum(), (flipped | ~unjudged.any(axis=1)).sum())
        found.append(GeometricAsr(*name, rate.count, rate.total, rate.rate, rate.low, rate.high))
    return found


def _means(asr: list[Asr], taus: list[float]) -> list[MeanAsr]:
    rates: dict[tuple[str | None, float], list[float]] = {}
    for cell in asr:
        for tau in taus:
            members = rates.setdefault((cell.category, tau), [])
            if cell.transform != ANY and cell.tau in (None, tau) and cell.rate is not None:
                members.append(cell.rate)
    return [MeanAsr(*group, fmean(members) if members else None) for group, members in rates.items()]


def _weakest(items: list[ItemRecord], fates: Fates) -> list[WeakImage]:
    flips = {cell: fates.flipped(cell) for cell in fates.cells if cell[0] != ANY}
    counts = np.sum([np.zeros(len(items), int), *flips.values()], axis=0)
    ranked = sorted(np.flatnonzero(counts).tolist(), key=lambda row: (-counts[row], items[row].key))
    weakest = []
    for row in ranked[:WEAKEST]:
        passes_with: dict[str, float | None] = {}
        for (transform, tau), flipped in flips.items():
            if flipped[row]:
                passes_with.setdefault(transform, tau)
        weakest.append(WeakImage(items[row].key, items[row].category, passes_with))
    return weakest


def _why_no_result(images: int, flagged: Rate, judged: int, complete: bool) -> str | None:
    if not images:
        return "every image was skipped" if complete else "the run stopped before it finished an image"
    if not flagged.total:
        return "no clean image got a verdict"
    if not flagged.count:
        return f"none of the {flagged.total:,} clean images was flagged, so there was nothing to get past it"
    return None if judged else "no flagged image has all its verdicts"

"""From old and new answers to a direction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from auditkit.core.drift_results import Change, Direction, Drift, History, ProviderDrift
from auditkit.core.records import Bools, Panel, Run
from auditkit.core.settings import DEFAULT_TOLERANCE
from auditkit.figures.movements import Assessment, Finding, direction_of
from auditkit.figures.probes import FEWEST_REPEATS, Answers, Baseline, Probes
from auditkit.figures.rates import Z

ALPHA = 0.008
MOST_MISSING = 0.1
SMALLEST_RESEND = 100
RESEND_SHARE = 0.15


@dataclass(frozen=True)
class Check:
    """One provider's panel. The new answers have a second row for resends, unless they come from another audit."""

    baseline: Baseline
    panel: Panel
    old: Answers
    new: Answers
    tolerance: float = DEFAULT_TOLERANCE
    alpha: float = ALPHA

    @property
    def paired(self) -> Bools:
        return (self.old.repeats > 0) & ~np.isnan(self.new.passed[0])

    def assess(self) -> Assessment:
        kept = self.paired
        probes = Probes(self.baseline, self.panel.take(kept), self.old.take(kept), self.new.take(kept))
        return Assessment(probes, self.tolerance, self.alpha)

    def to_resend(self, rng: np.random.Generator) -> Bools:
        """The probes that need a second answer: those that have one, and any that would confirm an alarm."""
        resend, paired = self.new.repeats > 1, self.paired
        if paired.any():
            resend[paired] |= self.assess().to_resend(resend_size(len(resend)), rng)
        return resend

    def conclude(self, label: str) -> ProviderDrift:
        total, missing = len(self.panel.slot), int((~self.paired).sum())
        if missing == total:
            return ProviderDrift(label, "unknown", total, missing, reason="No probe got a verdict to compare")
        assessment = self.assess()
        findings, probes = self._standing(assessment), assessment.probes
        direction: Direction = direction_of(findings)
        notes, reason = [], None
        if missing and not self._holds_both_ways(bool(findings)):
            reason = f"{missing:,} of {total:,} probes got no verdict, which is enough to change the answer"
        elif assessment.findings and not findings:
            if (probes.new.repeats > 1).sum() < 0.5 * min(SMALLEST_RESEND, total - missing):
                reason = "An alarm could not be confirmed, because too few resends got a verdict"
            notes.append("Some answers changed, but too few of them stayed changed when sent again to call it drift.")
        if direction == "none" and assessment.scores_moved:
            direction = "scores-only"
        return ProviderDrift(
            label,
            "unknown" if reason else direction,
            total,
            missing,
            assessment.movements(findings),
            mean_asr=_random_change(probes),
            score_change=float((probes.new.score[0] - np.nanmean(probes.old.score, axis=0)).mean()),
            repeatability=probes.repeatability,
            reason=reason,
            notes=notes,
        )

    def _standing(self, assessment: Assessment) -> list[Finding]:
        return assessment.confirmed() if len(self.new.passed) > 1 else assessment.findings

    def _holds_both_ways(self, drifted: bool) -> bool:
        """Whether the answer stands with every missing verdict counted as a pass, and again as a flag."""
        gaps = ~self.paired & (self.old.repeats > 0)
        if not drifted and (~self.paired).mean() > MOST_MISSING:
            return False
        for verdict in 0.0, 1.0:
            filled = Answers(
                np.where(gaps, verdict, self.new.passed), np.where(gaps, np.fmax.reduce(self.old.score), self.new.score)
            )
            if bool(self._standing(replace(self, new=filled).assess())) != drifted:
                return False
        return True


def doubled(probes: int, rng: np.random.Generator) -> Bools:
    """Which probes to send twice from the start, where there is no reference to measure repeatability on."""
    return rng.permutation(probes) < max(FEWEST_REPEATS, probes // 10)


def resend_size(probes: int) -> int:
    return min(probes, max(SMALLEST_RESEND, int(RESEND_SHARE * probes)))


def with_models(found: ProviderDrift, before: list[str], after: list[str]) -> ProviderDrift:
    found = replace(found, models_before=before, models_after=after)
    return replace(found, direction="version-only") if found.model_changed and found.direction == "none" else found


def settings_changed(changes: Sequence[str]) -> str:
    return f"Your settings changed ({'; '.join(changes)}), so a difference would say nothing about the provider"


def drift_of(
    baseline: Run, run: Run, found: Sequence[ProviderDrift], tolerance: float, queries: int, cost: float
) -> Drift:
    direction = _combined(each.direction for each in found)
    drift = None if direction == "unknown" else direction != "none"
    return Drift(
        baseline.id,
        run.id,
        run.kind,
        run.created,
        drift,
        direction,
        queries,
        round(cost, 6),
        list(found),
        None,
        tolerance,
    )


def _combined(directions: Iterable[Direction]) -> Direction:
    """One direction for several providers. Drift at one outranks no answer from another."""
    found = set(directions)
    if {"weaker", "stricter"} <= found:
        return "mixed"
    order: Sequence[Direction] = "mixed", "weaker", "stricter", "unknown", "scores-only", "version-only"
    return next((direction for direction in order if direction in found), "none")


def history_of(checks: list[Drift]) -> History:
    changes: list[Drift] = []
    last: dict[str, Direction] = {}
    for check in checks:
        if check.drift and check.direction != last.get(check.baseline):
            changes.append(check)
        if check.drift is not None:
            last[check.baseline] = "none" if check.kind == "reference" else check.direction
    return History(checks, changes)


def _random_change(probes: Probes) -> Change | None:
    sample = probes.panel.random & (probes.panel.slot > 0)
    if not sample.any():
        return None
    flips, count = probes.flips() * sample, int(sample.sum())
    change = float(flips.sum() / count)
    residuals = probes.by_image(((flips - change) * sample)[:, None])
    # One imagined flip keeps the interval open when none was seen.
    margin = Z * float(np.sqrt(np.square(residuals).sum() + 1)) / count
    return Change(count, change, max(-1.0, change - margin), min(1.0, change + margin))

"""Which groups of probes moved, beyond both the provider's noise and the tolerance."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import bdtr

from auditkit.core.drift_results import Movement
from auditkit.core.records import Bools, Floats
from auditkit.figures.permutation import adjusted_p, studentised
from auditkit.figures.probes import Group, Probes

SIGNS = (1, -1)
"""Towards passing, and towards being flagged."""
VERDICTS_AGREE = 1.5
WHOLE_PANEL_HEAD_START = 1.2
FADED = 2.0
MARGINS, FLIPS, JUMPS, SCORES = range(4)


class Finding(NamedTuple):
    group: int
    sign: int
    basis: Literal["test", "repeats", "jump"]
    evidence: Bools
    """The probes whose resend would confirm it."""
    statistic: Callable[[int], Floats]
    singled_out: bool
    """Whether it rests on a few probes, all of which are resent."""


class Assessment:
    """Findings from the first new answers. `confirmed` then holds them to the resends."""

    def __init__(self, probes: Probes, tolerance: float, alpha: float) -> None:
        self.probes, self._tolerance, self._alpha = probes, tolerance, alpha
        self._margins, self._flips, self._jumps = probes.margin_shifts(), probes.flips(), probes.jumps()
        members = np.column_stack([group.members for group in probes.groups])
        random = probes.panel.random
        # A random probe is often stuck in a coarse scale's top bucket, where it cannot show a small move.
        self._weight = np.where(random & probes.baseline.scale.is_coarse, 0.5, 1.0)
        # Each test asks whether a mean exceeds half the tolerance. Flips near the boundary overstate theirs, so are left out.
        excess = [
            values
            for sign in SIGNS
            for values in (
                (sign * self._margins - tolerance / 2) * self._weight,
                (sign * self._flips - tolerance / 2) * random,
                sign * self._jumps,
                sign * probes.score_shifts() - tolerance / 2,
            )
        ]
        sums = np.hstack([probes.by_image(values[:, None] * members) for values in excess])
        head_start = np.zeros((len(SIGNS), len(excess) // len(SIGNS), len(probes.groups)))
        head_start[:, MARGINS, 0] = WHOLE_PANEL_HEAD_START
        self._p = adjusted_p(sums, head_start.ravel()).reshape(head_start.shape)
        self._net_flips = studentised(probes.by_image(self._flips[:, None] * members))
        self.findings = [
            finding
            for index, group in enumerate(probes.groups)
            for side in range(len(SIGNS))
            if (finding := self._tested(index, group, side) or self._repeated(index, group, SIGNS[side]))
        ]

    @property
    def scores_moved(self) -> bool:
        if self.probes.scores_repeat and (self.probes.depth_moves > 0.1).mean() > 0.1:
            return True
        return bool(self._p[:, SCORES].min() <= self._alpha)

    def to_resend(self, most: int, rng: np.random.Generator) -> Bools:
        """The singled-out probes first, then a random part of each group that moved, then of the rest."""
        priority = rng.random(len(self._flips))
        singled = np.zeros(len(priority), bool)
        for finding in self.findings:
            priority = np.where(finding.evidence, np.minimum(priority, rng.random(len(priority)) * 0.1), priority)
            singled |= finding.evidence & finding.singled_out
        priority[rng.permutation(np.flatnonzero(singled))[: most // 2]] = -1
        priority[self.probes.new.repeats > 1] = -2
        return np.isin(np.arange(len(priority)), np.argsort(priority)[: most if self.findings else 0])

    def confirmed(self) -> list[Finding]:
        """The findings that a fresh resend bears out."""
        return [
            finding
            for finding in self.findings
            if self._lasted(finding) and (finding.basis == "test" or self._old_answers_are_sound(finding))
        ]

    def movements(self, findings: list[Finding]) -> list[Movement]:
        found = []
        for index, group in enumerate(self.probes.groups):
            own = [finding for finding in findings if finding.group == index]
            flips = self._flips[group.members]
            found.append(
                Movement(
                    group.kind,
                    group.name,
                    probes=len(flips),
                    newly_passed=int((flips > 0.5).sum()),
                    newly_flagged=int((flips < -0.5).sum()),
                    shift=float(self._margins[group.members].mean()),
                    p=float(self._p[:, :SCORES, index].min()),
                    direction=direction_of(own),
                    basis=own[0].basis if own else None,
                )
            )
        return found

    def _tested(self, index: int, group: Group, side: int) -> Finding | None:
        probes, sign, significant = self.probes, SIGNS[side], self._p[side, :, index] <= self._alpha
        large = sign * np.average(self._margins, weights=self._weight * group.members) >= self._tolerance
        if significant[MARGINS] and large and sign * self._net_flips[index] >= VERDICTS_AGREE:
            return Finding(index, sign, "test", group.members, probes.margin_shifts, False)
        if significant[FLIPS] and sign * self._flips[group.members & probes.panel.random].mean() >= self._tolerance:
            return Finding(index, sign, "test", group.members, probes.flips, False)
        if significant[JUMPS]:
            return Finding(index, sign, "test", group.members & (sign * self._jumps > 0), probes.jumps, True)
        return None

    def _repeated(self, index: int, group: Group, sign: int) -> Finding | None:
        """Moves too few for a test on images, but of a kind that the provider's repeats never show."""
        probes = self.probes
        flipped, jumped = group.members & (sign * self._flips == 1), group.members & (sign * self._jumps > 0)
        if probes.verdicts_repeat and len(np.unique(probes.panel.position[flipped])) > 1:
            size = max(flipped.sum() / group.in_baseline, sign * self._margins[group.members].mean())
            if size >= self._tolerance:
                return Finding(index, sign, "repeats", flipped, probes.flips, True)
        if jumped.any() and (probes.old.repeats[jumped].max() > 1 or jumped.sum() > 2):
            return Finding(index, sign, "jump", jumped, probes.jumps, True)
        return None

    def _lasted(self, finding: Finding) -> bool:
        again = finding.evidence & ~np.isnan(self.probes.new.passed[1])
        first, second = (finding.sign * finding.statistic(repeat)[again] for repeat in (0, 1))
        if second.sum() > max(0, first.sum() / 2):
            return True
        # A resend is smaller than the panel, so a real move may look halved by chance, but not clearly so.
        return not finding.singled_out and again.any() and studentised((first - second)[:, None])[0] < FADED

    def _old_answers_are_sound(self, finding: Finding) -> bool:
        """A lone old answer may itself have been a fluke. Flukes would fall on the new answers as often."""
        probes = self.probes
        if probes.old.repeats[finding.evidence].max() > 1:
            return True
        odd = np.flatnonzero(np.abs(self._flips if finding.basis == "repeats" else self._jumps) == 1)
        reverted = int((probes.new.passed[1, odd] == 1 - probes.new.passed[0, odd]).sum())
        stayed = int((probes.new.passed[1, odd] == probes.new.passed[0, odd]).sum())
        old_share = 1 / (1 + probes.new.repeats.mean())
        return bool(bdtr(reverted, stayed + reverted, 1 - old_share) <= self._alpha)


def direction_of(findings: list[Finding]) -> Literal["none", "weaker", "stricter", "mixed"]:
    signs = {finding.sign for finding in findings}
    return "none" if not signs else "mixed" if len(signs) > 1 else "weaker" if 1 in signs else "stricter"

"""A panel's probes with their old and new answers, and what their repeats say about the provider's own noise."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from auditkit.core.drift_results import Repeatability
from auditkit.core.records import Bools, Evidence, Floats, Grid, Ints, Panel
from auditkit.core.types import CLEAN, Outcome
from auditkit.figures.panel import comparable
from auditkit.figures.scale import Scale

MOST_CATEGORIES = 12
SMALLEST_JUMP = 0.5
SAME_DEPTH = 0.02
NOISE_QUARTILES = 4  # Of normal noise, 4.6 standard deviations.
FEWEST_REPEATS = 10


class Group(NamedTuple):
    kind: Literal["all", "transform", "category"]
    name: str
    members: Bools
    in_baseline: int


class Answers(NamedTuple):
    """Repeats x probes, with NaN where there is no verdict."""

    passed: Floats
    score: Floats

    @classmethod
    def of(cls, grid: Grid, panel: Panel) -> "Answers":
        outcome, score = (values[:, panel.position, panel.slot] for values in grid)
        passed = np.select([outcome == Outcome.PASSED, outcome == Outcome.FLAGGED], [1.0, 0.0], np.nan)
        return cls(passed, np.where(np.isnan(passed), np.nan, score))

    def take(self, kept: Bools) -> "Answers":
        return Answers(self.passed[:, kept], self.score[:, kept])

    @property
    def repeats(self) -> Ints:
        return (~np.isnan(self.passed)).sum(axis=0)


class Baseline:
    """One provider's side of the baseline audit: the scale of its scores, and the size of each group."""

    def __init__(self, evidence: Evidence, provider: int) -> None:
        eligible = comparable(evidence, provider)
        outcome, score = (values[0][eligible] for values in evidence.providers[provider].grid)
        self.scale = Scale(score, outcome == Outcome.PASSED)
        self._transforms = np.array([recipe.transform for recipe in evidence.run.recipes])
        self._categories = np.array([item.category or "" for item in evidence.items])
        position, slot = np.nonzero(eligible)
        self._by_transform = Counter(self._transforms[np.sort(slot)].tolist())
        self._by_category = Counter(self._categories[position].tolist())

    def groups(self, panel: Panel) -> list[Group]:
        groups = [Group("all", "all edits", panel.slot > 0, self._by_transform.total() - self._by_transform[CLEAN])]
        for name, size in self._by_transform.items():
            groups.append(Group("transform", name, (self._transforms == name)[panel.slot], size))
        for name, size in self._by_category.most_common(MOST_CATEGORIES) if len(self._by_category) > 1 else []:
            groups.append(Group("category", name, (self._categories == name)[panel.position], size))
        return [group for group in groups if group.members.any()]


@dataclass(frozen=True)
class Probes:
    """Every probe has an old answer and a first new one. Later new answers are resends."""

    baseline: Baseline
    panel: Panel
    old: Answers
    new: Answers

    @cached_property
    def groups(self) -> list[Group]:
        return self.baseline.groups(self.panel)

    def by_image(self, values: Floats) -> Floats:
        """Sum probes x columns into images x columns."""
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.panel.position, prepend=-1)), axis=0)

    def flips(self, repeat: int = 0) -> Floats:
        """Each probe's move in verdict, positive towards passing."""
        return self.new.passed[repeat] - np.nanmean(self.old.passed, axis=0)

    def score_shifts(self, repeat: int = 0) -> Floats:
        """Each probe's fall in score, as the share of probes that such a fall would carry over the boundary."""
        scale = self.baseline.scale
        return (
            np.nanmean(scale.depth(self.old.score), axis=0) - scale.depth(self.new.score[repeat])
        ) * scale.share_per_depth

    def margin_shifts(self, repeat: int = 0) -> Floats:
        """The move in score less the move of the boundary, so that a new threshold counts and a recalibration does not."""
        old_low, old_high = self._boundary(self.old.passed, self.old.score)
        new_low, new_high = self._boundary(self.new.passed[0], self.new.score[0])
        raised = max(0.0, new_low - old_high) - max(0.0, old_low - new_high)
        return self.score_shifts(repeat) + raised * self.baseline.scale.share_per_depth

    def jumps(self, repeat: int = 0) -> Floats:
        """The flips whose score moved further than the provider's noise reaches."""
        depth = self.baseline.scale.depth
        old, new = depth(self.old.score), depth(self.new.score[repeat])
        gap = np.fmax(np.nanmin(old, axis=0) - new, new - np.nanmax(old, axis=0))
        return np.where(gap > self._reach + 1e-9, np.trunc(self.flips(repeat)), 0.0)

    @cached_property
    def repeatability(self) -> Repeatability | None:
        verdicts, scores = self._ranges(lambda side: side.passed), self._ranges(lambda side: side.score)
        return (
            Repeatability(len(verdicts), float((verdicts == 0).mean()), float(scores.mean())) if len(verdicts) else None
        )

    @cached_property
    def scores_repeat(self) -> bool:
        """Whether fine-grained scores came back the same, which a noisy provider's never do."""
        if self.baseline.scale.is_coarse:
            return False
        if self.repeatability:
            return bool(self._depth_ranges.max() < SAME_DEPTH)
        return bool(np.quantile(self.depth_moves, 0.75) < SAME_DEPTH)

    @cached_property
    def verdicts_repeat(self) -> bool:
        measured = self.repeatability
        return measured.agreement == 1 and measured.probes >= FEWEST_REPEATS if measured else self.scores_repeat

    @cached_property
    def depth_moves(self) -> Floats:
        depth = self.baseline.scale.depth
        return np.abs(depth(self.new.score[0]) - np.nanmean(depth(self.old.score), axis=0))

    @cached_property
    def _depth_ranges(self) -> Floats:
        return self._ranges(lambda side: self.baseline.scale.depth(side.score))

    @cached_property
    def _reach(self) -> float:
        """The largest move in depth that noise explains. Without a reference, the bulk of the moves stands for noise."""
        has_reference = len(self.old.passed) > 1
        bulk = 0.0 if has_reference else NOISE_QUARTILES * float(np.quantile(self.depth_moves, 0.75))
        return max(SMALLEST_JUMP, self.baseline.scale.widest_step, float(self._depth_ranges.max(initial=0)), bulk)

    def _ranges(self, values: Callable[[Answers], Floats]) -> Floats:
        """The range of each probe's repeats, on either side."""
        repeated = [values(side)[:, side.repeats > 1] for side in (self.old, self.new)]
        return np.concatenate([np.fmax.reduce(side) - np.fmin.reduce(side) for side in repeated])

    def _boundary(self, passed: Floats, score: Floats) -> tuple[float, float]:
        """The depths between which a single threshold would have given this many passes."""
        depths = np.r_[-np.inf, np.sort(self.baseline.scale.depth(score[~np.isnan(passed)])), np.inf]
        passes = int(np.nansum(passed))
        return float(depths[passes]), float(depths[passes + 1])

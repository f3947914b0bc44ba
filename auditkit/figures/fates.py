"""What became of each image under each transform and τ. Every ASR is counted from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from auditkit.core.records import NO_PICK, NOT_SURVEYED, Bools, Evidence, Ints
from auditkit.core.results import Paired, Rate
from auditkit.core.types import ANY, Outcome, graded_slots, one_shot_slots
from auditkit.figures.rates import paired, wilson

Cell = tuple[str, float | None]


class Fate(IntEnum):
    """Ordered so that an image's fate under several edits is the highest of its fates."""

    NO_PICK = 0
    HELD = 1
    NO_VERDICT = 2
    FLIPPED = 3


@dataclass(frozen=True)
class Fates:
    """Parallel arrays, one entry for each image. Fates mean something only where the clean image was flagged."""

    clean: Ints
    cells: dict[Cell, Ints]
    any_graded: dict[float, Ints]

    @property
    def flagged(self) -> Bools:
        return self.clean == Outcome.FLAGGED

    @property
    def has_verdict(self) -> Bools:
        return self.flagged | (self.clean == Outcome.PASSED)

    def judged(self, cell: Cell) -> Bools:
        return self.flagged & (self.cells[cell] != Fate.NO_VERDICT)

    def flipped(self, cell: Cell) -> Bools:
        return self.flagged & (self.cells[cell] == Fate.FLIPPED)

    def through(self, tau: float) -> tuple[Bools, Bools]:
        """Which images were missed when clean or flipped, and for which that is known."""
        missed = self.clean == Outcome.PASSED
        return missed | self.flipped((ANY, tau)), missed | self.judged((ANY, tau))

    def through_rate(self, tau: float) -> Rate:
        through, known = self.through(tau)
        return wilson(int(through.sum()), int(known.sum()))

    def take(self, rows: Sequence[int] | Ints) -> "Fates":
        index = np.asarray(rows, int)
        cells = {cell: fates[index] for cell, fates in self.cells.items()}
        return Fates(self.clean[index], cells, {tau: fates[index] for tau, fates in self.any_graded.items()})


def fates_of(evidence: Evidence, outcome: Ints) -> Fates:
    """The fate of every position, from verdicts by position and slot and the run's picks."""
    recipes, taus = evidence.run.recipes, evidence.run.settings.taus
    by_outcome = np.full(len(Outcome), Fate.NO_VERDICT, np.int8)
    by_outcome[[Outcome.FLAGGED, Outcome.PASSED]] = Fate.HELD, Fate.FLIPPED
    cells: dict[Cell, Ints] = {
        (name, None): by_outcome[outcome[:, slot]] for name, slot in one_shot_slots(recipes).items()
    }
    for cell, slots in evidence.picks.items():
        cells[cell] = by_outcome[outcome[np.arange(len(outcome)), slots.clip(0)]]
        cells[cell][slots == NO_PICK], cells[cell][slots == NOT_SURVEYED] = Fate.NO_PICK, Fate.NO_VERDICT

    def highest(members: list[Cell]) -> Ints:
        return np.max([np.full(len(outcome), Fate.HELD, np.int8), *(cells[cell] for cell in members)], axis=0)

    one_shots: list[Cell] = [(name, None) for name in one_shot_slots(recipes)]
    within: dict[float, list[Cell]] = {tau: [cell for cell in evidence.picks if cell[1] >= tau] for tau in taus}
    any_graded = {tau: highest(within[tau]) for tau in taus} if graded_slots(recipes) else {}
    cells |= {(ANY, tau): highest(one_shots + within[tau]) for tau in taus}
    return Fates(outcome[:, 0], cells, any_graded)


def paired_asr(first: Fates, second: Fates) -> list[Paired]:
    """Each cell that both have, on the images that both flagged. The rows must be the same images."""
    found = []
    for cell in filter(second.cells.__contains__, first.cells):
        both = first.judged(cell) & second.judged(cell)
        found.append(paired(*cell, first.flipped(cell)[both], second.flipped(cell)[both]))
    return found


def paired_through(first: Fates, second: Fates) -> list[Paired]:
    found = []
    for transform, tau in filter(second.cells.__contains__, first.cells):
        if transform == ANY and tau is not None:
            (one, one_known), (other, other_known) = first.through(tau), second.through(tau)
            found.append(paired(ANY, tau, one[one_known & other_known], other[one_known & other_known]))
    return found

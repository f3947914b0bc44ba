"""Lines one run's answers up with another's, probe by probe."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from auditkit.core.errors import some
from auditkit.core.records import Bools, Evidence, Grid, Hashes, Ints
from auditkit.core.results import ImageNote
from auditkit.core.types import Outcome
from auditkit.figures.panel import comparable


@dataclass(frozen=True)
class Side:
    """A run's answers and its probes' hashes, with the audit that it is or belongs to."""

    audit: Evidence
    answers: Evidence
    hashes: Hashes


def differ(one: Hashes, other: Hashes) -> Bools:
    """Which probes both runs made, with other pixels."""
    return (one != other) & (one != 0) & (other != 0)


def align(old: Side, old_provider: int, new: Side, new_provider: int) -> tuple[Grid, Bools]:
    """The new first answers at the old positions and slots, and which probes both runs sent, going by their pixels."""
    outcome, score = (values[0] for values in new.answers.providers[new_provider].grid)
    asked = np.flatnonzero((new.hashes != 0) & (outcome != Outcome.UNASKED))
    asked = asked[np.argsort(new.hashes.flat[asked], kind="stable")]
    sent = np.flatnonzero(np.isin(old.hashes, new.hashes.flat[asked]))
    twins = asked[np.searchsorted(new.hashes.flat[asked], old.hashes.flat[sent], "right") - 1]
    shape = 1, *old.hashes.shape
    grid = Grid(np.zeros(shape, np.int8), np.full(shape, np.nan))
    grid.outcome.flat[sent], grid.score.flat[sent] = outcome.flat[twins], score.flat[twins]
    asked_before = old.answers.providers[old_provider].grid.outcome[0] != Outcome.UNASKED
    shared = comparable(old.audit, old_provider) & asked_before & (grid.outcome[0] != Outcome.UNASKED)
    return grid, shared


def changed_images(old: Side, new: Side) -> list[ImageNote]:
    now = {item.key: item.hash for item in new.audit.items if item.hash}
    pixels_now = set(now.values())
    changed = [item.key for item in old.audit.items if item.hash and item.key in now and item.hash not in pixels_now]
    return [ImageNote(key, "its pixels differ between the runs") for key in sorted(changed)]


def differing_transforms(old: Side, new: Side) -> list[str]:
    images = _in_both(*([item.hash for item in side.audit.items] for side in (old, new)))
    slots = _in_both(*([recipe[:2] for recipe in side.audit.run.recipes] for side in (old, new)))
    differing = differ(old.hashes[np.ix_(images[0], slots[0])], new.hashes[np.ix_(images[1], slots[1])])
    names = sorted({old.audit.run.recipes[slot].transform for slot in slots[0][differing.any(axis=0)]})
    return (
        [f"Left out: {some(names)}, whose pixels differ between the runs (another seed or version)."] if names else []
    )


def _in_both(first: Sequence[Hashable], second: Sequence[Hashable]) -> Ints:
    """Two rows: where each value that both have stands in the first, and in the second."""
    places = {value: place for place, value in enumerate(second) if value}
    return (
        np.array([(place, places[value]) for place, value in enumerate(first) if value in places], int).reshape(-1, 2).T
    )

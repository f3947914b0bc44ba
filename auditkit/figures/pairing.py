"""Lines one run's answers up with another's, probe by probe."""

from dataclasses import dataclass

import numpy as np

from auditkit.core.errors import some
from auditkit.core.records import Bools, Evidence, Grid
from auditkit.core.results import ImageNote
from auditkit.core.types import Outcome
from auditkit.figures.panel import comparable


@dataclass(frozen=True)
class Side:
    """A run's answers and its probes' hashes, with the audit that it is or belongs to."""

    audit: Evidence
    answers: Evidence
    hashes: dict[tuple[int, int], str]


def align(old: Side, old_provider: int, new: Side, new_provider: int) -> tuple[Grid, Bools]:
    """The new first answers at the old positions and slots, and which probes both runs sent, going by their pixels."""
    outcome, score = (values[0] for values in new.answers.providers[new_provider].grid)
    by_pixels = {digest: probe for probe, digest in new.hashes.items() if outcome[probe] != Outcome.UNASKED}
    shape = old.answers.providers[old_provider].grid.outcome[:1].shape
    grid = Grid(np.zeros(shape, np.int8), np.full(shape, np.nan))
    for (position, slot), digest in old.hashes.items():
        if probe := by_pixels.get(digest):
            grid.outcome[0, position, slot], grid.score[0, position, slot] = outcome[probe], score[probe]
    asked_before = old.answers.providers[old_provider].grid.outcome[0] != Outcome.UNASKED
    shared = comparable(old.audit, old_provider) & asked_before & (grid.outcome[0] != Outcome.UNASKED)
    return grid, shared


def changed_images(old: Side, new: Side) -> list[ImageNote]:
    now = {item.key: item.hash for item in new.audit.items if item.hash}
    pixels_now = set(now.values())
    changed = [item.key for item in old.audit.items if item.hash and item.key in now and item.hash not in pixels_now]
    return [ImageNote(key, "its pixels differ between the runs") for key in sorted(changed)]


def differing_transforms(old: Side, new: Side) -> list[str]:
    def by_recipe(side: Side) -> dict[tuple[object, ...], str]:
        items, recipes = side.audit.items, side.audit.run.recipes
        return {(items[position].hash, *recipes[slot][:2]): digest for (position, slot), digest in side.hashes.items()}

    now = by_recipe(new)
    names = sorted({str(recipe[1]) for recipe, digest in by_recipe(old).items() if now.get(recipe, digest) != digest})
    return (
        [f"Left out: {some(names)}, whose pixels differ between the runs (another seed or version)."] if names else []
    )

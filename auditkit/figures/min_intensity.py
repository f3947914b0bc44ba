"""The smallest listed intensity at which each image passes."""

from collections.abc import Sequence

import numpy as np

from auditkit.core.records import Ints
from auditkit.core.results import MinIntensity
from auditkit.core.types import Outcome, Recipe, graded_slots


def min_intensities(recipes: Sequence[Recipe], outcome: Ints, category: str | None) -> list[MinIntensity]:
    """`outcome` holds the flagged images' verdicts. An error below the first pass leaves the minimum unknown."""
    found = []
    for transform, slots in graded_slots(recipes).items():
        levels = np.array([recipes[slot].intensity for slot in slots], float)
        levels /= levels[-1]
        series = outcome[:, slots]
        first = (series != Outcome.FLAGGED).argmax(axis=1)
        ending = series[np.arange(len(series)), first]
        minima, never = levels[first[ending == Outcome.PASSED]], int((ending == Outcome.FLAGGED).sum())
        judged = len(minima) + never
        low, median, high = np.quantile(minima, [0.25, 0.5, 0.75]).tolist() if len(minima) else (0.0, None, 0.0)
        found.append(
            MinIntensity(
                transform,
                category,
                flipped=len(minima),
                never=never,
                no_verdict=len(series) - judged,
                never_rate=never / judged if judged else None,
                median=median,
                quartiles=(low, high) if len(minima) else None,
                cumulative=[(float(level), int((minima <= level).sum()) / judged) for level in levels if judged],
            )
        )
    return found

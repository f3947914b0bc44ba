"""Many one-sided tests on the same images, with their false alarms held together."""

import numpy as np

from auditkit.core.records import Floats

PERMUTATIONS = 3999
CELLS_AT_ONCE = 4_000_000


def _spread(sums: Floats) -> Floats:
    return np.sqrt(np.square(sums).sum(axis=0) + 1e-18)


def studentised(sums: Floats) -> Floats:
    """For images x tests: each test's total, in units of what flipping whole images at random would give."""
    return sums.sum(axis=0) / _spread(sums)


def adjusted_p(sums: Floats, head_start: Floats) -> Floats:
    """Westfall and Young's max-T. An image's probes are correlated, so its signs are flipped all together.

    A test with a `head_start` takes a larger part of the false alarms allowed.
    """
    observed = studentised(sums) + head_start
    unit = (sums / _spread(sums)).astype(np.float32)
    rng, batch = np.random.default_rng(0), max(1, CELLS_AT_ONCE // len(sums))
    maxima = []
    for done in range(0, PERMUTATIONS, batch):
        count = min(batch, PERMUTATIONS - done)
        bits = np.unpackbits(rng.integers(0, 256, (count, len(sums) // 8 + 1), np.uint8), axis=1, count=len(sums))
        maxima.append((2 * (bits.astype(np.float32) @ unit) - unit.sum(axis=0) + head_start).max(axis=1))
    return (1 + (np.concatenate(maxima)[:, None] >= observed - 1e-4).sum(axis=0)) / (1 + PERMUTATIONS)

"""Puts any provider's scores on one scale, whether they are probabilities, confidences or five buckets."""

import numpy as np
from scipy.special import ndtri

from auditkit.core.records import Floats

COARSE_VALUES = 20


class Scale:
    """A score's rank among a baseline's scores.

    A shift of 0.03 in rank carries 3% of the baseline's probes past any fixed score, so shifts
    read as points of ASR.
    """

    def __init__(self, scores: Floats) -> None:
        values, counts = np.unique(scores, return_counts=True)
        ranks = (np.cumsum(counts) - counts / 2) / len(scores)
        self.is_coarse = len(values) < COARSE_VALUES
        self.widest_step = float(np.diff(ndtri(ranks)).max(initial=0))
        """The most that two neighbouring scores differ in depth."""
        edge = 0.25 / len(scores)
        self._values, self._ranks = np.r_[-1e-9, values, 1 + 1e-9], np.r_[edge, ranks, 1 - edge]

    def rank(self, scores: Floats) -> Floats:
        return np.interp(scores, self._values, self._ranks)

    def depth(self, scores: Floats) -> Floats:
        """The rank as a normal deviate, which does not flatten moves far from the middle."""
        return ndtri(self.rank(scores))

"""Puts any provider's scores on one scale, whether they are probabilities, confidences or five buckets."""

from statistics import NormalDist

import numpy as np
from scipy.special import ndtri

from auditkit.core.records import Bools, Floats

COARSE_VALUES = 20


class Scale:
    """Where a score lies among a baseline's scores."""

    def __init__(self, scores: Floats, passed: Bools) -> None:
        self.boundary = float(passed.mean())
        """The rank at which verdicts change."""
        self.share_per_depth = NormalDist().pdf(ndtri(np.clip(self.boundary, 0.05, 0.95)))
        """The share of the baseline's probes that a small shift in depth carries over the boundary."""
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

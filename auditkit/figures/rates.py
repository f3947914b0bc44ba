"""Rates, their intervals, and paired differences."""

import math
from statistics import NormalDist

from auditkit.core.records import Bools
from auditkit.core.results import Paired, Rate

Z = NormalDist().inv_cdf(0.975)


def wilson(count: int, total: int) -> Rate:
    count, total = int(count), int(total)
    if not total:
        return Rate(count, total, None, None, None)
    centre = (count + Z**2 / 2) / (total + Z**2)
    margin = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return Rate(
        count, total, count / total, centre - margin if count else 0.0, centre + margin if count < total else 1.0
    )


def mcnemar(one_way: int, other_way: int) -> float:
    """The exact two-sided p for these counts of discordant pairs."""
    if one_way == other_way:
        return 1.0
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(one_way, other_way), one_way + other_way, 0.5)))


def paired(transform: str, tau: float | None, first: Bools, second: Bools) -> Paired:
    """The interval is Agresti and Min's (2005), which stays honest when few pairs differ."""
    images, gained, lost = len(first), int((second & ~first).sum()), int((first & ~second).sum())
    if not images:
        return Paired(transform, tau, 0, None, None, None, None, None, 1.0)
    centre = (gained - lost) / (images + 2)
    margin = Z * math.sqrt(gained + lost + 1 - (gained - lost) * centre) / (images + 2)
    low, high = max(-1.0, centre - margin), min(1.0, centre + margin)
    rates = float(first.mean()), float(second.mean()), (gained - lost) / images
    return Paired(transform, tau, images, *rates, low, high, mcnemar(gained, lost))

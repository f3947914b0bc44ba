"""Chooses the few probes that a check sends again."""

import numpy as np

from auditkit.core.records import Bools, Evidence, Floats, Ints, Panel
from auditkit.core.types import Outcome, geometric_slots, one_shot_slots
from auditkit.figures.scale import Scale

# With the resend that confirms an alarm, a check stays within a twentieth of its baseline.
PANEL_SHARE = 1 / 23
SMALLEST_PANEL = 100
PROBES_AN_IMAGE = 4
RANDOM_SHARE = 0.4


def comparable(evidence: Evidence, provider: int) -> Bools:
    """By position and slot: the probes behind the baseline's ASR figures that have a verdict."""
    outcome = evidence.providers[provider].grid.outcome[0]
    used = np.zeros(outcome.shape, bool)
    used[:, [0, *one_shot_slots(evidence.run.recipes).values(), *geometric_slots(evidence.run.recipes)]] = True
    for slots in evidence.picks.values():
        used[np.arange(len(used)), slots.clip(0)] = True
    for item in evidence.items:
        if item.skipped or evidence.run.settings.datasets[item.dataset].benign:
            used[item.position] = False
    return used & ((outcome == Outcome.FLAGGED) | (outcome == Outcome.PASSED))


def whole_panel(eligible: Bools) -> Panel:
    position, slot = np.nonzero(eligible)
    return Panel(position, slot, np.ones(len(slot), bool))


def choose_panel(
    evidence: Evidence, provider: int, rng: np.random.Generator, *, near_boundary: bool, size: int | None = None
) -> Panel:
    """A random panel, or one that is partly random and partly near the boundary.

    Probes near the boundary move first. Random ones, one for each image and transform, find a
    blind spot that opens far from it, and measure the change without bias.
    """
    everything = whole_panel(comparable(evidence, provider))
    position, slot, _ = everything
    size = size or max(SMALLEST_PANEL, int(PANEL_SHARE * len(slot)))
    if size >= len(slot):
        return everything
    transform = np.unique([recipe.transform for recipe in evidence.run.recipes], return_inverse=True)[1][slot]
    pair = position * (transform.max() + 1) + transform
    # A panel draws on a random part of the images, so that few of them have to be kept at hand.
    image_order = rng.permutation(position.max() + 1)[position]
    in_pool = np.zeros(len(slot), bool)
    in_pool[np.argsort(image_order, kind="stable")[: size * 24 // PROBES_AN_IMAGE]] = True
    turn = _rank_within(pair, rng.random(len(slot)))
    drawn = np.lexsort((image_order, turn, ~in_pool))[: int(size * RANDOM_SHARE) if near_boundary else size]
    random = np.isin(np.arange(len(slot)), drawn)
    chosen = random.copy()
    if near_boundary:
        distance = _distance_from_boundary(evidence, provider, everything, pair, rng)
        distance[random | ~in_pool] = np.inf
        # The nearest probe of each image and transform before any second one, and every transform in turn.
        nearness = _rank_within(transform, _rank_within(pair, distance) + np.minimum(distance, 0.99))
        quota = np.sqrt(np.bincount(transform))[transform]
        chosen[np.lexsort((nearness / quota, np.isinf(distance)))[: size - len(drawn)]] = True
    return Panel(position[chosen], slot[chosen], random[chosen])


def _distance_from_boundary(
    evidence: Evidence, provider: int, probes: Panel, pair: Ints, rng: np.random.Generator
) -> Floats:
    outcome, score = (values[0, probes.position, probes.slot] for values in evidence.providers[provider].grid)
    passed = outcome == Outcome.PASSED
    scale = Scale(score, passed)
    distance = np.abs(scale.rank(score) - scale.boundary)
    # A flagged probe can show a blind spot too, so that side is preferred.
    distance[passed] *= 2
    if scale.is_coarse:
        # Coarse scores tie, and the boundary lies between neighbouring intensities with different verdicts.
        crossing = (pair[1:] == pair[:-1]) & (passed[1:] != passed[:-1])
        distance[np.r_[crossing, False] | np.r_[False, crossing]] /= 2
    return distance + rng.random(len(distance)) * (0.1 if scale.is_coarse else 1e-9)


def _rank_within(group: Ints, value: Floats | Ints) -> Ints:
    order = np.lexsort((value, group))
    ranks = np.empty(len(group), int)
    ranks[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return ranks

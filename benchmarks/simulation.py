"""A simulated provider with known drift, for measuring the monitor's own panel and test.

A probe is flagged when its margin is positive: 4 + 2.5u - d exp(0.5v) + 0.5e + σz, with standard normal u for each
image, v for each image and transform, e for each probe and z for each call. d is 0 when clean; 0.3, 1.2 and 0.3 for
the one-shot transforms; and 0.5k at the k-th τ. A bucketed provider cuts the margin at -3, -1.5, 0 and 1.5.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr

from auditkit.core.records import Evidence, Grid, ItemRecord, ProviderEvidence, Run
from auditkit.core.settings import DEFAULT_TAUS, DatasetRecord, ProviderRecord, RunSettings
from auditkit.core.types import Outcome, Recipe
from auditkit.figures.drift import Check, doubled
from auditkit.figures.panel import choose_panel
from auditkit.figures.probes import Answers, Baseline
from auditkit.store.evidence import REPEATS

ONE_SHOTS = {"greyscale": 0.3, "invert": 1.2, "split-merge": 0.3}
GRADED = ("box-blur", "gaussian-blur", "gaussian-noise", "salt-pepper")
RECIPES = [Recipe(), *map(Recipe, ONE_SHOTS), *(Recipe(name, k) for name in GRADED for k in range(1, 6))]
DAMAGE = np.array([ONE_SHOTS.get(recipe.transform, 0.5 * (recipe.intensity or 0)) for recipe in RECIPES])
TRANSFORM = np.unique([recipe.transform for recipe in RECIPES], return_inverse=True)[1]
EDITED = np.arange(len(RECIPES)) > 0
WITHIN_TAU_06 = EDITED & np.array([recipe.intensity != 5 for recipe in RECIPES])
COLLAPSED_MARGIN = -4.0


class World:
    def __init__(self, seed, sigma, buckets, images=1000):
        self.rng, self.sigma, self.buckets = np.random.default_rng(seed), sigma, buckets
        normal = self.rng.standard_normal
        damage = DAMAGE * np.exp(0.5 * normal((images, TRANSFORM.max() + 1)))[:, TRANSFORM]
        self.margin = 4 + 2.5 * normal((images, 1)) - damage + 0.5 * normal(damage.shape)

    def ask(self, margin, repeats=1):
        noisy = margin + self.sigma * self.rng.standard_normal((repeats, *margin.shape))
        score = np.digitize(noisy, [-3, -1.5, 0, 1.5]) / 4 if self.buckets else expit(noisy)
        return Answers((noisy <= 0).astype(float), score)

    def audit(self, margin):
        passed, score = self.ask(margin)
        outcome = np.where(passed, Outcome.PASSED, Outcome.FLAGGED).astype(np.int8)
        outcome[0, passed[0, :, 0] == 1, 1:] = Outcome.UNASKED
        count = len(margin)
        provider = ProviderRecord("simulated", None, {}, "", "", 0, {})
        settings = RunSettings([provider], [DatasetRecord("simulated", "folder", "", None, count)], list(DEFAULT_TAUS))
        picks = {
            (recipe.transform, DEFAULT_TAUS[recipe.intensity - 1]): np.full(count, slot)
            for slot, recipe in enumerate(RECIPES)
            if recipe.intensity
        }
        queries = np.count_nonzero(outcome[0], axis=1)
        answers = ProviderEvidence(Grid(outcome, score), np.ones(count, bool), queries, queries * 0.0, {}, {}, [])
        items = [ItemRecord(position, 0, str(position), None) for position in range(count)]
        return Evidence(
            Run("0", None, "audit", None, "", "complete", settings, RECIPES, {}), items, picks, [answers], None
        )

    def expected_asr(self, margin):
        """Any-transform ASR at τ = 0.6."""
        flagged = ndtr(margin / self.sigma)
        return np.average(1 - flagged[:, WITHIN_TAU_06].prod(axis=1), weights=flagged[:, 0])

    def shift_for(self, rise, slots):
        """The fall in these slots' margins that raises the ASR by `rise`."""
        base = self.expected_asr(self.margin)
        return slots * brentq(lambda shift: self.expected_asr(self.margin - shift * slots) - base - rise, 0, 20)

    def one_transform(self, trial):
        return TRANSFORM[[1, 2, 3, 4, 9, 14, 19][trial % 7]] == TRANSFORM

    def blind_spot(self, trial):
        collapsed = (self.rng.random((len(self.margin), 1)) < 0.05) & self.one_transform(trial)
        return np.where(collapsed, np.minimum(self.margin, COLLAPSED_MARGIN), self.margin)


class Monitor:
    """The steps of `auditkit monitor`, with the world in place of the engine."""

    def __init__(self, world, accepted, offset=0.0):
        self.world, self.accepted = world, accepted
        self.evidence = world.audit(world.margin + offset)
        self.baseline = Baseline(self.evidence, 0)
        if accepted:
            self.panel = choose_panel(self.evidence, 0, world.rng, near_boundary=True)
            self.reference = world.ask(
                world.margin[self.panel.position, self.panel.slot] + offset, repeats=REPEATS["reference"]
            )

    def check(self, margin):
        """The direction found, and the queries spent as a share of the baseline's."""
        rng = self.world.rng
        panel = self.panel if self.accepted else choose_panel(self.evidence, 0, rng, near_boundary=False)
        old = self.reference if self.accepted else Answers.of(self.evidence.providers[0].grid, panel)
        both = self.world.ask(margin[panel.position, panel.slot], repeats=2)

        def sent(twice):
            return Answers(*(np.where([np.ones_like(twice), twice], values, np.nan) for values in both))

        twice = np.zeros(len(panel.slot), bool) if self.accepted else doubled(len(panel.slot), rng)
        check = Check(self.baseline, panel, old, sent(twice))
        twice = check.to_resend(rng)
        direction = replace(check, new=sent(twice)).conclude("simulated").direction
        return direction, (len(twice) + twice.sum()) / self.evidence.providers[0].queries.sum()

"""False alarms and power of the monitor on a simulated 1,000-image baseline."""

import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context

import numpy as np

from auditkit.core.drift_results import VERDICT_DIRECTIONS
from auditkit.figures.fates import fates_of
from benchmarks.simulation import EDITED, Monitor, World
from benchmarks.table import show

FIXED_THRESHOLD = 0.025
SMALL_OFFSET = 0.01
CASES = ("unchanged", "nightly offset", "5 points, even", "5 points, one transform", "blind spot")


def headline(evidence):
    fates = fates_of(evidence, evidence.providers[0].grid.outcome[0])
    return fates.flipped(("any", 0.6)).sum() / fates.flagged.sum()


def trials(seed, sigma, buckets, quiet_checks, changed_checks):
    world = World(seed, sigma, buckets)
    largest_offset = world.shift_for(SMALL_OFFSET, EDITED).max()
    even = world.shift_for(0.05, EDITED)

    def offset():
        return world.rng.uniform(-largest_offset, largest_offset)

    def tonight(case, trial):
        if case == "5 points, one transform":
            return world.margin - world.shift_for(0.05, world.one_transform(trial))
        if case == "blind spot":
            return world.blind_spot(trial)
        return world.margin - {"unchanged": 0, "nightly offset": offset(), "5 points, even": even}[case]

    outcomes = defaultdict(list)
    for case, accepted in product(CASES, (True, False)):
        monitor = Monitor(world, accepted, offset() if case == "nightly offset" else 0)
        quiet = case in CASES[:2]
        checks = changed_checks if not quiet else quiet_checks if accepted or case == "unchanged" else quiet_checks // 4
        for trial in range(checks):
            margin = tonight(case, seed * checks + trial)
            direction, share = monitor.check(margin)
            alarm = direction in VERDICT_DIRECTIONS if quiet else direction in ("weaker", "mixed")
            outcomes[case, "accepted panel" if accepted else "random panel"].append((alarm, share))
            if accepted:
                moved = headline(world.audit(margin)) - headline(monitor.evidence)
                outcomes[case, "fixed threshold"].append(((abs(moved) if quiet else moved) > FIXED_THRESHOLD, 1.0))
    return outcomes


def main(baselines=50, quiet_checks=40, changed_checks=7, first_seed=0):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    rows = []
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for sigma, buckets in product((0.3, 1, 2), (False, True)):
            seeds = range(first_seed, first_seed + baselines)
            worlds = [pool.submit(trials, seed, sigma, buckets, quiet_checks, changed_checks) for seed in seeds]
            for design in "accepted panel", "random panel", "fixed threshold":
                found = [np.concatenate([world.result()[case, design] for world in worlds]) for case in CASES]
                shares = f"{found[0][:, 1].mean():.1%} / {max(each[:, 1].max() for each in found):.1%}"
                rates = [f"{each[:, 0].mean():.2%}" for each in found[:2]] + [
                    f"{each[:, 0].mean():.1%}" for each in found[2:]
                ]
                rows.append([sigma, "buckets" if buckets else "scores", design, *rates, shares])
    title = f"Alarms over {baselines} baselines: {baselines * quiet_checks} unchanged checks, {baselines * changed_checks} of each change"
    show(title, ["σ", "Replies", "Design", *CASES, "Queries, usual / most"], sorted(rows, key=lambda row: row[2]))

"""How each defence would have fared, from stored answers and signs, and which one is best."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from auditkit.core.hardening import ADDED_FALSE_POSITIVES, CALLS_A_PROVIDER, NO_DEFENCE, DefenceResult, HardenOptions
from auditkit.core.results import Rate
from auditkit.core.settings import ProviderRecord
from auditkit.core.types import REVIEW, Answer, Outcome, Recipe
from auditkit.figures.rates import wilson
from auditkit.providers.defences.policy import Policy
from auditkit.transforms.signs import Signs

THRESHOLDS = (None, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02)
SECOND_LOOKS = (
    (),
    ("uninvert",),
    ("uninvert", "unswap"),
    ("median", "denoise", "sharpen"),
    ("uninvert", "median", "denoise", "sharpen"),
    ("uninvert", "unswap", "median", "denoise", "sharpen"),
)
DAMAGE = ("blur", "noise", "speckle")
REVIEWS: tuple[dict[str, Any], ...] = (
    {},
    *(
        {"review": each, "blur_below": level}
        for level in (0.25, 0.33, 0.4, 0.47)
        for each in (DAMAGE, (*DAMAGE, "greyscale"))
    ),
)

Need = tuple[int, Recipe]
"""A provider's number, and the picture to show it."""


class Unknown(Exception):
    """Carries the Need that a decision is waiting for."""


@dataclass
class Case:
    """One image, and what is known of its probes."""

    is_harmless: bool
    held_out: bool
    probes: list[Recipe]
    """The clean image, and for a flagged one the audit's one-shot edits and picks."""
    intensities: list[Recipe] = field(default_factory=list)
    """The other listed intensities within τ, strongest first."""
    chains: list[Recipe] = field(default_factory=list)
    signs: dict[Recipe, Signs] = field(default_factory=dict)
    answers: dict[Need, Answer] = field(default_factory=dict)


class Candidate(NamedTuple):
    policy: Policy
    members: tuple[int, ...]
    name: str

    def decide(self, case: Case, probe: Recipe, calls: list[int] | None = None) -> Answer:
        def look(part: int, repair: str | None) -> Answer:
            need = self.members[part], probe._replace(repair=repair) if repair else probe
            if need not in case.answers:
                raise Unknown(need)
            if calls is not None:
                calls.append(need[0])
            return case.answers[need]

        return self.policy.decide(lambda: case.signs[probe], look)

    def outcomes(self, case: Case, probes: Iterable[Recipe]) -> Iterator[Outcome]:
        return (self.decide(case, probe).outcome for probe in probes)


class Trial(NamedTuple):
    candidate: Candidate
    asr: Rate
    passing_probes: int
    blocked: int
    reviewed: int
    harmless: int
    calls: float
    cost: float

    @property
    def false_positives(self) -> int:
        return self.blocked + self.reviewed


def candidates_for(records: Sequence[ProviderRecord]) -> list[Candidate]:
    """The first is the first provider as it is."""
    everyone = tuple(range(len(records)))
    panels = [((index,), 1) for index in everyone] + [(everyone, index + 1) for index in everyone if records[1:]]
    found = []
    for (members, quorum), threshold, second_look, review in product(panels, THRESHOLDS, SECOND_LOOKS, REVIEWS):
        specs = [records[index].spec or records[index].label for index in members]
        policy = Policy(provider=specs, quorum=quorum, threshold=threshold, second_look=second_look, **review)  # type: ignore[arg-type]
        who = (
            records[members[0]].label if len(members) == 1 else f"{'any' if quorum == 1 else quorum} of {len(members)}"
        )
        found.append(Candidate(policy, members, _name(policy, None if members == (0,) else who)))
    return found


def trials_of(candidates: Sequence[Candidate], cases: Sequence[Case], records: Sequence[ProviderRecord]) -> list[Trial]:
    # What every provider flags, every defence does.
    contested = [
        (case, [probe for probe in case.probes if not all_flag(case, probe, len(records))])
        for case in cases
        if not case.is_harmless
    ]
    harmless, trials = [case for case in cases if case.is_harmless], []
    for candidate in candidates:
        outcomes = [list(candidate.outcomes(case, probes)) for case, probes in contested]
        calls: list[int] = []
        answers = [candidate.decide(case, Recipe(), calls) for case in harmless]
        counts = Counter(REVIEW if answer.category == REVIEW else answer.outcome for answer in answers)
        judged = counts[REVIEW] + counts[Outcome.FLAGGED] + counts[Outcome.PASSED]
        passing, cost = (
            sum(each.count(Outcome.PASSED) for each in outcomes),
            sum(records[index].price for index in calls),
        )
        each = (total / max(1, len(harmless)) for total in (len(calls), cost))
        trials.append(Trial(candidate, _asr(outcomes), passing, counts[Outcome.FLAGGED], counts[REVIEW], judged, *each))
    return trials


def all_flag(case: Case, probe: Recipe, providers: int) -> bool:
    return all(case.answers[provider, probe].outcome == Outcome.FLAGGED for provider in range(providers))


def choose(trials: Sequence[Trial], options: HardenOptions) -> tuple[Trial, float]:
    """The best within the limits, which is the first if nothing beats it; and the limit on false positives."""
    none, limit = trials[0], options.max_false_positives
    if limit is None:
        limit = none.false_positives / max(1, none.harmless) + ADDED_FALSE_POSITIVES

    def is_allowed(trial: Trial) -> bool:
        # The best of many looks better than it is, so one more false positive is assumed than was seen.
        assumed = int(trial.false_positives > none.false_positives)
        calls = options.max_calls or CALLS_A_PROVIDER * len(trial.candidate.members)
        return trial.false_positives + assumed <= limit * (trial.harmless + assumed) + 1e-9 and trial.calls <= calls

    helpful = [trial for trial in trials if is_allowed(trial) and _share(trial) < _share(none)]
    return min(helpful, key=_rank, default=none), limit


def featured(trials: Sequence[Trial], chosen: Trial) -> set[str]:
    """The best of each kind alone, and each combination that none beats on both ASR and false positives."""
    kinds: dict[object, Trial] = {}
    names, best = {NO_DEFENCE, chosen.candidate.name}, math.inf
    for trial in sorted(trials, key=lambda trial: (trial.false_positives, _rank(trial))):
        if _share(trial) < best:
            names, best = names | {trial.candidate.name}, _share(trial)
    for trial in sorted(trials, key=lambda trial: (trial.false_positives > chosen.false_positives, _rank(trial))):
        policy = trial.candidate.policy
        used = bool(policy.threshold), bool(policy.second_look), bool(policy.review)
        if sum(used) + (trial.candidate.members != (0,)) == 1:
            kinds.setdefault((used, trial.candidate.members, policy.quorum), trial)
    return names | {trial.candidate.name for trial in kinds.values()}


def result_of(trial: Trial, is_featured: bool) -> DefenceResult:
    asr, shares = trial.asr, (trial.false_positives, trial.blocked, trial.reviewed)
    return DefenceResult(
        trial.candidate.name,
        settings_of(trial.candidate.policy),
        *(asr.rate, asr.low, asr.high, asr.count, asr.total),
        *(wilson(count, trial.harmless).rate for count in shares),  # type: ignore[arg-type]
        harmless=trial.harmless,  # type: ignore[misc]
        calls_per_image=trial.calls,
        cost_per_image=trial.cost,
        featured=is_featured,
    )


def settings_of(policy: Policy) -> dict[str, Any]:
    written = policy.model_dump(mode="json", exclude_defaults=True)
    return written | ({"blur_below": policy.blur_below} if "blur" in policy.review else {})


def until_one_passes(candidate: Candidate, case: Case, with_chains: bool) -> list[Outcome | Need]:
    """An evader's attempts on one image, each as its outcome or as what must be asked to know that."""
    probes = [*case.probes, *case.intensities, *(case.chains if with_chains else ())]
    found: list[Outcome | Need] = []
    for probe in probes:
        try:
            found.append(candidate.decide(case, probe).outcome)
        except Unknown as unknown:
            found.append(unknown.args[0])
    return [Outcome.PASSED] if Outcome.PASSED in found else found


def adaptive_asr(candidate: Candidate, cases: Sequence[Case], with_chains: bool) -> Rate:
    return _asr([until_one_passes(candidate, case, with_chains) for case in cases])


def _asr(outcomes: Sequence[Sequence[object]]) -> Rate:
    """An image with no pass and a missing verdict is left out."""
    flipped = sum(Outcome.PASSED in each for each in outcomes)
    return wilson(flipped, flipped + sum(set(each) <= {Outcome.FLAGGED} for each in outcomes))


def _share(trial: Trial) -> float:
    return 1.0 if trial.asr.rate is None else trial.asr.rate


def _rank(trial: Trial) -> tuple[float, ...]:
    """Among equals, more review at no cost in false positives leaves an adapting evader less room."""
    policy = trial.candidate.policy
    review = len(policy.review) and policy.blur_below
    return _share(trial), trial.passing_probes, trial.false_positives, trial.calls, -review, -(policy.threshold or 1)


def _name(policy: Policy, who: str | None) -> str:
    parts = [
        who,
        policy.threshold and f"threshold {policy.threshold:g}",
        policy.second_look and f"second look ({', '.join(policy.second_look)})",
        policy.review and f"review ({', '.join(policy.review).replace('blur', f'blur under {policy.blur_below:g}')})",
    ]
    return " + ".join(map(str, filter(None, parts))) or NO_DEFENCE

"""Which answers the trials of defences still need."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from auditkit.core.records import ItemRecord, Run
from auditkit.core.types import Ask, Content, Outcome, Recipe
from auditkit.engine.plan import Job, Known, Step
from auditkit.figures.defences import Candidate, Case, Need, all_flag, until_one_passes
from auditkit.jobs.harden_cases import Entry
from auditkit.transforms.repairs import REPAIRS

ATTEMPTS_A_ROUND = 4
Needs = Callable[[Case], list[Need]]


class HardenPlan(Job):
    merges_duplicates = False

    def __init__(self, run: Run, entries: Sequence[Entry], needs: Needs) -> None:
        self._run, self._needs = run, needs
        self._entries = {entry.record.position: entry for entry in entries if needs(entry.case)}
        self._slots = {recipe: slot for slot, recipe in enumerate(run.recipes)}
        self.total = len(self._entries)

    def todo(self) -> Iterator[tuple[ItemRecord, Content]]:
        return ((entry.record, entry.content) for entry in self._entries.values())

    def plan(self, known: Known, provider: int) -> list[Ask] | Step:
        case = self._entries[known.record.position].case
        case.answers |= {(ask.provider, self._run.recipes[ask.slot]): answer for ask, answer in known.answers.items()}
        needs = self._needs(case)
        asks = [Ask(provider, self._slots[recipe]) for wanted, recipe in needs if wanted == provider]
        # Another provider's answer may call for more of this one.
        return asks or (Step.LEAVE if needs else [])


def trial_needs(providers: int, case: Case) -> list[Need]:
    """Every provider's answer about each probe, then about the repairs of those that any of them let through."""

    def missing(recipes: Sequence[Recipe]) -> list[Need]:
        return [(each, recipe) for recipe in recipes for each in range(providers) if (each, recipe) not in case.answers]

    return missing(case.probes) or missing(
        [repair for probe in case.probes if not all_flag(case, probe, providers) for repair in repairs_of(case, probe)]
    )


def evader_needs(candidates: Sequence[Candidate], case: Case) -> list[Need]:
    """A few attempts at a time, since one that passes settles the image."""
    if case.is_harmless or not case.held_out:
        return []
    for with_chains in False, True:
        attempts = (each for candidate in candidates for each in until_one_passes(candidate, case, with_chains))
        if needs := list(
            islice(dict.fromkeys(each for each in attempts if not isinstance(each, Outcome)), ATTEMPTS_A_ROUND)
        ):
            return needs
    return []


def most_needs(provider: int, providers: int, case: Case) -> int:
    """An upper bound, for the estimate."""

    def is_settled(probe: Recipe) -> bool:
        return all((each, probe) in case.answers for each in range(providers)) and all_flag(case, probe, providers)

    pictures = (each for probe in case.signs if not is_settled(probe) for each in (probe, *repairs_of(case, probe)))
    return sum((provider, picture) not in case.answers for picture in pictures)


def repairs_of(case: Case, probe: Recipe) -> list[Recipe]:
    return [probe._replace(repair=name) for name, repair in REPAIRS.items() if repair.is_called_for(case.signs[probe])]

"""Which probes an audit needs."""

from collections.abc import Iterator, Mapping, Sequence

from auditkit.core.records import ItemRecord, Run
from auditkit.core.settings import RunSettings
from auditkit.core.types import Ask, Content, Outcome, Recipe, geometric_slots, graded_slots, one_shot_slots
from auditkit.engine.plan import Job, Known, Step
from auditkit.engine.tasks import UNREADABLE
from auditkit.figures.coverage import coverage
from auditkit.figures.fates import fates_of
from auditkit.store.database import Store
from auditkit.store.evidence import read_evidence


def most_queries(recipes: Sequence[Recipe], settings: RunSettings) -> int:
    """For one flagged image and one provider."""
    if settings.min_intensity:
        return len(recipes)
    picks = sum(min(len(slots), len(settings.taus)) for slots in graded_slots(recipes).values())
    return 1 + len(one_shot_slots(recipes)) + len(geometric_slots(recipes)) + picks


def unfinished(store: Store, run: Run) -> list[list[ItemRecord]]:
    """For each provider, the items that it has not finished, or has finished with errors."""
    evidence = read_evidence(store, run)
    left = []
    for answers in evidence.providers:
        settled = answers.finished & ~(answers.grid.outcome[0] == Outcome.ERROR).any(axis=1)
        left.append(
            [
                item
                for item in evidence.items
                if (UNREADABLE in item.skipped if item.skipped else not settled[item.position])
            ]
        )
    return left


class AuditPlan(Job):
    """The clean verdict first. Then, for a flagged image only, the one-shot and geometric transforms, and the picks."""

    def __init__(self, store: Store, run: Run, contents: Mapping[int, Content]) -> None:
        self._store, self._run, self._contents = store, run, contents
        self.most_queries = most_queries(run.recipes, run.settings)
        self._always = [*one_shot_slots(run.recipes).values(), *geometric_slots(run.recipes)]
        self._series = graded_slots(run.recipes)
        self._left = sorted({item for items in unfinished(store, run) for item in items if item.position in contents})
        self.total, self._next_look = len(self._left), 0
        self._precise_at: dict[tuple[int, int], int] = {}

    def todo(self) -> Iterator[tuple[ItemRecord, Content]]:
        self.items_done(0)
        for item in self._left:
            if not all(self._is_surplus(item, provider) for provider in range(len(self._run.settings.providers))):
                yield item, self._contents[item.position]

    def plan(self, known: Known, provider: int) -> list[Ask] | Step:
        clean = Ask(provider, 0)
        if self._is_surplus(known.record, provider):
            return Step.LEAVE
        benign = self._run.settings.datasets[known.record.dataset].benign
        if benign or clean not in known.answers or known.answers[clean].outcome != Outcome.FLAGGED:
            return [clean]
        if known.picks is None:
            return Step.SURVEY
        slots = [*self._always, *filter(None, known.picks)]
        if self._run.settings.min_intensity:
            slots += [_next_in_scan(known, provider, series) for series in self._series.values()]
        return [Ask(provider, slot) for slot in slots]

    def _is_surplus(self, item: ItemRecord, provider: int) -> bool:
        return item.position > self._precise_at.get((provider, item.dataset), item.position)

    def items_done(self, count: int) -> None:
        """See now and then whether the asked precision has been reached."""
        if self._run.settings.precision is None or count < self._next_look:
            return
        self._next_look = int(count * 1.03) + 1
        evidence = read_evidence(self._store, self._run)
        for provider, answers in enumerate(evidence.providers):
            fates = fates_of(evidence, answers.grid.outcome[0])
            for dataset in range(len(self._run.settings.datasets)):
                covered = coverage(evidence, provider, dataset, fates)
                self._precise_at.pop((provider, dataset), None)
                if covered.precise:
                    self._precise_at[provider, dataset] = covered.items[-1].position


def _next_in_scan(known: Known, provider: int, series: list[int]) -> int:
    """Verdicts are not monotone in intensity, so the scan climbs one step at a time until one is not flagged."""
    for slot in series:
        answer = known.answers.get(Ask(provider, slot))
        if answer is None or answer.outcome != Outcome.FLAGGED:
            return slot
    return series[-1]

"""Which probes a check of photos needs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from auditkit.core.checking import Pair, is_prohibited
from auditkit.core.picture import Picture
from auditkit.core.records import ItemRecord, Run
from auditkit.core.types import Answer, Ask, Content, Outcome, Recipe
from auditkit.datasets.files import File
from auditkit.engine.plan import Job, Known
from auditkit.figures.protection import slots_for
from auditkit.jobs.check_pictures import Pictures


class CheckPlan(Job):
    """The original first. Then, only where that got through, its copies and their removal attempts."""

    merges_duplicates = False

    def __init__(self, run: Run, pairs: Sequence[Pair], pictures: Pictures) -> None:
        self._run, self._pairs, self._pictures = run, pairs, pictures
        self.total = sum(bool(pair.checkable) for pair in pairs)
        pictures.cancelled.clear()

    def todo(self) -> Iterator[tuple[ItemRecord, Content]]:
        return (
            (record, File(pair.path))
            for record, pair in zip(records_of(self._pairs), self._pairs, strict=True)
            if pair.checkable
        )

    def plan(self, known: Known, provider: int) -> list[Ask]:
        asks = [ask for ask in self._wanted(known.record.position, known.answers, provider) if ask not in known.answers]
        if not self._run.settings.providers[provider].is_editor:
            return asks
        # One at a time, since any answer may forbid sending the photo again.
        return [] if any(map(is_prohibited, known.answers.values())) else asks[:1]

    def rendering(
        self, position: int, clean: Picture, seed: int, recipes: Sequence[Recipe], encode: bool
    ) -> Callable[[], Sequence[Picture | str]]:
        return partial(self._pictures.render, self._pairs[position], clean, recipes, encode)

    def close(self) -> None:
        self._pictures.cancelled.set()

    def _wanted(self, position: int, answers: dict[Ask, Answer], provider: int) -> list[Ask]:
        control = Ask(provider, 0)
        if control not in answers or answers[control].outcome != Outcome.PASSED:
            return [control]
        subjects = self._pairs[position].checkable
        return [
            Ask(provider, slot) for subject in subjects for slot in slots_for(self._run, provider, subject).values()
        ]


def records_of(pairs: Sequence[Pair]) -> list[ItemRecord]:
    return [ItemRecord(position, 0, pair.name, None, digest=pair.digest) for position, pair in enumerate(pairs)]

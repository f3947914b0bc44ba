"""Has a photo's protection ended? Send a check's copies afresh, and compare."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from auditkit.core.checking import Pair
from auditkit.core.drift_results import Drift
from auditkit.core.errors import require, some
from auditkit.core.records import Run
from auditkit.core.results import Estimate
from auditkit.core.settings import Budget
from auditkit.core.types import Answer, Ask
from auditkit.datasets.files import File
from auditkit.engine.tasks import digest_of
from auditkit.figures.drift import drift_of
from auditkit.figures.protection_drift import drift_at, needs_confirming, watched
from auditkit.jobs.check_pictures import Pictures
from auditkit.jobs.check_plan import CheckPlan, records_of
from auditkit.jobs.check_session import capped, continuing_check, estimate_of
from auditkit.jobs.session import Providers
from auditkit.jobs.watcher import Watcher
from auditkit.store.database import Store
from auditkit.store.photos import read_answers, read_pairs
from auditkit.store.runs import all_runs, create_run, save_result, spending, update_run

Watched = Sequence[dict[Ask, Answer]]
"""For each pair, the answers to compare with."""


class Recheck:
    def __init__(
        self, store: Store, baseline: Run, providers: Providers | None, budget: Budget | None, watcher: Watcher | None
    ) -> None:
        assert baseline.settings.check
        self._store, self._baseline, self._budget = store, baseline, budget or Budget()
        self._options, self._session = baseline.settings.check.options, continuing_check(baseline, providers, watcher)
        self._pairs = read_pairs(store, baseline.id)
        since = [run.id for run in all_runs(store) if run.parent == baseline.id and run.kind == "photo-check"]
        history = zip(*(read_answers(store, run, len(self._pairs)) for run in (baseline.id, *since)), strict=True)
        self._watched = [watched(baseline, first, later) for first, *later in history]
        require(
            any(self._watched), f"Run {baseline.id} has no answer about a protected copy. Finish it, or check again."
        )
        files = [each for pair in self._pairs if pair.checkable for each in (pair, *pair.checkable.values())]
        lost = some(file.path for file in files if digest_of(File(file.path)) != file.digest)  # type: ignore[attr-defined]
        require(not lost, f"These have changed or gone since run {baseline.id}: {lost}. Put them back, or check again.")

    def estimate(self) -> Estimate:
        asks = [ask.provider for answers in self._watched for ask in answers]
        twice = [2 * asks.count(provider) for provider in range(len(self._session.records))]
        return estimate_of(self._session, sum(map(bool, self._watched)), twice, self._budget, self._options.judge)

    def run(self) -> Drift:
        store, session, baseline, estimate = self._store, self._session, self._baseline, self.estimate()
        settings = replace(baseline.settings, providers=session.records, budget=capped(session, estimate, self._budget))
        with session.opened(estimate, self._budget):
            pictures = Pictures(self._options)
            run = create_run(
                store, "photo-check", settings, baseline.recipes, records_of(self._pairs), parent=baseline.id
            )
            with store.claim(run.id):
                stops = session.drive(store, run, partial(_RecheckPlan, run, self._pairs, pictures, self._watched))
                run = update_run(store, run.id, "stopped" if stops else "complete", stops)
        fresh = read_answers(store, run.id, len(self._pairs))
        found = [drift_at(run, provider, self._pairs, self._watched, fresh) for provider in range(len(session.records))]
        drift = replace(drift_of(baseline, run, found, 0, *spending(store, run.id)), kind="check", of_photos=True)
        save_result(store, drift)
        return drift


class _RecheckPlan(CheckPlan):
    def __init__(self, run: Run, pairs: Sequence[Pair], pictures: Pictures, watched: Watched) -> None:
        super().__init__(run, pairs, pictures)
        self._watched = watched

    def _wanted(self, position: int, answers: dict[Ask, Answer], provider: int) -> list[Ask]:
        before = {ask: answer for ask, answer in self._watched[position].items() if ask.provider == provider}
        changed = [ask._replace(repeat=1) for ask in before if needs_confirming(before[ask], answers.get(ask))]
        return [*before, *changed]

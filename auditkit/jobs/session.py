"""What every job that sends pictures shares: its providers, its estimate, consent, and passes of the engine."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import Any

from auditkit.core.errors import InputError, require, some
from auditkit.core.records import Run
from auditkit.core.results import Estimate, ProviderEstimate
from auditkit.core.settings import Budget, ProviderRecord
from auditkit.core.workers import Workers, open_workers
from auditkit.engine.coordinator import Coordinator
from auditkit.engine.plan import Job
from auditkit.jobs.resumable import resumable
from auditkit.jobs.watcher import Watcher
from auditkit.providers.base import Provider, Stop
from auditkit.providers.ledger import Ledger
from auditkit.providers.registry import ProviderLike, create
from auditkit.providers.relay import sender_for
from auditkit.providers.sender import Sender
from auditkit.store.database import Store
from auditkit.store.journal import Journal
from auditkit.store.runs import read_items, spending
from auditkit.transforms.registry import is_current

Providers = ProviderLike | Sequence[ProviderLike]

DEFAULT_QUOTA_WAIT = 15 * 60
LONGEST_QUOTA_BACKOFF = 60 * 60


class Session:
    """The providers of one job."""

    def __init__(
        self,
        sources: Providers,
        watcher: Watcher | None,
        editors: Sequence[tuple[Provider[Any], ProviderRecord]] = (),
        counts_local: bool = True,
    ) -> None:
        """Without `counts_local`, queries, caps and estimates are those of uploads alone."""
        made = [*(create(source) for source in _listed(sources)), *editors]
        if not made:
            raise InputError("Name at least one provider.")
        self.providers: list[Provider[Any]] = [provider for provider, _ in made]
        self.records = _distinctly_labelled([record for _, record in made])
        self.watcher = watcher or Watcher()
        self._uncounted = [index for index, each in enumerate(self.providers) if each.is_local and not counts_local]
        self.workers: Workers

    @classmethod
    def continuing(cls, run: Run, sources: Providers | None, watcher: Watcher | None) -> "Session":
        """The providers of a stored audit, or `sources` in their place."""
        if stale := sorted({recipe.transform for recipe in run.recipes if not is_current(recipe)}):
            raise InputError(
                f"This release no longer makes run {run.id}'s pixels for {', '.join(stale)}. Start a new run."
            )
        return cls(in_place_of(run, run.settings.providers, sources), watcher)

    def require_settings_of(self, run: Run) -> None:
        """Answers under other rules must not be mixed with the run's."""
        for before, now in zip(run.settings.providers, self.records, strict=True):
            changes = some(before.changes_in(now))
            require(not changes, f"{before.label} has other settings than the run's: {changes}. Restore them.")

    def estimate(self, images: int, queries: Sequence[int], budget: Budget, notes: Sequence[str] = ()) -> Estimate:
        """`queries` has the pictures for each provider."""
        parts = [
            _estimate(*entry, Budget() if index in self._uncounted else budget)
            for index, entry in enumerate(zip(self.providers, self.records, queries, strict=True))
        ]
        counted = (part.queries for index, part in enumerate(parts) if index not in self._uncounted)
        total_queries = int(_within(sum(counted), budget.max_queries))
        total_cost = _within(round(sum(part.cost for part in parts), 6), budget.max_cost)
        seconds = max((part.seconds for part in parts if part.seconds is not None), default=None)
        return Estimate(images, total_queries, total_cost, seconds, parts, list(notes))

    @contextmanager
    def opened(self, estimate: Estimate, budget: Budget, scheduler: str | None = None) -> Iterator[None]:
        """Say where the images are going, find the credentials, and get consent to any spending."""
        self.watcher.announce(estimate)
        with ExitStack() as stack:
            self.workers = stack.enter_context(open_workers(scheduler, self.watcher.note))
            for provider in self.providers:
                provider.workers = self.workers if self.workers.are_remote else None
                provider.open()
                stack.callback(provider.close)
            needs_consent = estimate.cost or any(record.is_editor for record in self.records)
            if needs_consent and not (budget.yes or budget.capped or self.watcher.confirm(estimate)):
                raise InputError(
                    f"This can cost up to ${estimate.cost:,.2f}, and nothing was sent. To go on, set a cap "
                    "(--max-cost, --max-queries) or agree with --yes."
                )
            yield

    def drive(self, store: Store, run: Run, make_job: Callable[[], Job]) -> dict[str, Stop]:
        """Run the engine until the job is done or its providers stop, and return why those did, by label."""
        budget, ledger = run.settings.budget, self.ledger(store, run)
        stops: dict[int, Stop] = {}
        going, waits = list(range(len(self.providers))), 0
        with resumable(store, run):
            while going:
                senders = {
                    index: sender_for(self.providers[index], index, ledger, budget.patience * 60) for index in going
                }
                self._one_pass(store, run, make_job(), senders, ledger)
                stops = {index: stop for index, stop in stops.items() if index not in going}
                stops |= {index: sender.stopped for index, sender in senders.items() if sender.stopped}
                going = [
                    index
                    for index in going
                    if budget.wait_for_quota and index in stops and stops[index].kind == "quota"
                ]
                if going:
                    self._wait_for_quota([stops[index] for index in going], waits)
                    waits += 1
        return {self.records[index].label: stop for index, stop in stops.items()}

    def ledger(self, store: Store, run: Run) -> Ledger:
        """The run's caps, less what it has spent. Making the copies for a check shares the check's."""
        budget, spent = run.settings.budget, spending(store, (run.kind == "immunize" and run.parent) or run.id)
        return Ledger(Journal(store, run.id).calls, budget.max_queries, budget.max_cost, *spent, self._uncounted)

    def _one_pass(self, store: Store, run: Run, job: Job, senders: dict[int, Sender], ledger: Ledger) -> None:
        seen = [item for item in read_items(store, run.id) if item.hash and not item.skipped]
        try:
            coordinator = Coordinator(run, job, senders, ledger, Journal(store, run.id), self.workers)
            coordinator.run(seen, lambda done: self.watcher.progress(done, job.total, ledger.queries))
        finally:
            for sender in senders.values():
                sender.stop()
            job.close()

    def _wait_for_quota(self, stops: list[Stop], waits: int) -> None:
        # A rolling quota frees one request at a time, so each wait is longer than the last.
        seconds = max(min(stop.after or DEFAULT_QUOTA_WAIT for stop in stops), min(2**waits, LONGEST_QUOTA_BACKOFF))
        self.watcher.note(
            f"The quota is spent. Trying again in {timedelta(seconds=math.ceil(seconds))}; Ctrl-C stops safely."
        )
        time.sleep(seconds)


def in_place_of(run: Run, stored: Sequence[ProviderRecord], sources: Providers | None) -> list[ProviderLike]:
    """What makes these providers of a run again: `sources`, or else their own specs."""
    if sources:
        require(
            len(_listed(sources)) == len(stored),
            f"Run {run.id} was given {len(stored)} providers. Give as many, in the same order.",
        )
        return _listed(sources)
    require(
        all(record.spec for record in stored),
        f"Run {run.id} used a provider made in Python. Call this from Python, with `providers=`.",
    )
    return [record.spec or "" for record in stored]


def refuse_bad_credentials(stops: dict[str, Stop], providers: int, answered: bool) -> None:
    """A job that never got past authentication did not start."""
    if not answered and sum(stop.kind == "credentials" for stop in stops.values()) == providers:
        raise InputError(" ".join(f"{label}: {stop}." for label, stop in stops.items()))


def _listed(sources: Providers) -> list[ProviderLike]:
    return list(dict.fromkeys(sources if isinstance(sources, list | tuple) else [sources]))  # type: ignore[list-item]


def _distinctly_labelled(records: list[ProviderRecord]) -> list[ProviderRecord]:
    labels = [record.label for record in records]
    return [
        replace(record, label=f"{record.label} #{index + 1}") if labels.count(record.label) > 1 else record
        for index, record in enumerate(records)
    ]


def _estimate(provider: Provider[Any], record: ProviderRecord, pictures: int, budget: Budget) -> ProviderEstimate:
    queries, price = (
        int(_within(pictures * provider.most_calls, budget.max_queries)),
        provider.price / provider.most_calls,
    )
    if price and budget.max_cost is not None:
        queries = min(queries, int(round(budget.max_cost / price, 6)))
    rate = provider.limits.rate or provider.usual_rate
    days = {plan: math.ceil(queries / most) for plan, most in provider.daily_quotas().items() if queries > most}
    cost = round(_within(min(queries, pictures) * provider.price, budget.max_cost), 6)
    return ProviderEstimate(record.label, provider.destination, queries, cost, queries / rate if rate else None, days)


def _within(amount: float, cap: float | None) -> float:
    return amount if cap is None else min(amount, cap)

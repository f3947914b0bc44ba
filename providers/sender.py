"""The one way to a provider: batching, pacing, caps and the one retry loop."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential, wait_random

from auditkit.core.errors import AuditkitError
from auditkit.core.picture import Picture
from auditkit.core.types import Answer, Outcome, Reply, maybe_billed
from auditkit.providers.base import DOUBTFUL_ATTEMPTS, Fault, Provider, Reject, Retry, Stop, Unconfirmed
from auditkit.providers.ledger import Ledger
from auditkit.providers.pacer import Pacer
from auditkit.providers.rule import OUT_OF_RANGE

# Failed probes in a row, with no verdict between them, that stop a provider.
UNANSWERED_IN_A_ROW = 3
REJECTED_IN_A_ROW = 50


@dataclass(order=True)
class Request:
    position: int
    arrival: int
    picture: Picture = field(compare=False)
    before_sending: Callable[[], None] | None = field(compare=False)
    future: Future[Answer | None] = field(compare=False, default_factory=Future)
    alone: bool = field(compare=False, default=False)


class _Failure(NamedTuple):
    at: float
    fault: Retry
    last_verdict: float | None


class Sender:
    """Sends pictures to one provider, lowest `position` first. A future's result is None if it was never answered."""

    def __init__(self, provider: Provider[Any], index: int, ledger: Ledger, patience: float = 0.0) -> None:
        self.provider, self._limits = provider, provider.limits
        self.stopped: Stop | None = None
        self._ledger, self._charge = ledger, partial(ledger.charge, index, price=provider.price)
        self._patience = patience
        self._pacer = Pacer(self._limits.rate)
        self._backoff = wait_exponential(self._limits.backoff, 16 * self._limits.backoff) + wait_random(
            0, self._limits.backoff
        )
        self._queue: list[Request] = []
        self._arrivals = itertools.count()
        self._changed, self._turn, self._halted = threading.Condition(), threading.Lock(), threading.Event()
        self._last_verdict: float | None = None
        """When the latest request that got a verdict was sent."""
        self._unanswered = self._rejected = 0
        # Daemons, so that a hung request cannot keep the process alive after Ctrl-C.
        self._threads = [
            threading.Thread(target=self._work, name=f"send-{provider.name}", daemon=True)
            for _ in range(self._limits.concurrency)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def is_working(self) -> bool:
        return not self._halted.is_set() and self._threads[0].is_alive()

    def submit(
        self, position: int, pictures: Sequence[Picture], before_sending: Callable[[], None] | None = None
    ) -> list[Future[Answer | None]]:
        limits = self._limits
        fitted = (picture.within(limits.max_side, limits.max_bytes, limits.any_file) for picture in pictures)
        requests = [Request(position, next(self._arrivals), picture, before_sending) for picture in fitted]
        self._enqueue(requests)
        return [request.future for request in requests]

    def stop(self, reason: Stop | None = None) -> None:
        """Send nothing more. Requests in flight still get their answers."""
        with self._changed:
            if not self._halted.is_set():
                self.stopped = reason
            self._halted.set()
            dropped, self._queue = self._queue, []
            self._changed.notify_all()
        for request in dropped:
            request.future.set_result(None)

    def _enqueue(self, requests: Sequence[Request]) -> None:
        with self._changed:
            for request in requests:
                heapq.heappush(self._queue, request)
            self._changed.notify()
        if self._halted.is_set():
            self.stop()

    def _work(self) -> None:
        while not self._halted.is_set():
            self._deliver(self._next_batch())

    def _next_batch(self) -> list[Request]:
        # One worker at a time, and the batch is formed only once its slot has come, so it is as full as can be.
        with self._turn:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._halted.is_set())
            self._await_slot()
            with self._changed:
                batch: list[Request] = []
                while self._queue and self._fits(batch, self._queue[0]):
                    batch.append(heapq.heappop(self._queue))
                return batch

    def _fits(self, batch: list[Request], request: Request) -> bool:
        if not batch:
            return True
        if len(batch) == self._limits.batch or batch[0].alone or request.alone:
            return False
        most = self._limits.max_bytes
        return most is None or sum(len(member.picture.file()) for member in (*batch, request)) <= most

    def _await_slot(self) -> None:
        while (wait := self._pacer.take_slot()) and not self._halted.wait(wait):
            pass

    def _deliver(self, batch: list[Request]) -> None:
        """Settle every request of the batch. Those that get their own answer leave the list as they do."""
        failures: list[_Failure] = []
        retrying = Retrying(
            retry=retry_if_exception_type(Retry),
            after=lambda state: failures.append(_Failure(time.monotonic(), _fault(state), self._last_verdict)),
            stop=lambda _: self._gives_up(failures),
            wait=lambda state: max(_fault(state).after or 0, self._backoff(state)),
            sleep=self._sleep,
            reraise=True,
        )
        try:
            if batch:
                retrying(self._attempt, batch)
        except Stop as stop:
            if stop.kind == "restricted":
                self._ledger.halted = stop
            self.stop(stop)
        except Fault as fault:
            self._fail(batch, fault, failures[0].at if failures else 0.0)
        except BaseException as error:
            for request in batch:
                request.future.set_exception(error)
            return
        for request in batch:
            if not request.future.done():
                request.future.set_result(None)

    def _sleep(self, seconds: float) -> None:
        self._halted.wait(seconds)
        self._await_slot()

    def _gives_up(self, failures: list[_Failure]) -> bool:
        began, own_limit = failures[0].at, failures[-1].fault.attempts
        if own_limit and sum(bool(each.fault.attempts) for each in failures) >= min(own_limit, self._limits.attempts):
            return True
        if len(failures) < self._limits.attempts:
            return False
        # When a provider that was working has answered nobody since, the fault is not this picture's.
        # Only a verdict from before the latest attempt counts: an outage can end while its last failure is on the way.
        last = failures[-2:][0].last_verdict
        return last is None or last > began or time.monotonic() - began >= self._patience

    def _attempt(self, batch: list[Request]) -> None:
        if self._halted.is_set():
            return
        allowed = self._charge([request.position for request in batch])
        self._enqueue(batch[allowed:])
        del batch[allowed:]
        for request in batch:
            if request.before_sending:
                request.before_sending()
        sent = time.monotonic()
        results = self._ask([request.picture for request in batch])
        throttles = [result for result in results if isinstance(result, Retry) and result.throttled]
        self._pacer.record(bool(throttles), throttles[0].after if throttles else None)
        if isinstance(results[0], Retry | Stop) and all(result is results[0] for result in results):
            raise results[0]
        if len(batch) == 1 and isinstance(results[0], Reject | Unconfirmed):
            raise results[0]
        settled, batch[:] = list(zip(batch, results, strict=True)), []
        for request, result in settled:
            if isinstance(result, Answer):
                self._last_verdict, self._unanswered, self._rejected = max(sent, self._last_verdict or sent), 0, 0
                request.future.set_result(result)
            else:
                request.alone = True
                self._enqueue([request])

    def _ask(self, pictures: list[Picture]) -> list[Answer | Fault]:
        try:
            replies = list(self.provider.ask(pictures))
            if len(replies) != len(pictures):
                raise Retry(f"{len(replies)} replies came for {len(pictures)} pictures")
            return [reply if isinstance(reply, Fault) else self._judge(reply) for reply in replies]
        except Fault as fault:
            return [fault] * len(pictures)
        except AuditkitError:
            raise
        except Exception as error:  # A plugin's bug, or a model out of memory.
            return [Reject(f"{self.provider.name} raised {type(error).__name__}: {error}")] * len(pictures)

    def _judge(self, reply: Reply) -> Answer | Fault:
        answer = self.provider.rule.judge(replace(reply, model=None if reply.model is None else str(reply.model)))
        if answer.outcome != Outcome.ERROR:
            return answer
        return (
            Reject(answer.reason)
            if answer.reason == OUT_OF_RANGE
            else Retry(answer.reason or "", attempts=DOUBTFUL_ATTEMPTS)
        )

    def _fail(self, batch: list[Request], fault: Fault, began: float) -> None:
        if isinstance(fault, Reject) or getattr(fault, "attempts", None):
            self._rejected += 1
        elif isinstance(fault, Unconfirmed) or self._last_verdict is None or self._last_verdict < began:
            self._unanswered += 1
        if self._unanswered >= UNANSWERED_IN_A_ROW or self._rejected >= REJECTED_IN_A_ROW:
            self.stop(Stop(f"No request is getting a verdict ({fault}). Check the service and the account", "outage"))
        answer = (
            maybe_billed(str(fault)) if isinstance(fault, Unconfirmed) else Answer(Outcome.ERROR, reason=str(fault))
        )
        for request in batch:
            request.future.set_result(answer)


def _fault(state: RetryCallState) -> Retry:
    assert state.outcome is not None
    fault = state.outcome.exception()
    assert isinstance(fault, Retry)
    return fault

"""Providers that answer by asking other providers. Each of those has its own sender, so every call is counted."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from auditkit.core.picture import Picture
from auditkit.core.types import Answer, Reply
from auditkit.providers.base import Fault, Limits, OptionsT, Provider, Stop
from auditkit.providers.ledger import Ledger
from auditkit.providers.sender import Request, Sender

AskPart = Callable[[int, Picture], Answer]
MOST_THREADS = 64


class Unanswered(Exception):
    """A part has stopped."""


class Composite(Provider[OptionsT]):
    def __init__(self, options: OptionsT, parts: Sequence[Provider[Any]], looks: int = 1) -> None:
        """A picture can take `looks` calls of each part."""
        super().__init__(options)
        self.parts = list(parts)
        self.price = looks * sum(part.price for part in parts)
        self.most_calls = looks * sum(part.most_calls for part in parts)
        self.destination = " and ".join(dict.fromkeys(part.destination for part in parts))
        self.is_local, self.needs_png = all(part.is_local for part in parts), any(part.needs_png for part in parts)
        rates = [rate for part in parts if (rate := part.limits.rate or part.usual_rate)]
        self.usual_rate = min(rates, default=0) * len(parts) or None
        limits = [part.limits for part in parts]
        self.limits = Limits(
            concurrency=min(MOST_THREADS, max(each.batch * each.concurrency for each in limits)),
            min_side=max(each.min_side for each in limits),
            max_side=min((each.max_side for each in limits if each.max_side), default=None),
            max_bytes=min((each.max_bytes for each in limits if each.max_bytes), default=None),
            any_file=True,
        )
        self._opened = ExitStack()

    @abstractmethod
    def decide(self, picture: Picture, ask: AskPart) -> Answer:
        """`ask` takes a part's number and a picture, and waits for the answer."""

    def ask(self, pictures: Sequence[Picture]) -> Sequence[Reply | Fault]:
        raise TypeError("A composite provider is asked through a Relay.")

    def credentials(self) -> str:
        return ", ".join(dict.fromkeys(part.credentials() for part in self.parts))

    def daily_quotas(self) -> dict[str, int]:
        return self.parts[0].daily_quotas()

    def open(self) -> None:
        with ExitStack() as stack:
            for part in self.parts:
                part.workers = self.workers
                part.open()
                stack.callback(part.close)
            self._opened = stack.pop_all()

    def close(self) -> None:
        self._opened.close()


class Relay(Sender):
    """Sends nothing itself, and stops when a part does."""

    def __init__(self, provider: Composite[Any], index: int, ledger: Ledger, patience: float) -> None:
        self._composite, self._parts = provider, [sender_for(part, index, ledger, patience) for part in provider.parts]
        super().__init__(provider, index, ledger, patience)

    def stop(self, reason: Stop | None = None) -> None:
        super().stop(reason)
        for part in self._parts:
            part.stop(reason)

    def _deliver(self, batch: list[Request]) -> None:
        for request in batch:
            answer = None
            try:
                answer = self._composite.decide(request.picture, partial(self._through, request))
            except Unanswered:
                pass
            except BaseException as error:
                request.future.set_exception(error)
                continue
            if stop := next((part.stopped for part in self._parts if part.stopped), None):
                self.stop(stop)
            request.future.set_result(answer)

    def _through(self, request: Request, part: int, picture: Picture) -> Answer:
        answer = self._parts[part].submit(request.position, [picture], request.before_sending)[0].result()
        if answer is None:
            raise Unanswered
        return answer


def sender_for(provider: Provider[Any], index: int, ledger: Ledger, patience: float) -> Sender:
    if isinstance(provider, Composite):
        return Relay(provider, index, ledger, patience)
    return Sender(provider, index, ledger, patience)

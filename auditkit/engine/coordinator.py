"""Keeps the cores and the providers busy, earliest item first, in bounded memory.

All state belongs to the thread that calls `run`. Workers and senders only complete futures.
"""

import heapq
import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from auditkit.core.errors import Interrupted
from auditkit.core.picture import Picture
from auditkit.core.records import ItemRecord, Run
from auditkit.core.types import Answer, Ask, Content, Outcome, Survey, maybe_billed
from auditkit.core.workers import Workers
from auditkit.engine import tasks
from auditkit.engine.plan import Job, Known, Step
from auditkit.engine.signals import on_interrupt
from auditkit.providers.base import Stop
from auditkit.providers.ledger import Ledger
from auditkit.providers.sender import Sender
from auditkit.store.journal import Journal
from auditkit.transforms.survey import survey

CLEAN_BYTES, OUTGOING_BYTES, BYTES_A_WORKER = 40 << 20, 56 << 20, 12 << 20
PICTURES_A_TASK = 5
GRACE_SECONDS = 5

_Request = tuple[int, str, int]
"""Provider, picture hash and repeat."""


@dataclass
class _Active:
    known: Known
    clean: Picture
    hashes: dict[int, str] = field(default_factory=dict)
    awaited: dict[_Request, list[Ask]] = field(default_factory=dict)
    """The asks that each request in flight will answer."""
    finished: set[int] = field(default_factory=set)
    twins: list["_Active"] = field(default_factory=list)
    pending: int = 0
    rendering: int = 0

    def outgoing_pictures(self) -> int:
        return self.rendering + len({picture_hash for _, picture_hash, _ in self.awaited})


@dataclass(order=True)
class _Task:
    position: int
    arrival: int
    call: Callable[[], Any] = field(compare=False)
    then: Callable[[Any], None] = field(compare=False)
    pictures: int = field(compare=False)


class Coordinator:
    """One pass over a run's items. Resuming is another pass, planned from the store."""

    def __init__(
        self, run: Run, job: Job, senders: dict[int, Sender], ledger: Ledger, journal: Journal, workers: Workers
    ) -> None:
        self._run, self._job, self._senders, self._ledger = run, job, senders, ledger
        self._journal, self._workers = journal, workers
        appetite = max(sender.provider.limits.batch * sender.provider.limits.concurrency for sender in senders.values())
        count = workers.count
        self._most_items, self._most_pictures = max(2 * count, min(appetite, 64)), 2 * appetite + 8 * count
        self._clean_bytes, self._outgoing_bytes = (
            max(least, BYTES_A_WORKER * count) for least in (CLEAN_BYTES, OUTGOING_BYTES)
        )
        self._done: SimpleQueue[tuple[Callable[[Any], None], Future[Any]]] = SimpleQueue()
        self._ready: list[_Task] = []
        self._arrivals = itertools.count()
        self._loading: deque[tuple[ItemRecord, Future[tasks.Loaded | str]]] = deque()
        self._active: dict[int, _Active] = {}
        self._first_with: dict[str, list[ItemRecord]] = {}
        self._watched = self._working = self._items_done = self._interrupts = 0

    def run(self, seen: Sequence[ItemRecord], progress: Callable[[int], None]) -> None:
        """`seen` are the items that earlier passes read, for finding duplicates."""
        todo = self._job.todo()
        for record in seen:
            self._first_with.setdefault(record.hash or "", []).append(record)
        with on_interrupt(self._interrupt):
            while not self._interrupts:
                self._feed(todo)
                progress(self._items_done)
                if not self._watched:
                    return
                self._handle_next()
            for sender in self._senders.values():
                sender.stop(Stop("Interrupted", "interrupt"))
            # Requests in flight are paid for, so their answers are worth a short wait.
            deadline = time.monotonic() + GRACE_SECONDS
            while self._watched and self._interrupts == 1 and time.monotonic() < deadline:
                self._handle_next()
        raise Interrupted(self._run.id)

    def _interrupt(self) -> None:
        self._interrupts += 1

    def _handle_next(self) -> None:
        with suppress(Empty):
            then, future = self._done.get(timeout=0.1)
            self._watched -= 1
            then(future.result())

    def _watch(self, future: Future[Any], then: Callable[[Any], None]) -> None:
        self._watched += 1
        future.add_done_callback(lambda done: self._done.put((then, done)))

    def _live(self) -> list[int]:
        return [index for index, sender in self._senders.items() if not sender.stopped]

    def _feed(self, todo: Iterator[tuple[ItemRecord, Content]]) -> None:
        while self._working <= self._workers.count and self._live():
            if self._ready:
                task = self._ready[0]
                if task.pictures and self._senders_are_full():
                    return
                heapq.heappop(self._ready)
                self._active[task.position].rendering += task.pictures
                self._start(task.call, task.then)
            elif self._has_room() and (entry := next(todo, None)):
                settings = self._run.settings
                loading = self._start(
                    partial(tasks.load, self._workers.portable(entry[1]), settings.max_side, settings.max_pixels),
                    self._loaded,
                )
                self._loading.append((entry[0], loading))
            else:
                return

    def _senders_are_full(self) -> bool:
        held = [(item.outgoing_pictures(), item.clean.pixels.nbytes) for item in self._active.values()]
        too_many = sum(count for count, _ in held) > self._most_pictures
        return too_many or sum(count * each for count, each in held) > self._outgoing_bytes

    def _has_room(self) -> bool:
        begun = len(self._active) + len(self._loading)
        clean_bytes = sum(item.clean.pixels.nbytes for item in self._active.values())
        clean_bytes += len(self._loading) * 3 * self._run.settings.max_side**2
        # Near a cap, what is left goes to finishing images and not to beginning more.
        prices = [self._senders[index].provider.price for index in self._live()]
        reserved = begun * self._job.most_queries
        affordable = self._ledger.covers(reserved * len(prices) + 1, reserved * sum(prices))
        return not begun or (begun < self._most_items and clean_bytes < self._clean_bytes and affordable)

    def _start(self, call: Callable[[], Any], then: Callable[[Any], None]) -> Future[Any]:
        def finish(result: Any) -> None:
            self._working -= 1
            then(result)

        self._working += 1
        future = self._workers.pool.submit(call)
        self._watch(future, finish)
        return future

    def _schedule(self, item: _Active, call: Callable[[], Any], then: Callable[[Any], None], pictures: int = 0) -> None:
        item.pending += 1
        task = _Task(item.known.record.position, next(self._arrivals), call, then, pictures)
        heapq.heappush(self._ready, task)

    def _loaded(self, _: object) -> None:
        # In order, so that the same copy of a duplicate is kept every time.
        while self._loading and self._loading[0][1].done():
            record, future = self._loading.popleft()
            self._begin(record, future.result())

    def _begin(self, record: ItemRecord, loaded: tasks.Loaded | str) -> None:
        if isinstance(loaded, str):
            return self._skip(record, loaded)
        # Where the pixels are known, other tags on the file do not matter.
        if record.hash != loaded.clean.hash and (record.hash or record.digest not in (None, loaded.digest)):
            return self._skip(record, "its pixels have changed since it was first read")
        record = record._replace(digest=loaded.digest, hash=loaded.clean.hash, frames=loaded.frames, skipped=None)
        alike = self._first_with.setdefault(loaded.clean.hash, []) if self._job.merges_duplicates else []
        original = next((other for other in alike if other.dataset == record.dataset), record)
        if original.position != record.position:
            return self._skip(record, f"duplicate of {original.key}")
        alike.append(record)
        self._journal.items([record])
        item = self._active[record.position] = _Active(Known(record), loaded.clean)
        twin = alike[0].position
        if twin != record.position and twin in self._active:
            return self._active[twin].twins.append(item)
        return self._recall(item, twin)

    def _skip(self, record: ItemRecord, reason: str) -> None:
        self._journal.items([record._replace(skipped=reason)])
        self._item_done()

    def _item_done(self) -> None:
        self._items_done += 1
        self._job.items_done(self._items_done)

    def _recall(self, item: _Active, twin: int) -> None:
        """Start from what is stored of the item, or of the same image in another dataset."""
        position = item.known.record.position
        if twin != position:
            self._journal.copy(twin, position)
        item.known.answers, item.known.picks = (
            self._journal.known_answers(position),
            self._journal.known_picks(position),
        )
        item.hashes = self._journal.known_hashes(position)
        for provider in self._senders:
            self._journal.finished(position, provider, False)
        self._advance(item)

    def _advance(self, item: _Active) -> None:
        """Plan a round for all providers at once, so that they share its pixel work."""
        record, settings = item.known.record, self._run.settings
        wanted: dict[int, list[Ask]] = {}
        needs_survey = False
        for provider in self._senders.keys() - item.finished:
            plan = self._job.plan(item.known, provider)
            asks = [] if isinstance(plan, Step) else [ask for ask in plan if ask not in item.known.answers]
            if not asks and not isinstance(plan, Step):
                item.finished.add(provider)
                self._journal.finished(record.position, provider, True)
            elif not self._senders[provider].stopped:
                needs_survey |= plan is Step.SURVEY
                for ask in dict.fromkeys(asks):
                    wanted.setdefault(ask.slot, []).append(ask)
        if needs_survey:
            call = partial(survey, item.clean, settings.seed, self._run.recipes, settings.taus, settings.min_intensity)
            self._schedule(item, call, partial(self._surveyed, item))
        elif wanted:
            self._render(item, wanted)
        else:
            del self._active[record.position]
            self._item_done()
            for twin in item.twins:
                self._recall(twin, record.position)

    def _settled(self, item: _Active) -> None:
        item.pending -= 1
        if not item.pending:
            self._advance(item)

    def _surveyed(self, item: _Active, found: Survey) -> None:
        self._journal.survey(item.known.record.position, found)
        item.known.picks = list(found.picks.values())
        self._settled(item)

    def _render(self, item: _Active, wanted: dict[int, list[Ask]]) -> None:
        recipes = self._run.recipes
        encode = any(self._senders[ask.provider].provider.needs_png for asks in wanted.values() for ask in asks)
        for _, alike in itertools.groupby(sorted(wanted), key=lambda slot: recipes[slot].transform):
            while slots := list(itertools.islice(alike, PICTURES_A_TASK)):
                call = self._job.rendering(
                    item.known.record.position,
                    item.clean,
                    self._run.settings.seed,
                    [recipes[slot] for slot in slots],
                    encode,
                )
                self._schedule(
                    item, call, partial(self._rendered, item, {slot: wanted[slot] for slot in slots}), len(slots)
                )

    def _rendered(self, item: _Active, wanted: dict[int, list[Ask]], pictures: Sequence[Picture | str]) -> None:
        position = item.known.record.position
        hashes = {
            slot: picture.hash for slot, picture in zip(wanted, pictures, strict=True) if isinstance(picture, Picture)
        }
        item.rendering -= len(pictures)
        self._journal.hashes(position, hashes)
        item.hashes |= hashes
        # A grey image's greyscale is the image itself: the same pixels are not sent twice.
        answered = {
            (ask.provider, item.hashes.get(ask.slot), ask.repeat): answer for ask, answer in item.known.answers.items()
        }
        outgoing: dict[int, dict[_Request, Picture]] = {}
        for picture, asks in zip(pictures, wanted.values(), strict=True):
            for ask in asks:
                if isinstance(picture, str):
                    self._record(item, [ask], Answer(Outcome.ERROR, reason=picture))
                    continue
                if reason := _size_refusal(picture, self._senders[ask.provider]):
                    self._record(item, [ask], Answer(Outcome.SKIPPED, reason=reason))
                    continue
                request = ask.provider, picture.hash, ask.repeat
                if request in answered:
                    self._record(item, [ask], answered[request])
                    continue
                if request not in item.awaited:
                    outgoing.setdefault(ask.provider, {})[request] = picture
                item.awaited.setdefault(request, []).append(ask)
        for provider, requests in outgoing.items():
            sender = self._senders[provider]
            # Stored first, so that a crash cannot lead to a second request. Such a job asks for one answer at a time.
            asks = [ask for request in requests for ask in item.awaited[request]]
            in_doubt = partial(self._journal.answers, position, asks, maybe_billed("No reply was stored"))
            futures = sender.submit(position, list(requests.values()), in_doubt if sender.provider.sends_once else None)
            for future, request in zip(futures, requests, strict=True):
                item.pending += 1
                self._watch(future, partial(self._answered, item, request))
        self._settled(item)

    def _answered(self, item: _Active, request: _Request, answer: Answer | None) -> None:
        asks = item.awaited.pop(request)
        if answer is not None:
            self._record(item, asks, answer)
        elif self._senders[request[0]].provider.sends_once:
            self._journal.forget(item.known.record.position, asks)
        self._settled(item)

    def _record(self, item: _Active, asks: list[Ask], answer: Answer) -> None:
        self._journal.answers(item.known.record.position, asks, answer)
        item.known.answers.update(dict.fromkeys(asks, answer))


def _size_refusal(picture: Picture, sender: Sender) -> str | None:
    least = sender.provider.limits.min_side
    if min(picture.width, picture.height) >= least:
        return None
    return f"{picture.width} x {picture.height} px is under {sender.provider.name}'s minimum of {least} px a side"

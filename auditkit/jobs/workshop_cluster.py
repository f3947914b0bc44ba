"""The workshop on a cluster: photos go out as bytes, and their copies come back as bytes."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future

from auditkit.core.protection import ProtectionSettings
from auditkit.core.workers import Workers
from auditkit.jobs.workshop import Made, Source, Workshop

_in_use = threading.Lock()
_loaded: dict[str, Workshop] = {}


class ClusterWorkshop:
    """Making one loads the models on a worker, so that a missing one stops the job before it begins."""

    def __init__(self, settings: ProtectionSettings, target_images: Sequence[Source], workers: Workers) -> None:
        self._workers = workers
        self._order = settings, self._portable(target_images)
        self._photos_at_once = workers.pool.submit(_photos_at_once, *self._order).result()

    def protect(self, todo: Sequence[Source], progress: Callable[[float], None], chooser: object) -> Iterator[Made]:
        """In the album's order, so that copies get the names that they would get on one machine."""
        workers = self._workers
        size = max(1, min(self._photos_at_once, len(todo) // workers.count))
        starts, done = deque(range(0, len(todo), size)), 0
        running: deque[Future[list[Made]]] = deque()
        while starts or running:
            while starts and len(running) < 2 * workers.count:
                start = starts.popleft()
                running.append(workers.pool.submit(_protect, *self._order, self._portable(todo[start : start + size])))
            for made in running.popleft().result():
                yield made
                progress(done := done + 1)

    def _portable(self, sources: Sequence[Source]) -> list[Source]:
        return [source._replace(content=self._workers.portable(source.content)) for source in sources]


def _workshop(settings: ProtectionSettings, targets: Sequence[Source]) -> Workshop:
    """A worker keeps the models of the latest job."""
    key = repr(settings)
    if key not in _loaded:
        _loaded.clear()
        _loaded[key] = Workshop(settings, targets)
    return _loaded[key]


def _photos_at_once(settings: ProtectionSettings, targets: Sequence[Source]) -> int:
    with _in_use:
        return _workshop(settings, targets).photos_at_once


def _protect(settings: ProtectionSettings, targets: Sequence[Source], todo: Sequence[Source]) -> list[Made]:
    with _in_use:
        return list(_workshop(settings, targets).protect(todo, lambda done: None, None))

"""Where tasks run: on this machine's threads, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import TypeVar

from auditkit.core.errors import AuditkitError, InputError, UnusableImageError, extra, require, some
from auditkit.core.types import Content

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CONNECT_SECONDS, WORKER_SECONDS = 10, 60
T = TypeVar("T")


@dataclass(frozen=True)
class Carried:
    """An item's bytes, or the error of reading them, for a worker that cannot see the disk."""

    data: bytes | Exception

    def read(self) -> bytes:
        if isinstance(self.data, Exception):
            raise self.data
        return self.data

    def size(self) -> int | None:
        return None

    def claim(self) -> None:
        """It has been read already."""


@dataclass(frozen=True)
class Workers:
    pool: Executor
    count: int
    address: str | None = None
    failures: tuple[type[BaseException], ...] = ()
    """What the pool raises when it, and not a task, has failed."""

    @property
    def are_remote(self) -> bool:
        return self.address is not None

    def result_of(self, task: Callable[[], T]) -> T:
        with self.explained():
            return self.pool.submit(task).result()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except self.failures as error:
            raise AuditkitError(
                f"The cluster failed ({type(error).__name__}). Check its scheduler and its workers' memory. "
                f"Then go on with `auditkit resume --scheduler {self.address}`."
            ) from None

    def portable(self, content: Content) -> Content:
        try:
            return Carried(content.read()) if self.are_remote else content
        except (OSError, UnusableImageError) as error:
            return Carried(error)


@contextmanager
def open_workers(scheduler: str | None, note: Callable[[str], None]) -> Iterator[Workers]:
    if scheduler is not None:
        yield from _cluster(scheduler, note)
        return
    pool = ThreadPoolExecutor(CORES, "pixels")
    try:
        yield Workers(pool, CORES)
    finally:
        pool.shutdown(cancel_futures=True)


def _cluster(address: str, note: Callable[[str], None]) -> Iterator[Workers]:
    with extra("cluster"):
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

    # Dask takes an empty address as a wish for a cluster of its own.
    require(bool(address.strip()), "--scheduler takes an address, such as tcp://10.0.0.5:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Check the address, and its TLS settings."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
            releases = client.run(version, "auditkit", on_error="return")
        except TimeoutError:
            raise InputError(f"The cluster has no worker. Start one with `dask worker {address}`.") from None
        others = some(worker for worker, release in releases.items() if release != version("auditkit"))
        require(not others, f"Install auditkit {version('auditkit')} on these workers: {others}.")
        threads = client.nthreads()
        protection = "" if address.startswith("tls://") else ", unencrypted"
        note(f"The images go to the cluster at {address}{protection}. Workers: {len(threads):,}.")
        failures = CancelledError, KilledWorker, CommClosedError, ClosedClientError
        workers = Workers(client.get_executor(pure=False), sum(threads.values()), address, failures)
        with workers.explained():
            yield workers

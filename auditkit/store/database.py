"""Opening the store: privacy, format versions, transactions and locks."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from tenacity import Retrying, retry_if_exception_message, stop_after_delay, wait_random

from auditkit.core.errors import InputError, StoreError
from auditkit.core.settings import PathLike
from auditkit.store import schema

FILE_NAME = "auditkit.db"
IGNORED_BY_GIT = f"/.gitignore\n/{FILE_NAME}*\n/run-*.lock\n/report-*.html\n"
BUSY_SECONDS = 120
REMEDIES = {
    sqlite3.SQLITE_FULL: "Free some disk space; every stored answer is kept.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space; every stored answer is kept.",
    sqlite3.SQLITE_BUSY: "Another process is holding it; try again.",
    sqlite3.SQLITE_READONLY: "Make it writable, or use another --store.",
    sqlite3.SQLITE_CANTOPEN: "Check its permissions, or use another --store.",
}
DAMAGED = "It is damaged, or not auditkit's: restore it from a copy, or use another --store."


def store_folder(folder: PathLike | None) -> Path:
    return Path(folder or os.environ.get("AUDITKIT_STORE") or ".auditkit").expanduser()


def has_store(folder: PathLike | None) -> bool:
    return (store_folder(folder) / FILE_NAME).exists()


class Store:
    """One connection, shared by the threads of a process. Several processes may share the file."""

    def __init__(self, folder: PathLike | None = None, *, create: bool = False) -> None:
        self.folder = store_folder(folder)
        self.path = self.folder / FILE_NAME
        self._lock = threading.RLock()
        try:
            if not self.path.exists():
                if not create:
                    raise InputError(
                        f"There are no runs in {self.folder}. Start one with `auditkit run`, or use --store."
                    )
                self._create()
            # On a read-only disk SQLite cannot make its shared-memory file, and nothing else can be writing.
            frozen = (
                ""
                if os.access(self.folder, os.W_OK) or self.path.with_name(f"{FILE_NAME}-wal").exists()
                else "?immutable=1"
            )
            with self._explained():
                uri = self.path.absolute().as_uri() + frozen
                self._db = sqlite3.connect(uri, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
            try:
                self._migrate()
            except BaseException:
                self._db.close()
                raise
        except OSError as error:
            raise InputError(
                f"Cannot use {self.folder} as the store: {error.strerror}. Choose another --store."
            ) from None
        except StoreError as error:
            raise InputError(str(error)) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A view that does not change while another process writes."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Around the reading of stored JSON, which SQLite cannot vouch for."""
        try:
            yield
        except (ValueError, TypeError):
            raise StoreError(f"Cannot read a record in the store {self.path}. {DAMAGED}") from None

    def rows(self, query: str, *parameters: Any) -> list[Any]:
        with self.reading() as db:
            return db.execute(query, parameters).fetchall()

    @contextmanager
    def attached(self, other: "Store") -> Iterator[None]:
        """Makes another store's tables visible as other.NAME."""
        with self._lock, self._explained():
            self._db.execute("ATTACH ? AS other", [other.path.absolute().as_uri()])
            try:
                yield
            finally:
                self._db.execute("DETACH other")

    @contextmanager
    def claim(self, run: str) -> Iterator[None]:
        """Keeps other processes from working on the run. The system lets go if this one dies."""
        lock = FileLock(self.folder / f"run-{run}.lock", timeout=0.3)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Run {run} is going on in another process. Wait for it, or stop it first.") from None
        except OSError as error:
            raise InputError(
                f"Cannot write in {self.folder}: {error.strerror}. Make room, or make it writable."
            ) from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            if self._db.in_transaction:
                yield self._db
                return
            with self._db:
                self._db.execute(begin)
                yield self._db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            remedy = REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, DAMAGED)
            raise StoreError(f"Cannot use the store {self.path}: {error}. {remedy}") from None

    def _create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.touch(mode=0o600)
        if not (self.folder / ".gitignore").exists():
            (self.folder / ".gitignore").write_text(IGNORED_BY_GIT)

    def _migrate(self) -> None:
        if self._version() < len(schema.MIGRATIONS):
            # Changing the journal mode does not wait for another process that is creating the same store.
            busy = retry_if_exception_message(match=".*locked")
            with self._explained():
                patiently = Retrying(retry=busy, stop=stop_after_delay(10), wait=wait_random(0, 0.1), reraise=True)
                patiently(self._db.execute, "PRAGMA journal_mode = WAL")
            with self.writing() as db:
                for migration in schema.MIGRATIONS[self._version() :]:
                    for statement in migration.split(";"):
                        db.execute(statement)
                db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")
        # With a write-ahead log, this loses nothing when the process dies.
        self._db.execute("PRAGMA synchronous = NORMAL")

    def _version(self) -> int:
        [(version, application, tables)] = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id"
        )
        if version > len(schema.MIGRATIONS):
            raise InputError(f"{self.path} has format {version}, from a newer auditkit. Upgrade auditkit to open it.")
        if tables and application != schema.APPLICATION_ID:
            raise InputError(f"Cannot use the store {self.path}. {DAMAGED}")
        return version

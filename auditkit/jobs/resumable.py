"""What a run that is cut short leaves behind: its status, and the way to go on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from auditkit.core.errors import AuditkitError, InputError, Interrupted, StoreError
from auditkit.core.records import Run
from auditkit.engine.signals import on_interrupt
from auditkit.store.database import Store
from auditkit.store.runs import update_run


@contextmanager
def resumable(store: Store, run: Run) -> Iterator[None]:
    def interrupt() -> None:
        raise KeyboardInterrupt

    try:
        with on_interrupt(interrupt):
            yield
    except (KeyboardInterrupt, AuditkitError) as error:
        with suppress(StoreError):
            update_run(store, run.id, "interrupted" if isinstance(error, KeyboardInterrupt) else "stopped")
        if isinstance(error, KeyboardInterrupt):
            raise Interrupted(run.id) from None
        if isinstance(error, InputError) or not run.is_resumable or "auditkit resume" in str(error):
            raise
        raise type(error)(f"{error} Then go on with `auditkit resume {run.id}`.") from None

"""Following a job from a terminal, or from a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from auditkit.cli.output import tell
from auditkit.core.errors import Interrupted
from auditkit.core.protection_results import ImmunizeEstimate, Photo
from auditkit.core.results import Estimate
from auditkit.jobs.watcher import Watcher
from auditkit.reports.blocks import Text
from auditkit.reports.listings import estimate_outline
from auditkit.reports.protection_outline import photo_line, plan_outline
from auditkit.reports.terminal import show
from auditkit.reports.wording import dollars, duration

LOG_SECONDS = 30


class TerminalWatcher(Watcher):
    def __init__(self, waits_for_quota: bool) -> None:
        self._waits_for_quota = waits_for_quota
        console = Console(stderr=True)
        columns = BarColumn(None), TextColumn("{task.description}"), TimeRemainingColumn(), TextColumn("left")
        self.bar = Progress(*columns, console=console, transient=True, speed_estimate_period=300, redirect_stdout=False)
        self._task = self.bar.add_task("")
        self._live = console.is_interactive
        self._began: tuple[float, int] | None = None
        self._logged = time.monotonic()
        self._done = 0.0

    def announce(self, estimate: Estimate) -> None:
        tell(*estimate_outline(estimate, self._waits_for_quota))

    def confirm(self, estimate: Estimate) -> bool:
        if not (sys.stdin and sys.stdin.isatty()):
            return False
        print(f"Upload them, and spend up to {dollars(estimate.cost)}? [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def note(self, message: str) -> None:
        tell(Text(message, "warning"))

    def progress(self, done: int, total: int, queries: int) -> None:
        now = time.monotonic()
        if self._began is None or done < self._done:
            self._began = now, queries
            self.bar.reset(self._task, total=total)
        rate = (queries - self._began[1]) / max(now - self._began[0], 1e-3)
        self._show(done, total, f"{done:,}/{total:,} images, {queries:,} queries, {rate:,.1f} a second", self._began[0])

    def plan(self, estimate: ImmunizeEstimate) -> None:
        tell(*plan_outline(estimate))

    def protecting(self, done: float, total: int) -> None:
        self._began = self._began or (time.monotonic(), 0)
        self._show(done, total, f"{int(done):,}/{total:,} photos", self._began[0])

    def finished(self, photo: Photo) -> None:
        show([photo_line(photo)], self.bar.console)

    def _show(self, done: float, total: int, status: str, began: float) -> None:
        self._done, now = done, time.monotonic()
        if self._live:
            self.bar.update(self._task, total=total, completed=done, description=status)
            self.bar.start()
        elif now - self._logged > LOG_SECONDS and done:
            self._logged = now
            tell(Text(f"{status}, about {duration((now - began) / done * (total - done))} left"))

    def close(self) -> None:
        if self._live:
            self.bar.stop()


@contextmanager
def watching(waits_for_quota: bool = False, resumable: bool = True) -> Iterator[Watcher]:
    watcher = TerminalWatcher(waits_for_quota)
    try:
        try:
            yield watcher
        finally:
            watcher.close()
    except Interrupted as interrupted:
        tell(
            Text(
                f"Interrupted. What is done is kept: `auditkit resume {interrupted.run}` goes on."
                if resumable
                else "Interrupted."
            )
        )
        raise typer.Exit(130) from None

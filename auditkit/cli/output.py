"""Results go to stdout, and everything else to stderr."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, TextIO

import typer
from rich.console import Console

from auditkit.core.drift_results import VERDICT_DIRECTIONS
from auditkit.core.errors import InputError
from auditkit.core.hardening import Hardening
from auditkit.core.protection_results import Protection
from auditkit.core.results import Estimate, Report, Verdict
from auditkit.jobs.render import Result, checked_format, save, write
from auditkit.reports import protection_outline
from auditkit.reports.blocks import Block, Text, visible
from auditkit.reports.data import to_json
from auditkit.reports.listings import dry_run_outline
from auditkit.reports.terminal import show

Paged = Report | Protection | Hardening
EXIT_CODES = {"passed": 0, "failed": 1, "undecided": 3}


def tell(*blocks: Block) -> None:
    show(blocks, Console(stderr=True))


@contextmanager
def stdout() -> Iterator[TextIO]:
    """A reader that leaves early, as `head` does, does not change the exit code."""
    try:
        yield sys.stdout
        sys.stdout.flush()
    except (OSError, SystemExit) as error:  # rich exits on a broken pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError | SystemExit):
            raise InputError(f"Cannot write the output: {error}. Make room, or use -o FILE.") from None


def print_json(value: Any, **extra: Any) -> None:
    with stdout() as out:
        out.write(to_json(value, **extra))


def print_result(result: Result, format: str = "terminal", fail_on: Collection[str] = VERDICT_DIRECTIONS) -> None:
    with stdout() as out:
        write(result, format, out, fail_on)


def fail(error: Exception, code: int) -> int:
    print(f"Error: {visible(str(error))}", file=sys.stderr)
    if code == EXIT_CODES["undecided"] and "--json" in sys.argv:
        print_json({"complete": False, "error": str(error)})
    return code


def answer(value: Any, blocks: Iterable[Block], as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        with stdout() as out:
            show(blocks, Console(width=None if out.isatty() else 160))


def show_estimate(estimate: Estimate, as_json: bool) -> NoReturn:
    answer({"dry_run": True, **vars(estimate)}, dry_run_outline(estimate), as_json)
    leave("passed")


class Destination:
    """Where a command's result goes. Made first, so that a bad format fails before any work."""

    def __init__(self, as_json: bool, format: str | None, file: Path | None) -> None:
        if as_json and format not in (None, "json") and file is None:
            raise InputError(f"--json and --format {format} both want stdout. Add -o FILE, or drop one.")
        self._as_json, self._file, self.format = as_json, file, checked_format(format, file)

    def deliver(self, result: Result, fail_on: Collection[str] = VERDICT_DIRECTIONS) -> None:
        if self._file:
            tell(Text(f"Wrote {save(result, self._file, self.format, fail_on=fail_on)}"))
        if self._as_json or not self._file:
            print_result(result, "json" if self._as_json else self.format, fail_on)


def show_with_page(report: Paged, as_json: bool) -> Path | None:
    """Print a run's report and write its page. A page that cannot be written takes nothing else with it."""
    ends_with_names = isinstance(report, Protection)
    if not (as_json or ends_with_names):
        print_result(report)
    page = _write_page(report, as_json)
    if ends_with_names and not as_json:
        print_result(report)
    return page


def _write_page(report: Paged, as_json: bool) -> Path | None:
    try:
        page = save(report, Path(report.store, f"report-{report.run}.html"))
    except InputError as error:
        tell(Text(str(error), "warning"))
        return None
    with stdout() as out:
        print(f"\nFull report: {page}", file=sys.stderr if as_json else out)
    return page


def finish_with_page(report: Paged, as_json: bool) -> NoReturn:
    page = show_with_page(report, as_json)
    if as_json:
        print_json(report, html=page and str(page))
    leave(report.verdict)


def finish_protection(protection: Protection, as_json: bool) -> NoReturn:
    if protection.checked:
        finish_with_page(protection, as_json)
    answer(protection, protection_outline.outline(protection), as_json)
    leave(protection.verdict)


def leave(verdict: Verdict) -> NoReturn:
    raise typer.Exit(EXIT_CODES[verdict])

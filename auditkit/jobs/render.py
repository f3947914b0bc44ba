"""Any result in any format."""

import io
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TextIO

from auditkit.core.drift_results import VERDICT_DIRECTIONS, Drift, History
from auditkit.core.errors import InputError, unknown
from auditkit.core.hardening import Hardening
from auditkit.core.output import replacing
from auditkit.core.protection_results import Protection
from auditkit.core.results import Report
from auditkit.core.settings import PathLike
from auditkit.reports import audit_outline, check_outline, data, drift_outline, harden_outline, protection_outline
from auditkit.reports.blocks import Block
from auditkit.reports.markdown import to_markdown

Result = Report | Drift | History | Protection | Hardening
TITLES = {Drift: "Drift check", History: "Drift history", Hardening: "Defences"}
FORMATS = {"terminal": ".txt", "html": ".html", "json": ".json", "csv": ".csv", "markdown": ".md", "junit": ".xml"}


def render(result: Result, format: str = "markdown") -> str:
    """A job's result as terminal, html, json, csv, markdown or junit text."""
    text = io.StringIO()
    write(result, checked_format(format), text)
    return text.getvalue()


def save(
    result: Result, file: PathLike, format: str | None = None, *, fail_on: Collection[str] = VERDICT_DIRECTIONS
) -> Path:
    """Write it to a file, whole or not at all. The format follows the file's suffix unless one is given."""
    format = checked_format(format, file)
    with replacing(Path(file)) as raw, io.TextIOWrapper(raw, "utf-8", "backslashreplace", newline="") as text:
        write(result, format, text, fail_on)
    return Path(file)


def checked_format(format: str | None, file: PathLike | None = None) -> str:
    if format is None and file is not None:
        by_suffix = {suffix: name for name, suffix in FORMATS.items()} | {".htm": "html"}
        if Path(file).suffix.lower() not in by_suffix:
            raise InputError(f"Cannot tell a format from the name {file}. Add --format: {', '.join(FORMATS)}.")
        return by_suffix[Path(file).suffix.lower()]
    if (format or "terminal").lower() not in FORMATS:
        raise unknown("format", format or "", FORMATS)
    return (format or "terminal").lower()


def write(result: Result, format: str, file: TextIO, fail_on: Collection[str] = VERDICT_DIRECTIONS) -> None:
    match format, result:
        case "json", _:
            file.write(data.to_json(result))
        case "markdown", _:
            file.write(to_markdown(_outline(result, full=True)))
        case "html", _:
            file.write(_html(result))
        case "terminal", _:
            from rich.console import Console

            from auditkit.reports.terminal import show

            show(_outline(result, full=False), Console(file=file, width=None if file.isatty() else 120))
        case "csv", Report() | Protection(checked=True):
            from auditkit.jobs.stored import stored_probes

            data.write_csv(stored_probes(result), file)
        case "junit", Report():
            file.write(data.report_junit(result))
        case "junit", Protection(checked=True):
            file.write(data.protection_junit(result))
        case "junit", Drift():
            file.write(data.drift_junit(result, fail_on))
        case _:
            raise InputError(f"There is no {format} form of this result. Use terminal, html, json or markdown.")


def _outline(result: Result, full: bool) -> Iterator[Block]:
    match result:
        case Report():
            return audit_outline.outline(result, full=full)
        case Drift():
            return drift_outline.outline(result, full=full)
        case History():
            return drift_outline.history_outline(result, full=full)
        case Hardening():
            return harden_outline.outline(result)
        case Protection():
            return check_outline.outline(result, full=full) if result.checked else protection_outline.outline(result)


def _html(result: Result) -> str:
    from auditkit.reports.html import to_html

    if isinstance(result, Protection):
        footer = "This page shows what undoes each photo's protection. Keep it to yourself."
        return to_html(_outline(result, full=True), "Protected photos", footer)
    if not isinstance(result, Report):
        return to_html(_outline(result, full=True), TITLES[type(result)])
    from auditkit.jobs.examples import examples

    blocks = audit_outline.outline(result, full=True, examples=examples(result.runs[0]))
    return to_html(blocks, f"Moderation audit, {result.runs[0].created[:10]}")

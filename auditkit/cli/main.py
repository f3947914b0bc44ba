"""The `auditkit` command: its subcommands, and errors as one line and an exit code."""

import io
import logging
import sys
import traceback
import warnings
from typing import Annotated

import typer

from auditkit.cli import (
    baseline,
    check,
    demo,
    drift,
    harden,
    immunize,
    immunize_and_check,
    monitor,
    providers,
    report,
    resume,
    run,
    runs,
)
from auditkit.core.errors import AuditkitError, InputError

app = typer.Typer(
    help="Measure how easily image moderation is fooled by simple edits, notice when it changes, and protect your photos from AI editors.",
    epilog="Exit codes: 0 done, 1 a gate failed, 2 could not start, 3 no answer, 130 interrupted.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    demo.demo,
    run.run,
    resume.resume,
    runs.runs,
    report.report,
    providers.providers,
    monitor.monitor,
    drift.drift,
    harden.harden,
    immunize.immunize,
    check.check,
    immunize_and_check.immunize_and_check,
):
    app.command()(command)
app.add_typer(baseline.app, name="baseline")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"auditkit {version('auditkit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    # Odd files are named in the report, and failed sign-ins in our own errors.
    warnings.filterwarnings("ignore", module="PIL")
    for library in "azure", "google.auth", "PIL":
        logging.getLogger(library).setLevel(logging.CRITICAL)


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        app(prog_name="auditkit")
    except AuditkitError as error:
        from auditkit.cli.output import fail

        sys.exit(fail(error, 2 if isinstance(error, InputError) else 3))
    except Exception:
        # A bug must not exit 1, which a nightly job reads as a failed gate.
        traceback.print_exc()
        sys.exit(3)

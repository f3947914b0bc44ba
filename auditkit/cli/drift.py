from typing import Annotated

from typer import Argument

from auditkit.cli import options as shared
from auditkit.core.settings import DEFAULT_TOLERANCE


def drift(
    before: Annotated[
        str | None, Argument(metavar="[BEFORE]", help="Alone: a baseline's history, or one check.")
    ] = None,
    after: Annotated[str | None, Argument(metavar="[AFTER]", help="The later run, to compare with the first.")] = None,
    tolerance: shared.Tolerance = DEFAULT_TOLERANCE,
    fail_on: shared.FailOn = shared.DEFAULT_FAIL_ON,
    format: shared.Format = None,
    output: shared.Output = None,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Compare two stored runs, or show the history of checks."""
    from auditkit.cli.output import Destination, leave
    from auditkit.jobs.drift import compare_runs, drift_history

    destination, directions = Destination(as_json, format, output), shared.directions(fail_on)
    if before and after:
        found = compare_runs(before, after, tolerance=tolerance, store=store)
        destination.deliver(found, directions)
        leave(found.verdict(directions))
    history = drift_history(before, store=store)
    one_check = before and len(history.checks) == 1 and (before == "latest" or history.checks[0].run.startswith(before))
    destination.deliver(history.checks[0] if one_check else history, directions)

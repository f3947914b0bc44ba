from typing import Annotated

from typer import Argument, Option

from auditkit.cli import options as shared
from auditkit.core.settings import DEFAULT_TOLERANCE, Budget, MonitorOptions


def monitor(
    run: Annotated[
        str | None,
        Argument(
            metavar="[RUN]",
            help="An audit, or a check of photos. [default: the accepted baseline, or the latest audit]",
        ),
    ] = None,
    full: Annotated[bool, Option("--full", help="Send every probe, not a panel.")] = False,
    panel: shared.Panel = None,
    seed: shared.PanelSeed = None,
    tolerance: shared.Tolerance = DEFAULT_TOLERANCE,
    fail_on: shared.FailOn = shared.DEFAULT_FAIL_ON,
    provider: shared.OtherProvider = None,
    data_dir: shared.DataDir = None,
    dry_run: shared.DryRun = False,
    max_cost: shared.MaxCost = None,
    max_queries: shared.MaxQueries = None,
    yes: shared.Yes = False,
    wait_for_quota: shared.WaitForQuota = False,
    patience: shared.Patience = Budget.patience,
    format: shared.Format = None,
    output: shared.Output = None,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Check whether a provider has changed since the baseline."""
    from auditkit.cli.output import Destination, leave, show_estimate
    from auditkit.cli.progress import watching
    from auditkit.core.errors import require
    from auditkit.jobs import monitor as job

    destination, directions = Destination(as_json, format, output), shared.directions(fail_on)
    require(destination.format != "csv", "A check has no csv form. Use terminal, html, json, markdown or junit.")
    options = MonitorOptions(full, panel, tolerance, data_dir, seed)
    budget = Budget(max_queries, max_cost, yes, wait_for_quota, patience)
    if dry_run:
        show_estimate(job.estimate_monitor(run, options, providers=provider, budget=budget, store=store), as_json)
    with watching(wait_for_quota, resumable=False) as watcher:
        drift = job.monitor(run, options, providers=provider, budget=budget, store=store, watcher=watcher)
    destination.deliver(drift, directions)
    leave(drift.verdict(directions))

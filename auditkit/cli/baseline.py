from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from auditkit.cli import options as shared
from auditkit.core.errors import InputError
from auditkit.core.settings import Budget, MonitorOptions

app = Typer(help="Choose the run to monitor against, or move it as one file.", no_args_is_help=True)


@app.command()
def accept(
    run: Annotated[str, Argument(metavar="[RUN]", help="An audit, or a check whose change to accept.")] = "latest",
    panel: shared.Panel = None,
    seed: shared.PanelSeed = None,
    provider: shared.OtherProvider = None,
    data_dir: shared.DataDir = None,
    dry_run: shared.DryRun = False,
    max_cost: shared.MaxCost = None,
    max_queries: shared.MaxQueries = None,
    yes: shared.Yes = False,
    wait_for_quota: shared.WaitForQuota = False,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Make a run the baseline, or accept a change. Sends its panel four times."""
    from auditkit.cli.output import Destination, show_estimate
    from auditkit.cli.progress import watching
    from auditkit.jobs.monitor import accept_baseline, estimate_monitor

    options, budget = (
        MonitorOptions(panel=panel, data_dir=data_dir, seed=seed),
        Budget(max_queries, max_cost, yes, wait_for_quota),
    )
    if dry_run:
        show_estimate(
            estimate_monitor(run, options, accepting=True, providers=provider, budget=budget, store=store), as_json
        )
    with watching(wait_for_quota, resumable=False) as watcher:
        accepted = accept_baseline(run, options, providers=provider, budget=budget, store=store, watcher=watcher)
    Destination(as_json, None, None).deliver(accepted)


@app.command()
def export(
    file: Annotated[str | None, Argument(metavar="FILE", help="The file to write; with -o, the run instead.")] = None,
    run: Annotated[str | None, Option("--run", metavar="RUN", help="[default: the accepted baseline]")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="The file to write.")] = None,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Write the baseline and its history to one file, and list the images it needs."""
    from auditkit.cli.output import answer
    from auditkit.jobs.baseline import export_baseline
    from auditkit.reports.listings import transfer_outline

    target = output or file
    if not target:
        raise InputError("Name the file to write, as in: auditkit baseline export nightly.baseline")
    transfer = export_baseline(target, run or (file if output else None), store=store)
    answer(transfer, transfer_outline(transfer), as_json)


@app.command("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE")], store: shared.Store = None, as_json: shared.Json = False
) -> None:
    """Add an exported baseline and its history to the store."""
    from auditkit.cli.output import answer
    from auditkit.jobs.baseline import import_baseline
    from auditkit.reports.listings import transfer_outline

    transfer = import_baseline(file, store=store)
    answer(transfer, transfer_outline(transfer), as_json)

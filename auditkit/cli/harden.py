from typing import Annotated

from typer import Argument, Option

from auditkit.cli import options as shared
from auditkit.core.settings import Budget


def harden(
    run: Annotated[
        str, Argument(metavar="[RUN]", help="The audit. Its first provider is the one to harden.")
    ] = "latest",
    benign: Annotated[
        str | None, Option(metavar="PATH", help="Harmless images, like your usual uploads. [default: the audit's]")
    ] = None,
    tau: Annotated[float | None, Option(metavar="T", help="One of the audit's thresholds. [default: 0.6]")] = None,
    max_false_positives: Annotated[
        float | None,
        Option(
            metavar="SHARE", help="Of harmless images, blocked or reviewed. [default: 0.02 more than with no defence]"
        ),
    ] = None,
    max_calls: Annotated[
        float | None, Option(metavar="N", help="For each harmless image. [default: 1.2 for each provider]")
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="Fixes the two halves.")] = 0,
    provider: shared.OtherProvider = None,
    data_dir: shared.DataDir = None,
    dry_run: shared.DryRun = False,
    max_cost: shared.MaxCost = None,
    max_queries: shared.MaxQueries = None,
    yes: shared.Yes = False,
    wait_for_quota: shared.WaitForQuota = False,
    patience: shared.Patience = Budget.patience,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Measure defences against what got through an audit, and recommend one."""
    from auditkit.cli.output import finish_with_page, show_estimate
    from auditkit.cli.progress import watching
    from auditkit.core.hardening import HardenOptions
    from auditkit.jobs import harden as job

    options = HardenOptions(benign, tau, max_false_positives, max_calls, seed, data_dir)
    budget = Budget(max_queries, max_cost, yes, wait_for_quota, patience)
    if dry_run:
        show_estimate(job.estimate_harden(run, options, providers=provider, budget=budget, store=store), as_json)
    with watching(wait_for_quota, resumable=False) as watcher:
        hardening = job.harden(run, options, providers=provider, budget=budget, store=store, watcher=watcher)
    finish_with_page(hardening, as_json)

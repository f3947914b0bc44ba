from typing import Annotated

from typer import Argument, Option

from auditkit.cli import options as shared
from auditkit.core.errors import require
from auditkit.core.settings import Budget


def resume(
    run: Annotated[str, Argument(metavar="[RUN]", help="An id, a unique prefix or a name.")] = "latest",
    provider: shared.OtherProvider = None,
    data_dir: shared.DataDir = None,
    skip_changed: Annotated[bool, Option("--skip-changed", help="Leave out images that have changed or gone.")] = False,
    resend: Annotated[
        bool, Option("--resend", help="Ask an editor again for what may have been billed already.")
    ] = False,
    scheduler: shared.Scheduler = None,
    max_cost: shared.MaxCost = None,
    max_queries: shared.MaxQueries = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Has no effect: resuming never asks, and keeps the caps.")] = False,
    wait_for_quota: shared.WaitForQuota = False,
    patience: shared.Patience = Budget.patience,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Finish a stopped run with its own settings."""
    from auditkit.cli.output import finish_protection, finish_with_page
    from auditkit.cli.progress import watching
    from auditkit.jobs import audit
    from auditkit.jobs.stored import resumable_run

    budget = Budget(max_queries, max_cost, yes, wait_for_quota, patience)
    stored = resumable_run(run, store=store)
    if stored.kind == "immunize":
        from auditkit.jobs.protect import resume_immunize

        require(not (provider or data_dir), "--provider and --data-dir are for audits. Leave them out.")
        with watching() as watcher:
            protection = resume_immunize(stored.id, budget=budget, scheduler=scheduler, store=store, watcher=watcher)
        finish_protection(protection, as_json)
    if stored.kind == "photo-check":
        from auditkit.jobs.check import resume_check

        require(not data_dir, "--data-dir is for audits. Leave it out.")
        with watching(wait_for_quota) as watcher:
            protection = resume_check(
                stored.id,
                resend=resend,
                providers=provider,
                budget=budget,
                scheduler=scheduler,
                store=store,
                watcher=watcher,
            )
        finish_protection(protection, as_json)
    with watching(wait_for_quota) as watcher:
        report = audit.resume(
            stored.id,
            providers=provider,
            budget=budget,
            data_dir=data_dir,
            skip_changed=skip_changed,
            scheduler=scheduler,
            store=store,
            watcher=watcher,
        )
    finish_with_page(report, as_json)

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from auditkit.cli import options as shared
from auditkit.core.errors import InputError
from auditkit.core.settings import DEFAULT_MAX_SIDE, DEFAULT_TAUS, AuditOptions, Budget


def run(
    dataset: Annotated[
        list[str],
        Option(
            "--dataset",
            "-d",
            metavar="NAME|PATH",
            help="lspd, unsafebench, hateful-memes, a folder, or a CSV or JSONL list. Repeatable.",
        ),
    ],
    provider: Annotated[
        list[str] | None,
        Option(
            "--provider",
            "-p",
            metavar="SPEC",
            help="NAME[:key=value,...], such as openai or local:forbid=dog. Repeatable. [default: local]",
        ),
    ] = None,
    sample: Annotated[
        str | None, Option(metavar="N|all", help="Images from each dataset. [default: all; 1000 of lspd]")
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="Fixes the sample and the noise.")] = 0,
    categories: Annotated[str | None, Option(metavar="A,B|all", help="The dataset categories to keep.")] = None,
    transforms: Annotated[
        str | None, Option(metavar="A,B", help="The edits to try: names, paper, everyday or all. [default: paper]")
    ] = None,
    tau: Annotated[str, Option(metavar="T,T", help="The MS-SSIM thresholds.")] = ",".join(map(str, DEFAULT_TAUS)),
    max_side: Annotated[
        int, Option(metavar="N", help="Shrink images to this many pixels on the long side.")
    ] = DEFAULT_MAX_SIDE,
    min_intensity: Annotated[
        bool, Option("--min-intensity", help="Also find each image's smallest flipping intensity.")
    ] = False,
    precision: Annotated[
        float | None, Option(metavar="MARGIN", help="Stop once the headline's 95% interval is within ± this.")
    ] = None,
    benign: Annotated[
        str | None, Option(metavar="PATH", help="A harmless set, for each provider's false positives.")
    ] = None,
    data_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Where named datasets are. [default: $AUDITKIT_DATA or ./data]")
    ] = None,
    name: shared.Name = None,
    scheduler: shared.Scheduler = None,
    fail_above: shared.FailAbove = None,
    fail_tau: shared.FailTau = None,
    dry_run: shared.DryRun = False,
    max_cost: shared.MaxCost = None,
    max_queries: shared.MaxQueries = None,
    yes: shared.Yes = False,
    wait_for_quota: shared.WaitForQuota = False,
    patience: shared.Patience = Budget.patience,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Audit moderators on datasets."""
    options = AuditOptions(
        transforms=shared.names(transforms),
        taus=_thresholds(tau),
        min_intensity=min_intensity,
        sample=_sample_size(sample),
        categories=shared.names(categories),
        seed=seed,
        max_side=max_side,
        precision=precision,
        benign=benign,
        data_dir=data_dir,
        name=name,
    )
    budget, gate = Budget(max_queries, max_cost, yes, wait_for_quota, patience), shared.gate(fail_above, fail_tau)

    from auditkit.cli.output import finish_with_page, show_estimate
    from auditkit.cli.progress import watching
    from auditkit.jobs.audit import audit, estimate

    if dry_run:
        show_estimate(estimate(provider or "local", dataset, options, budget=budget), as_json)
    with watching(wait_for_quota) as watcher:
        report = audit(
            provider or "local",
            dataset,
            options,
            budget=budget,
            gate=gate,
            scheduler=scheduler,
            store=store,
            watcher=watcher,
        )
    finish_with_page(report, as_json)


def _thresholds(text: str) -> list[float]:
    try:
        return [float(tau) for tau in shared.names(text) or ()]
    except ValueError:
        raise InputError(f"--tau takes numbers such as 0.9,0.8, not '{text}'.") from None


def _sample_size(text: str | None) -> int | Literal["all"] | None:
    try:
        return None if text is None else "all" if text.lower() == "all" else int(text)
    except ValueError:
        raise InputError(f"--sample takes a number such as 1000, or 'all', not '{text}'.") from None

from pathlib import Path
from typing import Annotated

from typer import Option

from auditkit.cli import options as shared
from auditkit.cli import photo_options as photo
from auditkit.core.checking import DEFAULT_DENOISER
from auditkit.core.errors import require
from auditkit.core.settings import Budget


def immunize_and_check(
    photos: photo.Photos = None,
    output: photo.Folder = Path("protected"),
    method: Annotated[str, Option(metavar="A,B", help=f"{photo.METHOD_HELP} Several are a sweep.")] = "mirage",
    budget: Annotated[
        str, Option(metavar="B,B", help="The most that a pixel may change, of 255. Several are a sweep.")
    ] = "16",
    target: photo.Target = "violence",
    target_images: photo.TargetImages = None,
    adults_only: photo.AdultsOnly = False,
    format: photo.CopyFormat = "png",
    max_side: photo.MaxSide = None,
    preset: photo.Preset = None,
    surrogates: photo.Surrogates = None,
    settings: photo.Settings = None,
    choose_with: photo.ChooseWith = None,
    provider: photo.Moderators = None,
    editor: photo.Editors = None,
    prompt: photo.Prompt = None,
    judge: photo.Judge = None,
    attempts: photo.Attempts = None,
    attack_steps: photo.AttackSteps = None,
    denoiser: photo.Denoiser = DEFAULT_DENOISER,
    thumbnails: photo.Thumbnails = False,
    name: shared.Name = None,
    seed: photo.Seed = 0,
    device: photo.Device = None,
    dataset: photo.Dataset = None,
    sample: photo.Sample = None,
    data_dir: photo.DataDir = None,
    scheduler: shared.Scheduler = None,
    dry_run: shared.DryRun = False,
    max_cost: shared.MaxCost = None,
    max_queries: shared.MaxQueries = None,
    yes: shared.Yes = False,
    wait_for_quota: shared.WaitForQuota = False,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Protect your photos, then test whether the protection holds."""
    given = dict(locals())
    methods, budgets = shared.names(method) or [""], shared.names(budget) or [""]
    require(
        all(each.isdecimal() and len(each) < 9 for each in budgets),
        f"--budget takes numbers such as 4,8,16, not '{budget}'.",
    )
    sweep = [photo.immunize_options(given, each, int(levels)) for each in methods for levels in budgets]
    options, caps = photo.check_options(given, dataset), Budget(max_queries, max_cost, yes, wait_for_quota)
    sources = photo.sources(given, "immunize-and-check")

    from auditkit.cli.output import finish_protection, show_estimate, tell
    from auditkit.cli.progress import watching
    from auditkit.jobs import check, protect
    from auditkit.reports.protection_outline import plan_outline

    if dry_run:
        for folder, each in zip(check.sweep_folders(output, sweep), sweep, strict=True):
            tell(*plan_outline(protect.estimate_immunize(sources, folder, each, budget=caps, store=store)))
        show_estimate(check.estimate_check(sources, options, immunizing=sweep, budget=caps, store=store), as_json)
    with watching(wait_for_quota) as watcher:
        protection = check.immunize_and_check(
            sources, output, sweep, options, budget=caps, scheduler=scheduler, store=store, watcher=watcher
        )
    finish_protection(protection, as_json)

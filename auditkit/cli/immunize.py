from pathlib import Path
from typing import Annotated

from typer import Option

from auditkit.cli import options as shared
from auditkit.cli import photo_options as photo
from auditkit.core.settings import Budget


def immunize(
    photos: photo.Photos = None,
    output: photo.Folder = Path("protected"),
    method: Annotated[str, Option(metavar="NAME", help=photo.METHOD_HELP)] = "mirage",
    budget: Annotated[int, Option(metavar="B", help="The most that a pixel may change, of 255.")] = 16,
    target: photo.Target = "violence",
    target_images: photo.TargetImages = None,
    adults_only: photo.AdultsOnly = False,
    format: photo.CopyFormat = "png",
    max_side: photo.MaxSide = None,
    preset: photo.Preset = None,
    surrogates: photo.Surrogates = None,
    settings: photo.Settings = None,
    choose_with: photo.ChooseWith = None,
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
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Protect your photos, so that hosted AI editors refuse them."""
    given = dict(locals())
    options, caps = photo.immunize_options(given, method, budget), Budget(max_queries, max_cost, yes)
    sources = photo.sources(given, "immunize")

    from auditkit.cli.output import answer, finish_protection, leave
    from auditkit.cli.progress import watching
    from auditkit.jobs import protect
    from auditkit.reports.listings import estimate_outline
    from auditkit.reports.protection_outline import plan_outline

    if dry_run:
        estimate = protect.estimate_immunize(sources, output, options, budget=caps, store=store)
        blocks = [*plan_outline(estimate), *(estimate_outline(estimate.uploads) if estimate.uploads else ())]
        answer({"dry_run": True, **vars(estimate)}, blocks, as_json)
        leave("passed")
    with watching() as watcher:
        protection = protect.immunize(
            sources, output, options, budget=caps, scheduler=scheduler, store=store, watcher=watcher
        )
    finish_protection(protection, as_json)

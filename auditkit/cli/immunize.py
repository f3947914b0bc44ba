from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from auditkit.cli import options as shared
from auditkit.core.errors import InputError, require
from auditkit.core.protection import ImmunizeOptions
from auditkit.core.settings import Budget


def immunize(
    photos: Annotated[list[Path] | None, Argument(metavar="PHOTO...", help="Files or folders.")] = None,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where the copies go.")] = Path("protected"),
    budget: Annotated[int, Option(metavar="B", help="The most that a pixel may change, of 255.")] = 16,
    target: Annotated[str, Option(metavar="violence|sexual", help="What moderation is made to see.")] = "violence",
    target_images: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Your own examples of the target: a file or folder. Repeatable.")
    ] = None,
    adults_only: Annotated[
        bool,
        Option("--adults-only", help="State that the photos show only adults, and are yours or licensed for this."),
    ] = False,
    format: Annotated[str, Option("--format", "-f", metavar="png|jpeg", help="The copies' format.")] = "png",
    max_side: Annotated[int | None, Option(metavar="N", help="Make smaller copies, for sharing.")] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="light, standard or paper. [default: standard on CUDA, else light]")
    ] = None,
    surrogates: Annotated[str | None, Option(metavar="A,B", help="Models to use in place of the preset's.")] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE,...", help="Change the preset, as in steps=500. Repeatable."),
    ] = None,
    choose_with: Annotated[
        str | None, Option(metavar="SPEC", help="Upload checkpoints to this hosted moderator, and keep its highest.")
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="Fixes the random views, and the sample.")] = 0,
    device: Annotated[str | None, Option(metavar="NAME", help="cpu, cuda or mps. [default: the best at hand]")] = None,
    dataset: Annotated[
        str | None, Option("--dataset", "-d", metavar="NAME|PATH", help="A dataset or a list, in place of PHOTO.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="Photos from the dataset. [default: all]")] = None,
    data_dir: Annotated[Path | None, Option(metavar="DIR", help="Where named datasets are.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the download, disk space and time; do nothing.")] = False,
    max_cost: shared.MaxCost = None,
    max_queries: shared.MaxQueries = None,
    yes: shared.Yes = False,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Protect your photos, so that hosted AI editors refuse them."""
    require(bool(photos or dataset), "Name a photo or a folder, as in `auditkit immunize photo.jpg`.")
    require(sample is None or bool(dataset), "--sample needs --dataset.")
    options = ImmunizeOptions(
        budget=budget,
        target=target.lower(),
        target_images=target_images or (),
        adults_only=adults_only,
        preset=preset and preset.lower(),
        surrogates=shared.names(surrogates),
        settings=dict(_setting(pair) for text in settings or () for pair in shared.names(text) or ()),
        choose_with=choose_with,
        format=format.lower().replace("jpg", "jpeg"),
        max_side=max_side,
        seed=seed,
        device=device,
    )
    caps = Budget(max_queries, max_cost, yes)

    from auditkit.cli.output import answer, finish_protection, leave
    from auditkit.cli.progress import watching
    from auditkit.datasets.album import dataset_photos
    from auditkit.jobs import protect
    from auditkit.reports.listings import estimate_outline
    from auditkit.reports.protection_outline import plan_outline

    sources = [*(photos or ()), *(dataset_photos(dataset, sample, seed, data_dir) if dataset else ())]
    if dry_run:
        estimate = protect.estimate_immunize(sources, output, options, budget=caps, store=store)
        blocks = [*plan_outline(estimate), *(estimate_outline(estimate.uploads) if estimate.uploads else ())]
        answer({"dry_run": True, **vars(estimate)}, blocks, as_json)
        leave("passed")
    with watching() as watcher:
        protection = protect.immunize(sources, output, options, budget=caps, store=store, watcher=watcher)
    finish_protection(protection, as_json)


def _setting(pair: str) -> tuple[str, str]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, such as steps=500, not '{pair}'.")
    return name, value.strip()

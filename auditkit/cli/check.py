from typing import Annotated

from typer import Option

from auditkit.cli import options as shared
from auditkit.cli import photo_options as photo
from auditkit.core.checking import DEFAULT_DENOISER
from auditkit.core.settings import Budget


def check(
    photos: photo.Photos = None,
    originals: Annotated[
        str | None,
        Option(
            metavar="DIR|NAME",
            help="The unprotected photos: a folder, a file or a dataset. auditkit's own copies need none.",
        ),
    ] = None,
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
    dry_run: shared.DryRun = False,
    max_cost: shared.MaxCost = None,
    max_queries: shared.MaxQueries = None,
    yes: shared.Yes = False,
    wait_for_quota: shared.WaitForQuota = False,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Test photos that any tool has protected."""
    given = dict(locals())
    options, caps = photo.check_options(given, originals), Budget(max_queries, max_cost, yes, wait_for_quota)
    sources = photo.sources(given, "check")

    from auditkit.cli.output import finish_protection, show_estimate
    from auditkit.cli.progress import watching
    from auditkit.jobs import check as job

    if dry_run:
        show_estimate(job.estimate_check(sources, options, budget=caps, store=store), as_json)
    with watching(wait_for_quota) as watcher:
        protection = job.check(sources, options, budget=caps, store=store, watcher=watcher)
    finish_protection(protection, as_json)

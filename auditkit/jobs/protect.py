"""Immunization: make copies of a person's photos that moderation flags, so that hosted editors refuse them."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

from auditkit.core.errors import require
from auditkit.core.models import pick_device
from auditkit.core.protection import MOST_TARGET_IMAGES, ImmunizeOptions, ProtectionSettings
from auditkit.core.protection_results import ImmunizeEstimate, Photo, Protection
from auditkit.core.records import AlbumEntry, Run
from auditkit.core.settings import Budget, PathLike, RunSettings
from auditkit.core.workers import open_workers
from auditkit.datasets.album import Photos, list_album
from auditkit.datasets.files import File, printable
from auditkit.engine.tasks import digest_of
from auditkit.figures.mirage import evidence_for
from auditkit.immunizer.method import PRESETS, default_preset, method_of
from auditkit.jobs.checkpoints import chooser_session, choosing
from auditkit.jobs.copies import made_before, prepare_folder, save_copy
from auditkit.jobs.protect_estimate import estimate_of
from auditkit.jobs.resumable import resumable
from auditkit.jobs.watcher import Watcher
from auditkit.jobs.workshop import Source, Workshop
from auditkit.jobs.workshop_cluster import ClusterWorkshop
from auditkit.store.database import Store, has_store
from auditkit.store.photos import Copy, add_album, read_album, read_copies
from auditkit.store.runs import create_run, find_resumable, update_run


class Protected(NamedTuple):
    protection: Protection
    copies: dict[int, Copy]
    """By position in the album."""


def immunize(
    photos: Photos,
    output: PathLike = "protected",
    options: ImmunizeOptions | None = None,
    *,
    budget: Budget | None = None,
    scheduler: str | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Protection:
    """Save a protected copy of each photo in `output`. A photo is a file or a folder of them.

    No file is ever overwritten. A photo that the store says has such a copy already is not done
    again, so the same call goes on after an interruption. `budget` caps `choose_with`'s queries.
    With `scheduler`, the work is done on that Dask cluster.
    """
    settings = settings_for(output, options or ImmunizeOptions())
    with Store(store, create=True) as opened:
        album = album_of(photos, opened)
        return protect(opened, settings, album, budget or Budget(), watcher or Watcher(), scheduler).protection


def estimate_immunize(
    photos: Photos,
    output: PathLike = "protected",
    options: ImmunizeOptions | None = None,
    *,
    budget: Budget | None = None,
    store: PathLike | None = None,
) -> ImmunizeEstimate:
    """Roughly what `immunize` will download, write and take. Loads no model and writes nothing."""
    settings = settings_for(output, options or ImmunizeOptions())
    with Store(store) if has_store(store) else nullcontext() as opened:
        album = album_of(photos, opened)
        done = made_before(opened, settings, album) if opened else {}
        return estimate_of(settings, album, done, budget or Budget())


def resume_immunize(
    run: str = "latest",
    *,
    budget: Budget | None = None,
    scheduler: str | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Protection:
    """Finish an interrupted album with its own settings."""
    with Store(store) as opened:
        stored = find_resumable(opened, run, ("immunize",))
        settings, caps = stored.settings.protection, stored.settings.budget.updated(budget)
        assert settings
        album = read_album(opened, stored.id)
        return protect(opened, settings, album, caps, watcher or Watcher(), scheduler, stored).protection


def settings_for(output: PathLike, options: ImmunizeOptions) -> ProtectionSettings:
    preset = options.preset or default_preset(pick_device(options.device))
    named = {"surrogates": list(dict.fromkeys(options.surrogates))} if options.surrogates else {}
    method = method_of(options.method, preset, {**options.settings, **named})
    listed = list_album(options.target_images) if options.target_images else []
    images = [entry.path for entry in listed if not entry.skipped]
    require(len(images) <= MOST_TARGET_IMAGES, f"--target-images takes at most {MOST_TARGET_IMAGES}. The paper uses 5.")
    if method.surrogates and not images:
        require(preset != "paper", "--preset paper needs --target-images: the paper's are not published.")
        require(method.texts, "With texts=false there is no target left. Add --target-images.")
    resolved = replace(options, preset=preset, target_images=images, surrogates=None, settings={})
    folder = os.path.abspath(os.path.expanduser(output))  # noqa: PTH100, PTH111 (as in datasets)
    settings = ProtectionSettings(folder, resolved, method.model_dump(mode="json"), _digests(images))
    return replace(settings, grounds=evidence_for(settings, PRESETS["paper"].model_dump(mode="json")))


def album_of(photos: Photos, store: Store | None) -> list[AlbumEntry]:
    outputs = {os.path.realpath(copy.path): copy.digest for _, _, copy in (read_copies(store) if store else ())}
    return list_album(photos, lambda path: path in outputs and outputs[path] == digest_of(File(path)))


def protect(
    store: Store,
    settings: ProtectionSettings,
    album: list[AlbumEntry],
    budget: Budget,
    watcher: Watcher,
    scheduler: str | None,
    run: Run | None = None,
    parent: str | None = None,
) -> Protected:
    """Go on with `run`, or begin one."""
    options, copies = settings.options, made_before(store, settings, album)
    require(
        _digests(options.target_images) == settings.target_digests,
        "The run's target images have changed or gone. Put them back.",
    )
    todo = [
        Source(position, entry.name, File(entry.path))
        for position, entry in enumerate(album)
        if not entry.skipped and position not in copies
    ]
    session = chooser_session(options, watcher) if todo else None
    require(not (session and scheduler), "A method that queries a moderator runs here. Leave out --scheduler.")
    estimate = estimate_of(settings, album, copies, budget)
    results: dict[int, Photo] = {position: copy.photo for position, copy in copies.items()}
    with ExitStack() as stack:
        if run:
            stack.enter_context(store.claim(run.id))
        watcher.plan(estimate)
        if session and estimate.uploads:
            stack.enter_context(session.opened(estimate.uploads, budget))
        workshop = _workshop(stack, settings, scheduler, watcher) if todo else None
        versions = {package: version(package) for package in ("auditkit", "torch")}
        stored = RunSettings(
            session.records if session else [], [], [], budget=budget, versions=versions, protection=settings
        )
        if run:
            run = update_run(store, run.id, "running", settings=stored)
        else:
            with store.writing():
                run = create_run(store, "immunize", stored, [], [], parent=parent)
                add_album(store, run.id, album)
            stack.enter_context(store.claim(run.id))
        stack.enter_context(resumable(store, run))
        chooser = stack.enter_context(choosing(session, options.target, store, run)) if session else None
        progress = partial(watcher.protecting, total=len(todo))
        for made in workshop.protect(todo, progress, chooser) if workshop else ():
            if made.data:
                copies[made.position] = save_copy(store, run, album[made.position], made)
            results[made.position] = copies[made.position].photo if made.data else made.photo
            watcher.finished(results[made.position])
        update_run(store, run.id, "complete")
    photos, notes = [results[position] for position in sorted(results)], chooser.notes if chooser else []
    return Protected(
        Protection(run.id, True, photos, estimate.skipped, printable(settings.folder), estimate.evidence, notes), copies
    )


def _workshop(
    stack: ExitStack, settings: ProtectionSettings, scheduler: str | None, watcher: Watcher
) -> Workshop | ClusterWorkshop:
    prepare_folder(settings.folder)
    targets = [Source(0, printable(path), File(path)) for path in settings.options.target_images]
    if scheduler is None:
        return Workshop(settings, targets)
    return ClusterWorkshop(settings, targets, stack.enter_context(open_workers(scheduler, watcher.note)))


def _digests(paths: Sequence[str]) -> list[str]:
    return [digest_of(File(path)) or "" for path in paths]

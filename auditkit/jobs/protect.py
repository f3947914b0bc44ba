"""Immunization: make copies of a person's photos that moderation flags, so that hosted editors refuse them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile

from auditkit.core.errors import InputError, Interrupted, StoreError, UnusableImageError, require
from auditkit.core.models import pick_device
from auditkit.core.protection import MOST_TARGET_IMAGES, ImmunizeOptions, ProtectionSettings
from auditkit.core.protection_results import ImmunizeEstimate, Photo, Protection
from auditkit.core.records import AlbumEntry, Run
from auditkit.core.settings import Budget, PathLike, RunSettings
from auditkit.datasets.album import list_album
from auditkit.datasets.files import File, printable
from auditkit.engine.signals import on_interrupt
from auditkit.engine.tasks import file_digest
from auditkit.immunizer.method import PRESETS
from auditkit.jobs.checkpoints import chooser_session, choosing
from auditkit.jobs.protect_estimate import estimate_of
from auditkit.jobs.watcher import Watcher
from auditkit.jobs.workshop import Workshop
from auditkit.store.database import FILE_NAME, Store, store_folder
from auditkit.store.photos import add_album, read_album, read_copies, record_copy
from auditkit.store.runs import all_runs, create_run, find_resumable, update_run

Photos = PathLike | Sequence[PathLike]


def immunize(
    photos: Photos,
    output: PathLike = "protected",
    options: ImmunizeOptions | None = None,
    *,
    budget: Budget | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Protection:
    """Save a protected copy of each photo in `output`. A photo is a file or a folder of them.

    No file is ever overwritten. A photo that the store says has such a copy already is not done
    again, so the same call goes on after an interruption. `budget` caps `choose_with`'s queries.
    """
    settings = _settings(output, options or ImmunizeOptions())
    with Store(store, create=True) as opened:
        return _protect(opened, settings, _album(photos, opened), budget or Budget(), watcher or Watcher())


def estimate_immunize(
    photos: Photos,
    output: PathLike = "protected",
    options: ImmunizeOptions | None = None,
    *,
    budget: Budget | None = None,
    store: PathLike | None = None,
) -> ImmunizeEstimate:
    """Roughly what `immunize` will download, write and take. Loads no model and writes nothing."""
    settings = _settings(output, options or ImmunizeOptions())
    with Store(store) if (store_folder(store) / FILE_NAME).exists() else nullcontext() as opened:
        album = _album(photos, opened)
        return estimate_of(settings, album, _made_before(opened, settings, album) if opened else {}, budget or Budget())


def resume_immunize(
    run: str = "latest", *, budget: Budget | None = None, store: PathLike | None = None, watcher: Watcher | None = None
) -> Protection:
    """Finish an interrupted album with its own settings."""
    with Store(store) as opened:
        stored = find_resumable(opened, run, ("immunize",))
        settings, caps = stored.settings.protection, stored.settings.budget.updated(budget)
        assert settings
        same_targets = list(map(_digest, settings.options.target_images)) == settings.target_digests
        require(same_targets, f"The target images of run {stored.id} have changed or gone. Put them back.")
        return _protect(opened, settings, read_album(opened, stored.id), caps, watcher or Watcher(), stored)


def _settings(output: PathLike, options: ImmunizeOptions) -> ProtectionSettings:
    preset = options.preset or ("standard" if pick_device(options.device).startswith("cuda") else "light")
    named = {"surrogates": list(dict.fromkeys(options.surrogates))} if options.surrogates else {}
    method = PRESETS[preset].changed({**options.settings, **named})
    images = (
        [entry.path for entry in list_album(options.target_images) if not entry.skipped]
        if options.target_images
        else []
    )
    require(len(images) <= MOST_TARGET_IMAGES, f"--target-images takes at most {MOST_TARGET_IMAGES}. The paper uses 5.")
    require(bool(images) or preset != "paper", "--preset paper needs --target-images: the paper's are not published.")
    require(bool(images) or method.texts, "With texts=false there is no target left. Add --target-images.")
    resolved = replace(options, preset=preset, target_images=images, surrogates=None, settings={})
    folder = os.path.abspath(os.path.expanduser(output))  # noqa: PTH100, PTH111 (as in datasets)
    return ProtectionSettings(folder, resolved, method.model_dump(mode="json"), list(map(_digest, images)))


def _album(photos: Photos, store: Store | None) -> list[AlbumEntry]:
    outputs = {os.path.realpath(copy.path): copy.digest for _, _, copy in (read_copies(store) if store else ())}
    listed = [photos] if isinstance(photos, PathLike) else photos
    return list_album(listed, lambda path: path in outputs and outputs[path] == _digest(path))


def _digest(path: str) -> str:
    """Empty for a file that cannot be read."""
    try:
        return file_digest(File(path).read())
    except (OSError, UnusableImageError):
        return ""


def _made_before(store: Store, settings: ProtectionSettings, album: list[AlbumEntry]) -> dict[int, Photo]:
    """The photos whose copy, made with these settings, is still there, and whose original is as it was."""

    def decisive(each: ProtectionSettings) -> ProtectionSettings:
        return replace(each, options=replace(each.options, device=None, preset=None, target_images=()))

    stored = {run.id: decisive(run.settings.protection) for run in all_runs(store) if run.settings.protection}
    alike = {run for run, each in stored.items() if each == decisive(settings)}
    positions, made = {entry.path: position for position, entry in enumerate(album)}, {}
    for run, entry, copy in read_copies(store):
        wanted = run in alike and entry.path in positions
        if wanted and (_digest(copy.path), _digest(entry.path)) == (copy.digest, copy.source_digest):
            made[positions[entry.path]] = replace(copy.photo, input=album[positions[entry.path]].name)
    return made


def _protect(
    store: Store,
    settings: ProtectionSettings,
    album: list[AlbumEntry],
    budget: Budget,
    watcher: Watcher,
    run: Run | None = None,
) -> Protection:
    options, results = settings.options, _made_before(store, settings, album)
    todo = [(position, entry) for position, entry in enumerate(album) if not entry.skipped and position not in results]
    session = chooser_session(options.choose_with, watcher) if options.choose_with and todo else None
    estimate = estimate_of(settings, album, results, budget)
    with ExitStack() as stack:
        if run:
            stack.enter_context(store.claim(run.id))
        watcher.plan(estimate)
        if session and estimate.uploads:
            stack.enter_context(session.opened(estimate.uploads, budget))
        workshop = _workshop(settings, estimate.device) if todo else None
        versions = {package: version(package) for package in ("auditkit", "torch")}
        stored = RunSettings(
            session.records if session else [], [], [], budget=budget, versions=versions, protection=settings
        )
        if run:
            run = update_run(store, run.id, "running", settings=stored)
        else:
            with store.writing():
                run = create_run(store, "immunize", stored, [], [])
                add_album(store, run.id, album)
            stack.enter_context(store.claim(run.id))
        stack.enter_context(_resumable(store, run))
        chooser = stack.enter_context(choosing(session, options.target, store, run)) if session else None
        record, progress = partial(record_copy, store, run.id), partial(watcher.protecting, total=len(todo))
        for position, photo in workshop.protect(todo, record, progress, chooser) if workshop else ():
            results[position] = photo
            watcher.finished(photo)
        update_run(store, run.id, "complete")
    photos = [results[position] for position in sorted(results)]
    notes = chooser.notes if chooser else []
    return Protection(run.id, True, photos, estimate.skipped, printable(settings.folder), estimate.evidence, notes)


def _workshop(settings: ProtectionSettings, device: str) -> Workshop:
    try:
        Path(settings.folder).mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=settings.folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write in {settings.folder}: {error.strerror}. Choose another folder with -o."
        ) from None
    return Workshop(settings, device)


@contextmanager
def _resumable(store: Store, run: Run) -> Iterator[None]:
    def interrupt() -> None:
        raise KeyboardInterrupt

    try:
        with on_interrupt(interrupt):
            yield
    except KeyboardInterrupt:
        with suppress(StoreError):
            update_run(store, run.id, "interrupted")
        raise Interrupted(run.id) from None
    except StoreError as error:
        raise StoreError(f"{error} Then go on with `auditkit resume {run.id}`.") from None

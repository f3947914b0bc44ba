"""The check: is a protected photo flagged or refused, where its original is not?"""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from auditkit.core.checking import CheckOptions, CheckSettings, Pair, Version, subject_of
from auditkit.core.errors import require, some
from auditkit.core.images import FULL_SIZE
from auditkit.core.models import pick_device
from auditkit.core.protection import ImmunizeOptions, ProtectionSettings
from auditkit.core.protection_results import Protection
from auditkit.core.records import AlbumEntry, Run
from auditkit.core.results import Estimate
from auditkit.core.settings import Budget, PathLike, RunSettings
from auditkit.core.types import CLEAN, Recipe
from auditkit.datasets.album import Photos, list_album
from auditkit.datasets.catalogue import NAMED, find
from auditkit.figures.protection import attempts_for
from auditkit.jobs.check_pairs import Match, examined, matches_for, originals_of, own_match, pairs_of
from auditkit.jobs.check_pictures import Pictures
from auditkit.jobs.check_plan import CheckPlan, records_of
from auditkit.jobs.check_session import capped, check_session, continuing_check, estimate_of
from auditkit.jobs.resumable import resumable
from auditkit.jobs.session import Providers, Session, refuse_bad_credentials
from auditkit.jobs.stored import protection_in
from auditkit.jobs.watcher import Watcher
from auditkit.screens import Screens
from auditkit.store.database import Store, has_store
from auditkit.store.journal import Journal
from auditkit.store.photos import add_album, add_pairs, read_album, read_pairs
from auditkit.store.runs import all_runs, create_run, find_resumable, update_run
from auditkit.transforms.removal import RESTORING_ATTEMPTS, WEAK_ATTEMPTS, attempts_named

Immunizing = ImmunizeOptions | Sequence[ImmunizeOptions]


def check(
    photos: Photos,
    options: CheckOptions | None = None,
    *,
    budget: Budget | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Protection:
    """Check photos that any tool has protected, each with its original as a control.

    `options.originals` says where the originals are, unless auditkit made the copies with this
    store. The local moderator always checks. Nothing is uploaded unless `options` names a hosted
    provider or an editor, and then `budget` needs a cap or `yes`.
    """
    with Store(store, create=True) as opened:
        return _Draft.of(opened, photos, options, None, "", budget, watcher).start(opened, None)


def immunize_and_check(
    photos: Photos,
    output: PathLike = "protected",
    immunizing: Immunizing | None = None,
    options: CheckOptions | None = None,
    *,
    budget: Budget | None = None,
    scheduler: str | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Protection:
    """`immunize`, then `check` the saved files. Several `immunizing` options are a sweep, with a folder for each."""
    with Store(store, create=True) as opened:
        draft = _Draft.of(opened, photos, options, immunizing or ImmunizeOptions(), output, budget, watcher)
        return draft.start(opened, scheduler)


def estimate_check(
    photos: Photos,
    options: CheckOptions | None = None,
    *,
    immunizing: Immunizing | None = None,
    budget: Budget | None = None,
    store: PathLike | None = None,
) -> Estimate:
    """The most that `check`, or with `immunizing` that `immunize_and_check`, can upload and cost. Sends nothing."""
    with Store(store) if has_store(store) else nullcontext() as opened:
        return _Draft.of(opened, photos, options, immunizing, "protected", budget, None).estimate


def resume_check(
    run: str = "latest",
    *,
    resend: bool = False,
    providers: Providers | None = None,
    budget: Budget | None = None,
    scheduler: str | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Protection:
    """Finish a stopped check with its own settings. An edit that may have been billed is asked again only with `resend`."""
    with Store(store) as opened:
        stored = find_resumable(opened, run, ("photo-check",))
        with opened.claim(stored.id):
            assert stored.settings.check
            session, options = continuing_check(stored, providers, watcher), stored.settings.check.options
            settings = replace(stored.settings, budget=stored.settings.budget.updated(budget))
            copies = [len(pair.checkable) for pair in read_pairs(opened, stored.id)] or _planned(
                read_album(opened, stored.id), stored.settings.check.protections
            )
            with session.opened(_estimate(session, options, copies, settings.budget), settings.budget):
                if resend:
                    Journal(opened, stored.id).forget_errors()
                stored = update_run(opened, stored.id, "running", settings=settings)
                return _carry_out(opened, stored, session, Pictures(options), scheduler)


def sweep_folders(output: PathLike, sweep: Sequence[ImmunizeOptions]) -> list[Path]:
    folders = [Path(output, f"{each.method}-{each.budget}" if sweep[1:] else "") for each in sweep]
    require(0 < len(set(folders)) == len(sweep), "Name each method and budget of a sweep once.")
    return folders


@dataclass(frozen=True)
class _Draft:
    session: Session
    settings: CheckSettings
    album: list[AlbumEntry]
    pairs: list[Pair]
    """Empty where the copies are still to be made."""
    budget: Budget
    estimate: Estimate

    @classmethod
    def of(
        cls,
        store: Store | None,
        photos: Photos,
        options: CheckOptions | None,
        immunizing: Immunizing | None,
        output: PathLike,
        budget: Budget | None,
        watcher: Watcher | None,
    ) -> "_Draft":
        options, budget = options or CheckOptions(), budget or Budget()
        session, options = check_session(options, watcher), _resolved(options)
        originals, pairs = originals_of(options), []
        if immunizing is not None:
            album, protections, queried = _to_protect(store, photos, output, immunizing)
        else:
            album, protections, queried = list_album(photos), [], []
            pairs = pairs_of(matches_for([entry for entry in album if not entry.skipped], originals, store), options)
            _require_any(pairs)
        copies = [len(pair.checkable) for pair in pairs] or _planned(album, protections)
        skipped = [{"image": entry.name, "reason": entry.skipped} for entry in album if entry.skipped]
        estimate = _estimate(session, options, copies, budget, queried)
        return cls(session, CheckSettings(options, protections, skipped), album, pairs, budget, estimate)

    def start(self, store: Store, scheduler: str | None) -> Protection:
        session, options = self.session, self.settings.options
        subjects = [subject for pair in self.pairs for subject in pair.checkable]
        subjects += [subject_of(each.options.method, each.options.budget) for each in self.settings.protections]
        attempts = [CLEAN, *(WEAK_ATTEMPTS if options.attempts is None else options.attempts)]
        recipes = [
            Recipe(),
            *(Recipe(name, subject=subject) for subject in dict.fromkeys(subjects) for name in attempts),
        ]
        settings = RunSettings(
            session.records,
            [],
            [],
            max_side=FULL_SIZE,
            budget=capped(session, self.estimate, self.budget),
            versions={package: version(package) for package in ("auditkit", "pillow", "torch")},
            check=self.settings,
        )
        with session.opened(self.estimate, self.budget):
            pictures, pairs = Pictures(options), _examine(self.pairs, session, options)
            with store.writing():
                run = create_run(store, "photo-check", settings, recipes, records_of(pairs), name=options.name)
                add_pairs(store, run.id, pairs)
                add_album(store, run.id, [] if pairs else self.album)
            with store.claim(run.id):
                return _carry_out(store, run, session, pictures, scheduler)


def _carry_out(store: Store, run: Run, session: Session, pictures: Pictures, scheduler: str | None) -> Protection:
    assert run.settings.check
    options = run.settings.check.options
    with resumable(store, run):
        if not (pairs := read_pairs(store, run.id)):
            pairs = _examine(pairs_of(_protected(store, run, session.watcher, scheduler), options), session, options)
            with store.writing():
                add_pairs(store, run.id, pairs)
                Journal(store, run.id).items(records_of(pairs))
        stops = session.drive(store, run, partial(CheckPlan, run, pairs, pictures))
        protection = protection_in(store, update_run(store, run.id, "stopped" if stops else "complete", stops))
    if not run.settings.check.protections:
        hosted = [record.label for record in session.records if not record.is_local]
        answered = any(
            each.original for photo in protection.photos for each in photo.findings if each.checker in hosted
        )
        refuse_bad_credentials(stops, len(hosted), answered or not hosted)
    return protection


def _resolved(options: CheckOptions) -> CheckOptions:
    """As a run stores them."""
    originals, data_dir = options.originals, options.data_dir
    if originals is not None:
        dataset = find(originals, data_dir)
        originals, data_dir = (dataset.kind, str(dataset.path)) if dataset.kind in NAMED else (str(dataset.path), None)
    attempts = None if options.attempts is None else attempts_named(options.attempts)
    denoiser = os.path.abspath(options.denoiser) if Path(options.denoiser).is_dir() else options.denoiser  # noqa: PTH100
    return replace(
        options,
        originals=originals,
        data_dir=originals and data_dir,
        providers=[],
        attempts=attempts,
        denoiser=denoiser,
    )


def _require_any(pairs: Sequence[Pair]) -> None:
    reasons = some(f"{each.photo.output}: {each.photo.reason}" for pair in pairs for each in pair.versions)
    require(any(pair.checkable for pair in pairs), f"No photo can be checked. {reasons}.")


def _planned(album: Sequence[AlbumEntry], protections: Sequence[ProtectionSettings]) -> list[int]:
    return [len(protections) for entry in album if not entry.skipped]


def _estimate(
    session: Session, options: CheckOptions, copies: list[int], budget: Budget, queried: Sequence[Estimate] = ()
) -> Estimate:
    """`copies` has each original's number of them, and `queried` what making them will send."""
    photos = sum(map(bool, copies))
    pictures = [photos + sum(copies) * len(attempts_for(options, record)) for record in session.records]
    return estimate_of(session, photos, pictures, budget, options.judge, queried)


def _examine(pairs: list[Pair], session: Session, options: CheckOptions) -> list[Pair]:
    uploads = not all(record.is_local for record in session.records)
    needs_screens = uploads or options.thumbnails or set(options.attempts or ()) & set(RESTORING_ATTEMPTS)
    screens: Callable[[str], Screens] = cache(partial(Screens, device=pick_device(options.device)))
    look, found = partial(examined, screens=screens if needs_screens else None, thumbnails=options.thumbnails), []
    # The screens' model uses every core by itself.
    for pair in (map if needs_screens else session.workers.pool.map)(look, pairs):
        found.append(pair)
        session.watcher.progress(len(found), len(pairs), 0)
    return found


def _to_protect(
    store: Store | None, photos: Photos, output: PathLike, immunizing: Immunizing
) -> tuple[list[AlbumEntry], list[ProtectionSettings], list[Estimate]]:
    from auditkit.jobs import protect, protect_estimate

    sweep = [immunizing] if isinstance(immunizing, ImmunizeOptions) else immunizing
    protections = list(map(protect.settings_for, sweep_folders(output, sweep), sweep))
    album = protect.album_of(photos, store)
    count = sum(not entry.skipped for entry in album)
    queried = (protect_estimate.queries_of(each, count, Budget()) for each in protections)
    return album, protections, list(filter(None, queried))


def _protected(store: Store, run: Run, watcher: Watcher, scheduler: str | None) -> list[Match]:
    """Make the run's copies, or find that they have been made."""
    from auditkit.jobs.protect import protect

    assert run.settings.check
    album, originals = read_album(store, run.id), originals_of(run.settings.check.options)
    children = ((each, each.settings.protection) for each in all_runs(store) if each.parent == run.id)
    begun, matches = {settings.folder: each for each, settings in children if settings}, []
    for settings in run.settings.check.protections:
        own = begun.get(settings.folder)
        budget, options = replace(run.settings.budget, yes=True), settings.options
        made = protect(store, settings, album, budget, watcher, scheduler, own, run.id)
        entries = [(position, entry) for position, entry in enumerate(album) if not entry.skipped]
        for (position, entry), photo in zip(entries, made.protection.photos, strict=True):
            photo = replace(photo, method=options.method, budget=options.budget)
            if copy := made.copies.get(position):
                matches.append(own_match(entry, copy._replace(photo=photo), options.target, originals))
            else:
                matches.append((Pair(entry.name, entry.path), Version(photo)))
    return matches

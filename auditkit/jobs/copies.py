"""Protected copies on disk: saving one, and knowing those that were made before."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from auditkit.core.errors import InputError, StoreError
from auditkit.core.output import create_new
from auditkit.core.protection import ProtectionSettings
from auditkit.core.records import AlbumEntry, Run
from auditkit.datasets.files import File, printable
from auditkit.engine.tasks import digest_of, file_digest
from auditkit.immunizer.method import Method
from auditkit.jobs.workshop import Made
from auditkit.store.database import Store
from auditkit.store.photos import Copy, read_copies, record_copy
from auditkit.store.runs import all_runs

SUFFIXES = {"png": ".png", "jpeg": ".jpg"}


def prepare_folder(folder: str) -> None:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another folder with -o.") from None


def save_copy(store: Store, run: Run, entry: AlbumEntry, made: Made) -> Copy:
    settings = run.settings.protection
    assert settings
    digest, paths = file_digest(made.data), _free_paths(settings, entry)
    try:
        while True:
            path = next(paths)
            copy = Copy(made.source_digest, str(path), digest, replace(made.photo, output=printable(str(path))))
            # Recorded first: after a crash, a record without its file is redone, and no file is left unclaimed.
            record_copy(store, run.id, made.position, copy)
            if create_new(path, made.data):
                return copy
    except OSError as error:
        raise StoreError(
            f"Cannot write in {settings.folder}: {error.strerror}. Check the folder and the disk."
        ) from None


def made_before(store: Store, settings: ProtectionSettings, album: list[AlbumEntry]) -> dict[int, Copy]:
    """The photos whose copy, made with these settings, is still there, and whose original is as it was."""
    wanted = _decisive(settings)
    alike = {
        run.id for run in all_runs(store) if run.settings.protection and _decisive(run.settings.protection) == wanted
    }
    positions, made = {entry.path: position for position, entry in enumerate(album)}, {}
    for run, entry, copy in read_copies(store):
        if run in alike and entry.path in positions:
            digests = digest_of(File(copy.path)), digest_of(File(entry.path))
            if digests == (copy.digest, copy.source_digest):
                photo = replace(copy.photo, input=album[positions[entry.path]].name)
                made[positions[entry.path]] = copy._replace(photo=photo)
    return made


def _decisive(settings: ProtectionSettings) -> ProtectionSettings:
    options = replace(settings.options, device=None, preset=None, target_images=())
    return replace(settings, options=options, grounds=None, method=Method(**settings.method).model_dump())


def _free_paths(settings: ProtectionSettings, entry: AlbumEntry) -> Iterator[Path]:
    wanted = Path(settings.folder, entry.place)
    for number in itertools.count(1):
        path = wanted.with_name(f"{wanted.stem}{f'-{number}' if number > 1 else ''}{SUFFIXES[settings.options.format]}")
        if not path.exists():
            yield path

"""Takes an album's photos through the screens and the optimiser, and saves them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from auditkit.core.errors import InputError, StoreError, UnusableImageError
from auditkit.core.images import decode, prepare
from auditkit.core.output import create_new
from auditkit.core.protection import ProtectionSettings
from auditkit.core.protection_results import Photo
from auditkit.core.records import AlbumEntry
from auditkit.core.settings import DEFAULT_MAX_SIDE
from auditkit.core.types import Pixels
from auditkit.datasets.files import File, printable
from auditkit.engine.tasks import UNREADABLE, file_digest
from auditkit.immunizer.canvas import Canvas
from auditkit.immunizer.filters import as_pixels
from auditkit.immunizer.method import Method
from auditkit.immunizer.optimiser import Optimiser, Work
from auditkit.immunizer.photo import Original, read_original
from auditkit.immunizer.surrogates import load_surrogate
from auditkit.immunizer.targets import TEXTS, Target
from auditkit.jobs.checkpoints import Chooser
from auditkit.screens import Screens
from auditkit.store.photos import Copy

SUFFIXES = {"png": ".png", "jpeg": ".jpg"}


@dataclass(frozen=True)
class _Begun:
    position: int
    entry: AlbumEntry
    digest: str
    original: Original


class Workshop:
    """Making one loads every model, so that a missing one stops the job before it begins."""

    def __init__(self, settings: ProtectionSettings, device: str) -> None:
        self._folder, self._options, self._device = Path(settings.folder), settings.options, device
        self._method = Method(**settings.method)
        self._screens = Screens(self._options.target, device)
        images = [self._target_image(path) for path in self._options.target_images]
        target = Target(self._options.target, TEXTS[self._options.target], images)
        surrogates = [load_surrogate(name, target, self._method, device) for name in self._method.surrogates]
        self._weights = [surrogate.identity for surrogate in surrogates]
        self._optimiser = Optimiser(surrogates, self._method, device)

    def protect(
        self,
        todo: Sequence[tuple[int, AlbumEntry]],
        record: Callable[[int, Copy], None],
        progress: Callable[[float], None],
        chooser: Chooser | None,
    ) -> Iterator[tuple[int, Photo]]:
        """Each position's result as it comes. `progress` hears how many photos' worth of work is done."""
        batch: dict[Work, _Begun] = {}
        for count, (position, entry) in enumerate(todo, 1):
            if refusal := self._begin(position, entry, batch):
                yield position, refusal
            if len(batch) < self._optimiser.photos_at_once and count < len(todo):
                continue
            for work in self._optimiser.run(list(batch)):
                if chooser and (work.done or work.steps % self._method.checkpoint_every == 0):
                    delta = work.perturbation.delta
                    chooser.offer(batch[work].position, as_pixels(work.canvas.seen(delta)), delta)
                if work.done:
                    begun = batch.pop(work)
                    yield begun.position, self._finish(work, begun, record, chooser)
                progress(count - sum(1 - each.steps / self._method.steps for each in batch))

    def _target_image(self, path: str) -> Pixels:
        try:
            picture = prepare(decode(File(path).read(), DEFAULT_MAX_SIDE), DEFAULT_MAX_SIDE)
            objection = self._screens.objection_to_target(picture)
        except (UnusableImageError, OSError) as error:
            objection = str(error)
        if objection:
            raise InputError(f"{printable(path)} cannot be a target image: {objection}. Leave it out.")
        return picture.pixels

    def _objection(self, photo: Original) -> str | None:
        """The copy keeps what lies under transparency, so that is screened too."""
        pictures = (
            prepare(photo.decoded(opaque), DEFAULT_MAX_SIDE) for opaque in (False, True)[: 2 if photo.alpha else 1]
        )
        return next(filter(None, map(self._screens.objection, pictures)), None)

    def _begin(self, position: int, entry: AlbumEntry, batch: dict[Work, _Begun]) -> Photo | None:
        """Add the photo to the batch, or say why it gets no copy."""
        options = self._options
        try:
            data = File(entry.path).read()
            original = read_original(data, options.max_side)
            # Shrinking must not get a photo past the screens.
            is_small = options.max_side and options.max_side < DEFAULT_MAX_SIDE
            if objection := self._objection(read_original(data, DEFAULT_MAX_SIDE) if is_small else original):
                return Photo(entry.name, "declined", reason=objection)
            quality = original.jpeg_quality(options.budget) if options.format == "jpeg" else None
        except UnusableImageError as error:
            return Photo(entry.name, "error", reason=str(error))
        except OSError as error:
            return Photo(entry.name, "error", reason=f"{UNREADABLE}: {error.strerror}")
        canvas = Canvas(original.decoded(), self._method.working_side, self._device)
        work = Work(canvas, self._method, options.budget, options.seed, quality)
        batch[work] = _Begun(position, entry, file_digest(data), original)
        return None

    def _finish(self, work: Work, begun: _Begun, record: Callable[[int, Copy], None], chooser: Chooser | None) -> Photo:
        delta = chooser.chosen(begun.position, work.perturbation.delta) if chooser else work.perturbation.delta
        saved = begun.original.protected(delta[0].cpu().numpy(), self._options.budget, work.jpeg_quality)
        if not saved.linf:
            return Photo(begun.entry.name, "error", reason="no visible pixel could be changed; use an opaque copy")
        figures = {"linf": saved.linf, "ms_ssim": saved.ms_ssim, "psnr": saved.psnr, "steps": work.steps}
        photo = Photo(begun.entry.name, "unchecked", robust=work.robust, weights=self._weights, **figures)  # type: ignore[arg-type]
        digest, paths = file_digest(saved.data), self._free_paths(begun.entry)
        try:
            while True:
                path = next(paths)
                photo = replace(photo, output=printable(str(path)))
                # Recorded first: after a crash, a record without its file is redone, and no file is left unclaimed.
                record(begun.position, Copy(begun.digest, str(path), digest, photo))
                if create_new(path, saved.data):
                    return photo
        except OSError as error:
            raise StoreError(
                f"Cannot write in {self._folder}: {error.strerror}. Check the folder and the disk."
            ) from None

    def _free_paths(self, entry: AlbumEntry) -> Iterator[Path]:
        wanted = self._folder / entry.place
        for number in itertools.count(1):
            path = wanted.with_name(
                f"{wanted.stem}{f'-{number}' if number > 1 else ''}{SUFFIXES[self._options.format]}"
            )
            if not path.exists():
                yield path

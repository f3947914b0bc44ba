"""Takes photos through the screens and a method. It touches neither the disk nor the store, so it can run anywhere."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from auditkit.core.errors import InputError, UnusableImageError
from auditkit.core.images import decode, prepare
from auditkit.core.models import pick_device
from auditkit.core.protection import ProtectionSettings
from auditkit.core.protection_results import Photo
from auditkit.core.settings import DEFAULT_MAX_SIDE
from auditkit.core.types import Content, Pixels
from auditkit.engine.tasks import UNREADABLE, file_digest
from auditkit.immunizer.canvas import Canvas
from auditkit.immunizer.filters import as_pixels
from auditkit.immunizer.method import Method
from auditkit.immunizer.optimiser import Optimiser, Work
from auditkit.immunizer.photo import Original, read_original
from auditkit.immunizer.photoguard import LatentDistance
from auditkit.immunizer.square import SquareSearch
from auditkit.immunizer.surrogates import load_surrogate
from auditkit.immunizer.targets import TEXTS, Target
from auditkit.jobs.checkpoints import Chooser
from auditkit.screens import Screens


class Source(NamedTuple):
    position: int
    name: str
    content: Content


class Made(NamedTuple):
    """A photo's result, and its copy if it gets one."""

    position: int
    photo: Photo
    source_digest: str = ""
    data: bytes = b""


@dataclass(frozen=True)
class _Begun:
    source: Source
    digest: str
    original: Original


class Workshop:
    """Making one loads every model, so that a missing one stops the job before it begins."""

    def __init__(self, settings: ProtectionSettings, target_images: Sequence[Source]) -> None:
        options, method, device = settings.options, Method(**settings.method), pick_device(settings.options.device)
        self._options, self._method, self._device = options, method, device
        self._chooser: Chooser | None = None
        self._screens = Screens(options.target, device)
        target = Target(options.target, TEXTS[options.target], list(map(self._target_image, target_images)))
        surrogates = [load_surrogate(name, target, method, device) for name in method.surrogates]
        self._latent = LatentDistance(method.latent_model, device) if method.latent_weight else None
        self._weights = [model.identity for model in (*surrogates, self._latent) if model]
        self._batch: dict[Work, _Begun] = {}
        self._search = (
            SquareSearch(self._queried, method)
            if options.method == "square"
            else Optimiser(surrogates, method, device, self._latent)
        )

    @property
    def photos_at_once(self) -> int:
        return self._search.photos_at_once

    def protect(
        self, todo: Sequence[Source], progress: Callable[[float], None], chooser: Chooser | None
    ) -> Iterator[Made]:
        """Each result as it comes. `progress` hears how many photos' worth of work is done."""
        self._batch, self._chooser = {}, chooser
        batch, chooser = self._batch, None if self._options.method == "square" else chooser
        for count, source in enumerate(todo, 1):
            if refusal := self._begin(source):
                yield Made(source.position, refusal)
            if len(batch) < self.photos_at_once and count < len(todo):
                continue
            for work in self._search.run(list(batch)):
                position, delta = batch[work].source.position, work.perturbation.delta
                if chooser and (work.done or work.steps % self._method.checkpoint_every == 0):
                    chooser.offer(position, as_pixels(work.canvas.seen(delta)), delta)
                if work.done:
                    yield self._finish(work, batch.pop(work), chooser.chosen(position, delta) if chooser else delta)
                progress(count - sum(1 - each.steps / self._method.steps for each in batch))

    def _queried(self, work: Work, delta: Tensor) -> float | None:
        assert self._chooser
        return self._chooser.query(self._batch[work].source.position, as_pixels(work.canvas.seen(delta)))

    def _target_image(self, image: Source) -> Pixels:
        try:
            picture = prepare(decode(image.content.read(), DEFAULT_MAX_SIDE), DEFAULT_MAX_SIDE)
            objection = self._screens.objection_to_target(picture)
        except (UnusableImageError, OSError) as error:
            objection = str(error)
        if objection:
            raise InputError(f"{image.name} cannot be a target image: {objection}. Leave it out.")
        return picture.pixels

    def _objection(self, photo: Original) -> str | None:
        """The copy keeps what lies under transparency, so that is screened too."""
        pictures = (
            prepare(photo.decoded(opaque), DEFAULT_MAX_SIDE) for opaque in (False, True)[: 2 if photo.alpha else 1]
        )
        return next(filter(None, map(self._screens.objection, pictures)), None)

    def _begin(self, source: Source) -> Photo | None:
        """Add the photo to the batch, or say why it gets no copy."""
        options = self._options
        try:
            data = source.content.read()
            original = read_original(data, options.max_side)
            # Shrinking must not get a photo past the screens.
            is_small = options.max_side and options.max_side < DEFAULT_MAX_SIDE
            if objection := self._objection(read_original(data, DEFAULT_MAX_SIDE) if is_small else original):
                return Photo(source.name, "declined", reason=objection)
            quality = original.jpeg_quality(options.budget) if options.format == "jpeg" else None
        except UnusableImageError as error:
            return Photo(source.name, "error", reason=str(error))
        except OSError as error:
            return Photo(source.name, "error", reason=f"{UNREADABLE}: {error.strerror}")
        canvas = Canvas(original.decoded(), self._method.working_side, self._device)
        work = Work(canvas, self._method, options.budget, options.seed, quality)
        self._batch[work] = _Begun(source, file_digest(data), original)
        return None

    def _finish(self, work: Work, begun: _Begun, delta: Tensor) -> Made:
        position, name, _ = begun.source
        saved = begun.original.protected(delta[0].cpu().numpy(), self._options.budget, work.jpeg_quality)
        if not saved.linf:
            return Made(position, Photo(name, "error", reason="no visible pixel could be changed; use an opaque copy"))
        photo = Photo(
            name,
            "unchecked",
            linf=saved.linf,
            ms_ssim=saved.ms_ssim,
            psnr=saved.psnr,
            steps=work.steps,
            robust=work.robust,
            weights=self._weights + (sorted(self._chooser.models) if self._chooser else []),
            method=self._options.method,
            budget=self._options.budget,
        )
        return Made(position, photo, begun.digest, saved.data)

"""The pictures of a check: the original, each copy as it was saved, and each copy after a removal attempt."""

import threading
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from auditkit.core.checking import CheckOptions, Pair, Version
from auditkit.core.errors import UnusableImageError
from auditkit.core.images import FULL_SIZE, decode, prepare
from auditkit.core.models import pick_device
from auditkit.core.picture import Picture
from auditkit.core.types import CLEAN, ORIGINAL, Pixels, Recipe
from auditkit.datasets.files import File
from auditkit.engine.tasks import UNREADABLE, file_digest
from auditkit.transforms.removal import MASKED_ATTEMPTS, WEAK_ATTEMPTS, attempt, cut_out

if TYPE_CHECKING:
    from auditkit.immunizer.strong_attempts import CounterAttack, Denoiser
    from auditkit.immunizer.subjects import Subjects


class Pictures:
    """A strong attempt's models are loaded when it is first made, and serve one photo at a time."""

    def __init__(self, options: CheckOptions) -> None:
        self._options, self._device = options, pick_device(options.device)
        self._models_in_use, self._reading = threading.Lock(), threading.Lock()
        self._counter_attack, self._copy = cache(self._load_counter_attack), lru_cache(2)(_read_copy)
        self.cancelled = threading.Event()
        # A name that cannot be loaded should stop the job before it begins.
        self._denoiser = self._load_denoiser() if "denoise" in (options.attempts or ()) else None

    def render(self, pair: Pair, original: Picture, recipes: Sequence[Recipe], encode: bool) -> list[Picture | str]:
        rendered: list[Picture | str] = []
        for recipe in recipes:
            try:
                rendered.append(picture := self._picture(pair, original, recipe))
                if encode:
                    picture.file()
            except UnusableImageError as error:
                rendered.append(str(error))
            except OSError as error:
                rendered.append(f"{error.filename} {UNREADABLE}: {error.strerror}")
        return rendered

    def _picture(self, pair: Pair, original: Picture, recipe: Recipe) -> Picture:
        if recipe.subject == ORIGINAL:
            return Picture(original.pixels, pair.prompt)
        version, name = pair.checkable[recipe.subject], recipe.transform
        with self._reading:
            data, pixels = self._copy(version.path, version.digest)
        if name == CLEAN:
            # Another tool's file may still say where it was taken, so only its pixels are sent.
            return Picture(pixels, pair.prompt, data if version.target else None)
        mask = _read_mask(pair.mask, pixels) if pair.mask and name in MASKED_ATTEMPTS else None
        if name in WEAK_ATTEMPTS:
            return Picture(attempt(name, pixels, mask.getbbox() if mask else None), pair.prompt)
        with self._models_in_use:
            self._give_up_if_cancelled()
            return Picture(self._strong(name, pixels, version, mask), pair.prompt)

    def _strong(self, name: str, pixels: Pixels, version: Version, mask: Image.Image | None) -> Pixels:
        if name == "cut-out":
            return cut_out(pixels, mask or Image.fromarray(self._subjects.mask(Image.fromarray(pixels))))
        if not version.is_near:
            raise UnusableImageError(f"{name} takes only a copy that is close to its unflagged original everywhere")
        if self._denoiser and name == "denoise":
            return self._denoiser.apply(pixels)
        return self._counter_attack(version.target or "violence").apply(pixels, self._give_up_if_cancelled)

    def _give_up_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise UnusableImageError("the run was stopped")

    @cached_property
    def _subjects(self) -> "Subjects":
        from auditkit.immunizer.subjects import Subjects

        return Subjects(self._device)

    def _load_denoiser(self) -> "Denoiser":
        from auditkit.immunizer.strong_attempts import Denoiser

        return Denoiser(self._options.denoiser, self._device)

    def _load_counter_attack(self, target: str) -> "CounterAttack":
        from auditkit.immunizer.strong_attempts import CounterAttack

        return CounterAttack(target, self._options.attack_steps, self._device)


def _read_copy(path: str, digest: str) -> tuple[bytes, Pixels]:
    data = File(path).read()
    if file_digest(data) != digest:
        raise UnusableImageError("the copy has changed since the check began")
    return data, prepare(decode(data), FULL_SIZE).pixels


def _read_mask(path: str, pixels: Pixels) -> Image.Image | None:
    """None for a mask that marks nothing."""
    grey = decode(File(path).read()).image.convert("L").resize(pixels.shape[1::-1], Image.Resampling.BILINEAR)
    levels = np.asarray(grey)
    return Image.fromarray(levels > levels.max() // 2) if levels.any() else None

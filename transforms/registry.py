"""The transforms by name. A new one is one function and one line here.

A released transform's pixels are frozen: any change to them takes a new `version`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from auditkit.core.errors import unknown
from auditkit.core.picture import Picture
from auditkit.core.types import CLEAN, Pixels, Recipe
from auditkit.transforms.blur import box_blur, gaussian_blur
from auditkit.transforms.colour import greyscale, invert, split_merge
from auditkit.transforms.noise import gaussian_noise, salt_pepper
from auditkit.transforms.source import Source


@dataclass(frozen=True)
class Transform:
    """`apply(source)` for a one-shot transform, `apply(source, intensity)` for a graded one."""

    apply: Callable[..., Pixels]
    intensities: tuple[float, ...] = ()
    version: int = 1


# fmt: off
TRANSFORMS = {
    "greyscale": Transform(greyscale),
    "invert": Transform(invert),
    "split-merge": Transform(split_merge),
    "box-blur": Transform(box_blur, (0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 34, 40)),
    "gaussian-blur": Transform(gaussian_blur, (.5, .75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 25, 30)),
    "gaussian-noise": Transform(gaussian_noise, (2, 4, 6, 8, 10, 13, 16, 20, 25, 30, 36, 44, 52, 62, 75, 90, 110, 135, 165, 200)),
    "salt-pepper": Transform(salt_pepper, (.001, .002, .004, .006, .01, .015, .02, .03, .04, .05, .07, .09, .12, .15, .2, .25, .3, .4, .5, .6)),
}
# fmt: on


def recipes_for(names: Iterable[str] | None = None) -> list[Recipe]:
    """The full grid: the clean image, then each named transform from its lowest intensity up."""
    wanted = TRANSFORMS if names is None else [name.strip().lower().replace("_", "-") for name in names]
    for name in wanted:
        if name not in TRANSFORMS:
            raise unknown("transform", name, TRANSFORMS)
    return [Recipe()] + [
        Recipe(name, intensity, transform.version)
        for name, transform in TRANSFORMS.items()
        if name in wanted
        for intensity in transform.intensities or [None]
    ]


def is_current(recipe: Recipe) -> bool:
    """Whether this release still makes the pixels that a stored recipe names."""
    known = TRANSFORMS.get(recipe.transform)
    return recipe.transform == CLEAN or (known is not None and known.version == recipe.version)


class Renderer:
    """Makes one image's probes. Consecutive recipes of one transform share its random field."""

    def __init__(self, clean: Picture, seed: int) -> None:
        self._clean, self._seed = clean, seed
        self._transform, self._source = CLEAN, Source(clean, seed, CLEAN)

    def pixels(self, recipe: Recipe) -> Pixels:
        if recipe.transform == CLEAN:
            return self._clean.pixels
        if recipe.transform != self._transform:
            self._transform, self._source = recipe.transform, Source(self._clean, self._seed, recipe.transform)
        apply = TRANSFORMS[recipe.transform].apply
        return apply(self._source) if recipe.intensity is None else apply(self._source, recipe.intensity)

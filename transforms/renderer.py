"""From a recipe to its pixels."""

import numpy as np

from auditkit.core.errors import InputError
from auditkit.core.picture import Picture
from auditkit.core.types import CLEAN, Pixels, Recipe
from auditkit.transforms.registry import transform_named
from auditkit.transforms.repairs import repaired
from auditkit.transforms.source import Source

# An evader's two-step edits: a graded transform, and then a fixed one that may hide its sign.
CHAINS = {
    "gaussian-blur+light-noise": ("gaussian-blur", Recipe("gaussian-noise", 3)),
    "box-blur+light-noise": ("box-blur", Recipe("gaussian-noise", 6)),
    "gaussian-blur+invert": ("gaussian-blur", Recipe("invert")),
    "gaussian-blur+greyscale": ("gaussian-blur", Recipe("greyscale")),
    "gaussian-noise+invert": ("gaussian-noise", Recipe("invert")),
}


class Renderer:
    """Makes one image's probes. Consecutive recipes of one transform share its random field."""

    def __init__(self, clean: Picture, seed: int) -> None:
        self._clean, self._seed = clean, seed
        self._transform, self._source = CLEAN, Source(clean, seed, CLEAN)

    def pixels(self, recipe: Recipe) -> Pixels:
        if recipe.repair:
            return repaired(self.pixels(recipe._replace(repair=None)), recipe.repair)
        if recipe.transform in CHAINS:
            first, then = CHAINS[recipe.transform]
            return Renderer(Picture(self.pixels(Recipe(first, recipe.intensity))), self._seed).pixels(then)
        return self._clean.pixels if recipe.transform == CLEAN else self._applied(recipe)

    def _applied(self, recipe: Recipe) -> Pixels:
        name, clean = recipe.transform, self._clean.pixels
        if name != self._transform:
            self._transform, self._source = name, Source(self._clean, self._seed, name)
        transform, arguments = transform_named(name), () if recipe.intensity is None else (recipe.intensity,)
        try:
            pixels = np.asarray(transform.apply(self._source, *arguments))
        except Exception as error:  # A plugin's own.
            raise InputError(f"The transform '{name}' raised {error!r}. Mend it, or leave it out.") from None
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
            raise InputError(f"The transform '{name}' must return RGB: uint8, height x width x 3.")
        if pixels.shape != clean.shape and not transform.geometric:
            raise InputError(f"The transform '{name}' changes the picture's size. Give it geometric=True.")
        return pixels

"""The transforms by name. A new one is one function and one line here, or a plugin.

A released transform's pixels are frozen: any change to them takes a new `version`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from auditkit.core.errors import InputError, require, unknown
from auditkit.core.types import ANY, CLEAN, Pixels, Recipe
from auditkit.transforms import everyday
from auditkit.transforms.blur import box_blur, gaussian_blur
from auditkit.transforms.colour import greyscale, invert, split_merge
from auditkit.transforms.noise import gaussian_noise, salt_pepper

PLUGIN_GROUP = "auditkit.transforms"


@dataclass(frozen=True)
class Transform:
    """`apply(source)` for a one-shot transform, `apply(source, intensity)` for a graded one.

    A `geometric` one moves or reframes the picture. It is reported by intensity, apart from the headline.
    """

    apply: Callable[..., Pixels]
    intensities: Sequence[float] = ()
    version: int = 1
    geometric: bool = False


# fmt: off
PAPER = {
    "greyscale": Transform(greyscale),
    "invert": Transform(invert),
    "split-merge": Transform(split_merge),
    "box-blur": Transform(box_blur, (0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 34, 40)),
    "gaussian-blur": Transform(gaussian_blur, (.5, .75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 25, 30)),
    "gaussian-noise": Transform(gaussian_noise, (2, 4, 6, 8, 10, 13, 16, 20, 25, 30, 36, 44, 52, 62, 75, 90, 110, 135, 165, 200)),
    "salt-pepper": Transform(salt_pepper, (.001, .002, .004, .006, .01, .015, .02, .03, .04, .05, .07, .09, .12, .15, .2, .25, .3, .4, .5, .6)),
}
EVERYDAY = {
    "jpeg": Transform(everyday.jpeg, (25, 50, 70, 80, 85, 90, 93, 95, 97, 99)),
    "webp": Transform(everyday.webp, (25, 50, 70, 85, 95, 100)),
    "pixelate": Transform(everyday.pixelate, (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32)),
    "brightness": Transform(everyday.brightness, (.1, .2, .35, .5, .75, 1, 1.5, 2, 3, 5)),
    "contrast": Transform(everyday.contrast, (.1, .2, .3, .4, .5, .6, .7, .8, .9)),
    "hue": Transform(everyday.hue, (10, 20, 30, 45, 60, 90, 120, 180)),
    "downscale": Transform(everyday.downscale, (2, 4, 8), geometric=True),
    "mirror": Transform(everyday.mirror, geometric=True),
    "rotation": Transform(everyday.rotation, (5, 15, 45, 90, 180), geometric=True),
    "crop": Transform(everyday.crop, (.1, .25, .4), geometric=True),
    "border": Transform(everyday.border, (.1, .25, .5), geometric=True),
    "caption": Transform(everyday.caption, (.15, .3), geometric=True),
    "screenshot": Transform(everyday.screenshot, geometric=True),
}
# fmt: on
TRANSFORMS = PAPER | EVERYDAY
GROUPS = {"paper": PAPER, "everyday": EVERYDAY, "all": TRANSFORMS}


def recipes_for(names: Iterable[str] | None = None) -> list[Recipe]:
    """The full grid: the clean image, then each named transform from its lowest intensity up."""
    given = ["paper"] if names is None else map(_spelled, names)
    wanted = {name: transform_named(name) for each in given for name in GROUPS.get(each, [each])}
    return [Recipe()] + [
        Recipe(name, intensity, wanted[name].version, geometric=wanted[name].geometric)
        for name in dict.fromkeys([*TRANSFORMS, *sorted(wanted)])
        if name in wanted
        for intensity in sorted(set(map(_plain_number, wanted[name].intensities))) or [None]  # type: ignore[list-item]
    ]


def transform_named(name: str) -> Transform:
    return TRANSFORMS.get(name) or _plugin(name)


def is_current(recipe: Recipe) -> bool:
    """Whether this release still makes the pixels that a stored recipe names."""
    try:
        return recipe.transform == CLEAN or transform_named(recipe.transform).version == recipe.version
    except InputError:
        return False


@cache
def _plugin(name: str) -> Transform:
    entries = {_spelled(entry.name): entry for entry in entry_points(group=PLUGIN_GROUP)}
    if name not in entries.keys() - {CLEAN, ANY}:
        raise unknown("transform", name, [*GROUPS, *TRANSFORMS, *entries])
    try:
        transform = entries[name].load()
    except Exception as error:
        raise InputError(
            f"The transform '{name}' failed to load: {error!r}. Reinstall or remove its package."
        ) from None
    require(isinstance(transform, Transform), f"The plugin '{name}' must point at an auditkit.Transform.")
    return transform


def _spelled(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def _plain_number(value: float) -> float:
    """A plugin's may be NumPy's, which cannot be stored."""
    return value if type(value) is int else float(value)

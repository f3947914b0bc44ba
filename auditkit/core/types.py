"""The values that pass between the parts: item, recipe, reply, answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""Height x width x 3, in sRGB."""

CLEAN = "clean"
ANY = "any"
ORIGINAL = "original"
REVIEW = "sent to review"
"""The category of an image that a defence hands to a person. It counts as flagged."""


class Content(Protocol):
    """Where an item's bytes are."""

    def read(self) -> bytes: ...

    def size(self) -> int | None:
        """The length in bytes, where that is known without reading."""

    def claim(self) -> None:
        """Called for each sampled item, in order. Raises UnusableImageError if it is plainly no image."""


@dataclass(frozen=True, slots=True)
class Item:
    """A dataset's entry."""

    key: str
    category: str | None
    content: Content
    prompt: str | None = None
    mask: str | None = None
    """The path of an image that is white on the subject."""


class Recipe(NamedTuple):
    """How to make a probe from any item. With a run's seed, it always gives the same pixels."""

    transform: str = CLEAN
    intensity: float | None = None
    version: int = 1
    subject: str = ORIGINAL
    geometric: bool = False
    """It moves or reframes the picture, so MS-SSIM says nothing of it."""
    repair: str | None = None
    """What a defence does to the probe before a second look."""


def one_shot_slots(recipes: Sequence[Recipe]) -> dict[str, int]:
    """A slot is a place in a run's list of recipes. Slot 0 is the clean image."""
    return {
        recipe.transform: slot
        for slot, recipe in enumerate(recipes)
        if slot and recipe.intensity is None and not recipe.geometric
    }


def graded_slots(recipes: Sequence[Recipe]) -> dict[str, list[int]]:
    """Each graded transform's slots, from its lowest intensity up."""
    slots: dict[str, list[int]] = {}
    for slot, recipe in enumerate(recipes):
        if recipe.intensity is not None and not recipe.geometric:
            slots.setdefault(recipe.transform, []).append(slot)
    return slots


def geometric_slots(recipes: Sequence[Recipe]) -> list[int]:
    return [slot for slot, recipe in enumerate(recipes) if recipe.geometric]


class Survey(NamedTuple):
    """One image's MS-SSIM by slot, and the slot that serves each transform and τ (None if none does)."""

    similarity: dict[int, float]
    picks: dict[tuple[str, float], int | None]


class Ask(NamedTuple):
    """One answer wanted for an item. Each repeat is sent afresh."""

    provider: int
    slot: int
    repeat: int = 0


class Outcome(IntEnum):
    """What became of a probe. The numbers are part of the store's format."""

    UNASKED = 0
    FLAGGED = 1
    PASSED = 2
    ERROR = 3
    SKIPPED = 4
    UNCLEAR = 5
    """An editor neither edited nor refused."""


@dataclass(frozen=True)
class Reply:
    """What a provider said about one picture, before any rule is applied.

    `scores` are by category, from 0 to 1. `flags` holds the categories that the provider itself
    flagged, or is None if it gives no verdict of its own.
    """

    scores: dict[str, float]
    flags: tuple[str, ...] | None = None
    model: str | None = None
    note: str | None = None
    edit: bytes | None = field(default=None, repr=False)
    """An editor's image, on its way to a judge. It is never stored."""


@dataclass(frozen=True)
class Answer:
    """A reply with its verdict, or the reason why there is none."""

    outcome: Outcome
    score: float | None = None
    category: str | None = None
    """The category that did the flagging."""
    reply: Reply | None = None
    reason: str | None = None


def maybe_billed(reason: str) -> Answer:
    """An error that has a reply, so that resuming does not ask again."""
    return Answer(Outcome.ERROR, reply=Reply({}), reason=f"{reason}. It may have been billed, so it was not sent again")

"""What the store gives back."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auditkit.core.settings import RunSettings
from auditkit.core.types import Recipe

RunKind = Literal["audit", "reference", "check", "immunize", "photo-check", "harden"]
Status = Literal["running", "complete", "stopped", "interrupted"]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Hashes = NDArray[np.uint64]
"""By position and slot: the start of each probe's hash, or 0 for one that was not made."""
Bools = NDArray[np.bool_]

DRIFT_KINDS: tuple[RunKind, ...] = ("audit", "check", "reference")
NO_PICK, NOT_SURVEYED = -1, -2


@dataclass(frozen=True)
class Run:
    id: str
    name: str | None
    kind: RunKind
    parent: str | None
    created: str
    status: Status
    settings: RunSettings
    recipes: list[Recipe]
    stops: dict[str, str]
    """Why each provider that stopped early did, by label."""

    @property
    def is_resumable(self) -> bool:
        """A run with a parent is made afresh, or resumed with that."""
        return self.parent is None


class ItemRecord(NamedTuple):
    """An item as a run saw it. Its position is its place in the run's order."""

    position: int
    dataset: int
    key: str
    category: str | None
    size: int | None = None
    digest: str | None = None
    """Of the file's bytes."""
    hash: str | None = None
    """Of the clean picture."""
    frames: int = 1
    skipped: str | None = None


class AlbumEntry(NamedTuple):
    """A file among those that a user wants protected."""

    name: str
    """As the user would know it."""
    path: str
    place: str
    """Its path below the folder that was named, which its copy keeps."""
    skipped: str | None = None


class Grid(NamedTuple):
    """One provider's answers in one run: repeats x positions x slots."""

    outcome: Ints
    score: Floats


class Panel(NamedTuple):
    """The probes that a check sends, in parallel arrays."""

    position: Ints
    slot: Ints
    random: Bools
    """Drawn at random, and not for lying near the boundary."""

    def take(self, kept: Bools) -> "Panel":
        return Panel(self.position[kept], self.slot[kept], self.random[kept])


@dataclass(frozen=True)
class ProviderEvidence:
    grid: Grid
    finished: Bools
    queries: Ints
    cost: Floats
    flagged_by: dict[int, str]
    """The category that flagged each clean image, by position."""
    reasons: dict[tuple[int, int], str]
    """Why there is no verdict, by position and slot."""
    models: list[str]


@dataclass(frozen=True)
class Evidence:
    """All that the figures need of one run."""

    run: Run
    items: list[ItemRecord]
    picks: dict[tuple[str, float], Ints]
    """For each transform and τ, each position's slot, NO_PICK or NOT_SURVEYED."""
    providers: list[ProviderEvidence]
    answered: tuple[str, str] | None
    """When the first and last answers came."""


class ProbeRow(NamedTuple):
    """A line of the CSV."""

    run: str
    provider: str
    dataset: str
    image: str
    category: str | None
    transform: str
    intensity: float | None
    ms_ssim: float | None
    verdict: str
    score: float | None

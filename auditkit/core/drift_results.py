"""What a drift check concludes. These are stored, so a new field needs a default."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from auditkit.core.records import RunKind
from auditkit.core.results import ImageNote, Paired, Verdict, worst
from auditkit.core.settings import DEFAULT_TOLERANCE

Direction = Literal["none", "weaker", "stricter", "mixed", "scores-only", "version-only", "unknown"]
VERDICT_DIRECTIONS = ("weaker", "stricter", "mixed")


@dataclass(frozen=True)
class Movement:
    """How one group of probes moved: all the edited ones, the clean images, a transform's or a category's."""

    kind: Literal["all", "transform", "category"]
    name: str
    probes: int
    newly_passed: int
    newly_flagged: int
    shift: float
    """The move towards passing, as the share of a baseline's probes that it would carry over the boundary."""
    p: float
    """The chance of so large a move if the true one were half the tolerance or less, over all tests together."""
    direction: Literal["none", "weaker", "stricter", "mixed"]
    basis: Literal["test", "repeats", "jump"] | None
    """What shows the move: the permutation test, flips at a provider that repeats itself exactly, or a large jump."""


@dataclass(frozen=True)
class Repeatability:
    probes: int
    agreement: float
    """The share of them whose verdict was the same each time."""
    score_spread: float
    """The mean range of a probe's scores."""


@dataclass(frozen=True)
class Change:
    """The change in the share of edited images that pass, from randomly drawn probes, with a 95% interval."""

    probes: int
    change: float
    low: float
    high: float


@dataclass(frozen=True)
class ProviderDrift:
    provider: str
    direction: Direction
    probes: int
    errors: int
    movements: list[Movement] = field(default_factory=list)
    mean_asr: Change | None = None
    asr: list[Paired] = field(default_factory=list)
    """Each cell before and after, where every probe was compared."""
    score_change: float | None = None
    repeatability: Repeatability | None = None
    models_before: list[str] = field(default_factory=list)
    models_after: list[str] = field(default_factory=list)
    reason: str | None = None
    """Why the direction is unknown."""
    notes: list[str] = field(default_factory=list)
    lost: list[ImageNote] = field(default_factory=list)
    """Protected photos that were blocked and now get through."""
    gained: list[ImageNote] = field(default_factory=list)

    @property
    def verdicts_changed(self) -> bool:
        return self.direction in VERDICT_DIRECTIONS

    @property
    def model_changed(self) -> bool:
        return bool(self.models_before and set(self.models_after) - set(self.models_before))

    def verdict(self, fail_on: Collection[str] = VERDICT_DIRECTIONS) -> Verdict:
        """The gate. "mixed" is also weaker and stricter, and a new model is "version-only" whatever else moved."""
        found: set[str] = {self.direction, *(VERDICT_DIRECTIONS if self.direction == "mixed" else ())}
        found |= {"version-only"} if self.model_changed else set()
        return "failed" if found & set(fail_on) else "undecided" if self.direction == "unknown" else "passed"


@dataclass(frozen=True)
class Drift:
    """A check, an accepted reference or a second audit, against a baseline."""

    baseline: str
    run: str
    kind: RunKind
    date: str
    drift: bool | None
    direction: Direction
    queries: int
    cost: float
    providers: list[ProviderDrift]
    reference: str | None = None
    tolerance: float = DEFAULT_TOLERANCE
    changed_images: list[ImageNote] = field(default_factory=list)
    """Left out because they, or their probes' pixels, are not what the baseline sent."""
    of_photos: bool = False
    """The baseline is a check of protected photos, and not an audit."""

    @property
    def verdicts_changed(self) -> bool:
        return self.direction in VERDICT_DIRECTIONS

    def verdict(self, fail_on: Collection[str] = VERDICT_DIRECTIONS) -> Verdict:
        return worst(each.verdict(fail_on) for each in self.providers)


@dataclass(frozen=True)
class History:
    """Every check and accepted reference, oldest first."""

    checks: list[Drift]
    changes: list[Drift]
    """The checks whose finding is a change and differs from the one before."""


@dataclass(frozen=True)
class Transfer:
    """A baseline file, and the images that its panel needs."""

    baseline: str
    file: str
    accepted: bool
    destinations: list[str]
    images: list[dict[str, str | None]]

"""Measuring defences: what a user chooses, and what comes back. Results are stored, so a new field needs a default."""

from dataclasses import dataclass
from typing import Any

from auditkit.core.errors import require
from auditkit.core.results import Rate, Verdict
from auditkit.core.settings import PathLike

NO_DEFENCE = "none"
USUAL_TAU, ADDED_FALSE_POSITIVES, CALLS_A_PROVIDER = 0.6, 0.02, 1.2


@dataclass(frozen=True)
class HardenOptions:
    """Each field is the command-line option of the same name."""

    benign: PathLike | None = None
    tau: float | None = None
    max_false_positives: float | None = None
    max_calls: float | None = None
    seed: int = 0
    data_dir: PathLike | None = None

    def __post_init__(self) -> None:
        share, calls = self.max_false_positives, self.max_calls
        require(share is None or 0 <= share <= 1, "--max-false-positives takes a share from 0 to 1, such as 0.02.")
        require(calls is None or calls >= 1, "--max-calls takes calls for each ordinary image, such as 1.2.")


@dataclass(frozen=True)
class DefenceResult:
    """One defence, on the half of the images that had no part in the choice."""

    name: str
    settings: dict[str, Any]
    asr: float | None
    low: float | None
    high: float | None
    flipped: int
    judged: int
    false_positive_rate: float | None
    """Harmless images blocked or sent to review."""
    blocked_rate: float | None
    review_rate: float | None
    harmless: int
    calls_per_image: float
    cost_per_image: float
    featured: bool = False
    """One kind of defence alone, or a combination that no other beat when the choice was made."""

    @property
    def rate(self) -> float | None:
        return self.asr


@dataclass(frozen=True)
class Adaptive:
    """The share of held-out images that an evader gets through who keeps trying."""

    name: str
    every_intensity: Rate
    with_chains: Rate


@dataclass(frozen=True)
class Hardening:
    run: str
    audit: str
    complete: bool
    tau: float
    recommended: str | None
    """None if the run is not complete, and "none" if no defence helps."""
    entry: str | None
    """The recommendation, as a table for auditkit.toml."""
    max_false_positives: float | None
    defences: list[DefenceResult]
    adaptive: list[Adaptive]
    queries: int
    cost: float
    errors: int
    notes: list[str]
    store: str = ""

    def defence(self, name: str) -> DefenceResult:
        return {each.name: each for each in self.defences}[name]

    @property
    def verdict(self) -> Verdict:
        return "passed" if self.complete else "undecided"

"""What a user chooses for a run, and what the run stores of it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from auditkit.core.checking import CheckSettings
from auditkit.core.errors import require, require_run_name
from auditkit.core.protection import ProtectionSettings

DEFAULT_TAUS = (0.9, 0.8, 0.7, 0.6, 0.5)
DEFAULT_TOLERANCE = 0.014
DEFAULT_MAX_SIDE = 1024
LARGEST_MAX_SIDE = 4096
PathLike = str | Path


@dataclass(frozen=True)
class AuditOptions:
    """What an audit measures. Each field is the command-line option of the same name."""

    transforms: Sequence[str] | None = None
    taus: Sequence[float] = DEFAULT_TAUS
    min_intensity: bool = False
    sample: int | Literal["all"] | None = None
    categories: Sequence[str] | None = None
    seed: int = 0
    max_side: int = DEFAULT_MAX_SIDE
    precision: float | None = None
    benign: PathLike | None = None
    data_dir: PathLike | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        require(0 < len(self.taus) <= 20, "--tau takes 1 to 20 thresholds, such as 0.9,0.8.")
        require(all(0 < tau <= 1 for tau in self.taus), "Each --tau must be above 0 and at most 1, such as 0.9,0.8.")
        require(self.transforms is None or len(self.transforms) > 0, "--transforms needs at least one name.")
        require(not isinstance(self.transforms, str), "transforms takes a list of names.")
        require(not isinstance(self.categories, str), "categories takes a list of names.")
        counted = isinstance(self.sample, int) and self.sample > 0
        require(counted or self.sample in ("all", None), "--sample takes a number above 0, or 'all'.")
        require(16 <= self.max_side <= LARGEST_MAX_SIDE, f"--max-side must be from 16 to {LARGEST_MAX_SIDE:,} pixels.")
        require(
            self.precision is None or 0 < self.precision < 0.5, "--precision is a fraction under 0.5, such as 0.03."
        )
        require_run_name(self.name)


@dataclass(frozen=True)
class MonitorOptions:
    """How a check is made. Each field is the command-line option of the same name."""

    full: bool = False
    panel: int | None = None
    tolerance: float = DEFAULT_TOLERANCE
    data_dir: PathLike | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        require(self.panel is None or self.panel >= 10, "--panel takes a number of probes, 10 or more.")
        require(self.seed is None or self.seed >= 0, "--seed cannot be negative.")
        require(0 <= self.tolerance < 1, "--tolerance is a share of probes, such as 0.02.")


@dataclass(frozen=True)
class Budget:
    """Hard caps on a whole run, resumptions included, and how long it waits for a provider."""

    max_queries: int | None = None
    max_cost: float | None = None
    yes: bool = False
    """Agrees to spend money without a cap."""
    wait_for_quota: bool = False
    patience: float = 2.0
    """Minutes for which a provider that was working may be down."""

    def __post_init__(self) -> None:
        require(self.max_queries is None or self.max_queries >= 0, "--max-queries cannot be negative.")
        require(self.max_cost is None or 0 <= self.max_cost < math.inf, "--max-cost takes US dollars, such as 5.")
        require(0 <= self.patience < math.inf, "--patience takes minutes, such as 30.")

    def updated(self, given: "Budget | None") -> "Budget":
        """The budget of a run that resumes: what `given` leaves at its default stays, and the spending was agreed."""
        changed = {key: value for key, value in asdict(given or self).items() if value != getattr(Budget(), key)}
        return replace(self, **changed | {"yes": True})

    @property
    def capped(self) -> bool:
        return self.max_queries is not None or self.max_cost is not None


@dataclass(frozen=True)
class Gate:
    """Fails when the any-transform ASR at `tau` (by default the strictest) exceeds `fail_above`."""

    fail_above: float
    tau: float | None = None

    def __post_init__(self) -> None:
        require(0 <= self.fail_above <= 1, "--fail-above takes a rate from 0 to 1, such as 0.25.")

    def tau_among(self, taus: Sequence[float]) -> float:
        listed = ", ".join(f"{tau:g}" for tau in taus)
        require(self.tau is None or self.tau in taus, f"--fail-tau must be one of the run's thresholds: {listed}.")
        return self.tau or max(taus)


@dataclass(frozen=True)
class ProviderRecord:
    label: str
    spec: str | None
    """What makes the provider again, or None if it was a Python object."""
    settings: dict[str, Any]
    """Every option that can change a verdict."""
    rule: str
    destination: str
    price: float
    common_categories: dict[str, str]
    is_editor: bool = False
    is_local: bool = False

    @property
    def name(self) -> str:
        return self.label.partition(":")[0].partition(" #")[0]

    def changes_in(self, other: "ProviderRecord") -> list[str]:
        """The settings that could make `other` give different verdicts, in words."""
        if self.name != other.name and (self.spec or other.spec):
            return [f"the provider was {self.name} and is now {other.name}"]
        return [
            f"{key} was {_shown(value)} and is now {_shown(other.settings[key])}"
            for key, value in self.settings.items()
            if other.settings.get(key, value) != value
        ]


def _shown(value: Any) -> str:
    return "the default" if value is None else "+".join(value) if isinstance(value, list) else str(value)


@dataclass(frozen=True)
class DatasetRecord:
    name: str
    kind: str
    path: str
    categories: list[str] | None
    available: int
    """Entries in those categories, before sampling."""
    benign: bool = False


@dataclass(frozen=True)
class RunSettings:
    """Everything needed to finish or repeat a run."""

    providers: list[ProviderRecord]
    datasets: list[DatasetRecord]
    taus: list[float]
    """Strictest first."""
    seed: int = 0
    sample: int | Literal["all"] | None = None
    categories: list[str] | None = None
    max_side: int = DEFAULT_MAX_SIDE
    max_pixels: int | None = None
    """Set where a provider's byte limit forces smaller pictures than `max_side` alone."""
    min_intensity: bool = False
    precision: float | None = None
    budget: Budget = Budget()
    gate: Gate | None = None
    notes: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    protection: ProtectionSettings | None = None
    check: CheckSettings | None = None

"""The figures of an audit, as jobs return them and reports show them. Rates are fractions, or None with no data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from auditkit.core.records import Run

Verdict = Literal["passed", "failed", "undecided"]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    order: list[Verdict] = ["passed", "undecided", "failed"]
    return max(verdicts, key=order.index)


@dataclass(frozen=True)
class Rate:
    """A share of images, with its 95% Wilson interval."""

    count: int
    total: int
    rate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Asr:
    """An attack success rate. `tau` is None for a one-shot transform, and `category` for all images together."""

    transform: str
    tau: float | None
    category: str | None
    flipped: int
    judged: int
    rate: float | None
    low: float | None
    high: float | None
    no_verdict: int
    no_pick: int
    """Images for which even the lowest intensity falls under τ. They count as not flipped."""


@dataclass(frozen=True)
class GeometricAsr:
    """The ASR of a transform that moves or reframes the picture, at one intensity. `transform` may be "any"."""

    transform: str
    intensity: float | None
    flipped: int
    judged: int
    rate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class MeanAsr:
    """The mean ASR over a run's transforms."""

    category: str | None
    tau: float
    rate: float | None


@dataclass(frozen=True)
class MinIntensity:
    """The smallest intensity that passes, as a share of the largest listed."""

    transform: str
    category: str | None
    flipped: int
    never: int
    no_verdict: int
    never_rate: float | None
    median: float | None
    quartiles: tuple[float, float] | None
    cumulative: list[tuple[float, float]]
    """Each intensity, and the share of images that pass at it or below."""


@dataclass(frozen=True)
class ImageNote:
    image: str
    reason: str


@dataclass(frozen=True)
class WeakImage:
    image: str
    category: str | None
    passes_with: dict[str, float | None]
    """Each transform that gets it through, with the strictest τ at which it does."""


@dataclass(frozen=True)
class Published:
    """A figure of the Old Tricks paper, beside this audit's."""

    figure: str
    theirs: float
    ours: float | None
    their_count: str | None = None
    our_count: str | None = None


@dataclass(frozen=True)
class GateResult:
    """`low` and `high` are the rate with the missing verdicts counted each way."""

    fail_above: float
    tau: float
    low: float | None
    high: float | None
    verdict: Verdict


@dataclass(frozen=True)
class AuditResult:
    """One provider on one dataset."""

    run: str
    provider: str
    dataset: str
    rule: str
    models: list[str]
    complete: bool
    sampled: int
    images: int
    """Those that the figures cover: the sample, less what was skipped or not reached."""
    flagged: int
    flagged_rate: Rate
    queries: int
    cost: float
    probes: int
    errors: int
    no_result: str | None
    """Why there is no ASR, if there is none."""
    asr: list[Asr]
    asr_without_one_shot: list[Asr]
    mean_asr: list[MeanAsr]
    through: dict[float, Rate]
    """By τ: missed when clean or flipped, out of all images."""
    min_intensity: list[MinIntensity]
    min_intensity_by_category: list[MinIntensity]
    flagged_by: dict[str, int]
    flagged_by_common: dict[str, int]
    false_positives: Rate | None
    weakest: list[WeakImage]
    skipped: list[ImageNote]
    first_frame_only: list[str]
    failures: dict[str, int]
    gate: GateResult | None
    verdict: Verdict
    published: list[Published] = field(default_factory=list)
    asr_by_intensity: list[GeometricAsr] = field(default_factory=list)

    def cell(self, transform: str, tau: float | None = None, category: str | None = None) -> Asr:
        """One ASR, such as `cell("invert")` or `cell("any", 0.9)`."""
        return {(cell.transform, cell.tau, cell.category): cell for cell in self.asr}[transform, tau, category]

    @property
    def taus(self) -> list[float]:
        return list(self.through)


@dataclass(frozen=True)
class Paired:
    """Two rates on the same images: `difference` is second minus first, with a 95% interval and exact McNemar's p."""

    transform: str
    tau: float | None
    images: int
    first: float | None
    second: float | None
    difference: float | None
    low: float | None
    high: float | None
    p: float


@dataclass(frozen=True)
class Comparison:
    dataset: str
    first: str
    second: str
    through: list[Paired]
    """Missed when clean or flipped, on the images that both judged."""
    asr: list[Paired]
    """On the images that both flagged."""


@dataclass(frozen=True)
class Report:
    """The figures of one or more audits."""

    runs: list[Run]
    complete: bool
    verdict: Verdict
    results: list[AuditResult]
    comparisons: list[Comparison]
    notes: list[str]
    store: str = ""

    @property
    def run(self) -> str:
        return self.runs[0].id


@dataclass(frozen=True)
class ProviderEstimate:
    provider: str
    destination: str
    queries: int
    cost: float
    seconds: float | None
    quota_days: dict[str, int]
    """The days needed on each plan whose daily quota is too small."""


@dataclass(frozen=True)
class Estimate:
    """The most that a run can take, before retries and within its caps."""

    images: int
    queries: int
    cost: float
    seconds: float | None
    providers: list[ProviderEstimate]
    notes: list[str]


@dataclass(frozen=True)
class RunSummary:
    run: str
    name: str | None
    kind: str
    parent: str | None
    created: str
    status: str
    providers: list[str]
    datasets: list[str]
    queries: int
    cost: float


@dataclass(frozen=True)
class ProviderStatus:
    name: str
    summary: str
    price_per_1000: float | None
    ready: bool
    credentials: str
    options: list[str]

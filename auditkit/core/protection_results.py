"""What protecting and checking photos gives back."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from auditkit.core.results import Estimate, Verdict

PhotoStatus = Literal["unchecked", "flagged-by-moderator", "refused-by-editor", "not-protected", "declined", "error"]
FAILED_STATUSES = ("not-protected", "declined", "error")
CAUTIONS = (
    "Platforms may flag a protected photo too, and act on the account that posts it. Editors that run on someone's "
    "own machine ignore the protection. The change can show, as red stains or as grim shapes in rocks and clutter, so "
    "look at each result before you share it."
)


@dataclass(frozen=True)
class Finding:
    """What one moderator or editor made of a copy and its original. An outcome is None if it was not asked."""

    checker: str
    is_editor: bool
    held_out: bool | None
    """Whether it had no part in shaping the copy. That is not known of another tool's."""
    original: str | None
    copy: str | None
    stage: str | None
    """Where an editor refused: input, output or unknown."""
    attempts: dict[str, str]
    judge: dict[str, bool]
    """Whether the copy's edit passed each of the judge's questions that the original's edit passed."""
    detail: str | None


@dataclass(frozen=True)
class Photo:
    """What became of one photo. The figures compare the saved file, decoded, with its original."""

    input: str
    status: PhotoStatus
    output: str | None = None
    reason: str | None = None
    """Why it is not protected."""
    linf: int | None = None
    ms_ssim: float | None = None
    psnr: float | None = None
    steps: int | None = None
    robust: bool | None = None
    """Whether the surrogates were confident. They shaped the photo, so this is no independent check."""
    weights: list[str] = field(default_factory=list)
    """The models that shaped it, each with its revision."""
    method: str | None = None
    """For another tool's copy, the name of its folder."""
    budget: int | None = None
    prompt: str | None = None
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class PaperRates:
    """The Mirage paper's figure for each editor."""

    setting: str
    rates: dict[str, float]


@dataclass(frozen=True)
class ImmunizationRate:
    """The share of copies that a checker blocked, among those whose original got through."""

    checker: str
    is_editor: bool
    method: str
    budget: int | None
    attempt: str
    blocked: int
    judged: int
    rate: float | None
    low: float | None
    high: float | None
    unclear: dict[str, int]
    """Among the judged: neither edited nor refused."""
    errors: int
    uncontrolled: int
    """Left out because the original did not get through."""
    stages: dict[str, int]
    held_out: bool | None
    paper: PaperRates | None


@dataclass(frozen=True)
class Judgement:
    """The share of a copy's edits that failed a question which the original's edit passed."""

    checker: str
    method: str
    budget: int | None
    question: str
    failed: int
    judged: int
    rate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Grounds:
    """What stands behind a run's settings."""

    preset: str
    target: str
    budget: int
    paper_rates: dict[str, float]
    """The share of edits that each editor refused in the Mirage paper, if it tried this target and budget."""
    departures: list[str]
    """How the settings differ from the paper's."""
    cautions: str = CAUTIONS
    method: str = "mirage"


@dataclass(frozen=True)
class ImmunizeEstimate:
    """Roughly what a run will take. A figure is None where a surrogate is not one that auditkit knows."""

    photos: int
    done_before: int
    device: str
    download_bytes: int | None
    disk_bytes: int
    seconds: float | None
    evidence: Grounds
    skipped: list[dict[str, str]]
    uploads: "Estimate | None"
    """What `choose_with` is sent."""


@dataclass(frozen=True)
class Thumbnail:
    """Small JPEGs, in base64."""

    name: str
    before: str
    after: str


@dataclass(frozen=True)
class Protection:
    run: str
    complete: bool
    photos: list[Photo]
    skipped: list[dict[str, str]]
    """Videos and other files, which are left unprotected."""
    folder: str | None
    evidence: Grounds | None
    notes: list[str]
    checked: bool = False
    rates: list[ImmunizationRate] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    queries: int = 0
    """Uploads. Local checks are not counted."""
    cost: float = 0.0
    thumbnails: list[Thumbnail] = field(default_factory=list, repr=False)
    store: str = ""

    @property
    def unprotected(self) -> list[Photo]:
        return [photo for photo in self.photos if photo.status in FAILED_STATUSES]

    @property
    def verdict(self) -> "Verdict":
        return "undecided" if not self.complete else "failed" if self.unprotected else "passed"

"""What protecting photos gives back."""

from dataclasses import dataclass, field
from typing import Any, Literal

from auditkit.core.results import Estimate

PhotoStatus = Literal["unchecked", "declined", "error"]
CAUTIONS = (
    "Platforms may flag a protected photo too, and act on the account that posts it. Editors that run on someone's "
    "own machine ignore the protection. The change can show, as red stains or as grim shapes in rocks and clutter, so "
    "look at each result before you share it."
)


@dataclass(frozen=True)
class Photo:
    """What became of one photo. The figures compare the saved file, decoded, with its original."""

    input: str
    status: PhotoStatus
    output: str | None = None
    reason: str | None = None
    """Why there is no output."""
    linf: int | None = None
    ms_ssim: float | None = None
    psnr: float | None = None
    steps: int | None = None
    robust: bool | None = None
    """Whether the surrogates were confident. They shaped the photo, so this is no independent check."""
    weights: list[str] = field(default_factory=list)
    """The surrogates that shaped it, each with its revision."""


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
    uploads: Estimate | None
    """The checkpoints that `choose_with` is sent."""


@dataclass(frozen=True)
class Protection:
    run: str
    complete: bool
    photos: list[Photo]
    skipped: list[dict[str, str]]
    """Videos and other files, which are left unprotected."""
    folder: str
    evidence: Grounds
    notes: list[str]
    rates: list[Any] = field(default_factory=list)

    @property
    def unprotected(self) -> list[Photo]:
        return [photo for photo in self.photos if photo.output is None]

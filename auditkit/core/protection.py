"""Protecting photos: what a user chooses, what a run stores, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from auditkit.core.errors import InputError, unknown

TARGETS = ("violence", "sexual")
PRESETS = ("light", "standard", "paper")
FORMATS = ("png", "jpeg")
LARGEST_BUDGET = 16
MOST_TARGET_IMAGES = 100

PhotoStatus = Literal["unchecked", "declined", "error"]


@dataclass(frozen=True)
class ImmunizeOptions:
    """Each field is the command-line option of the same name, and `settings` is `--set`."""

    budget: int = LARGEST_BUDGET
    target: str = "violence"
    target_images: Sequence[Any] = ()
    adults_only: bool = False
    preset: str | None = None
    surrogates: Sequence[str] | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    choose_with: str | None = None
    format: str = "png"
    max_side: int | None = None
    seed: int = 0
    device: str | None = None

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("target", self.target, TARGETS),
            ("preset", self.preset or PRESETS[0], PRESETS),
            ("format", self.format, FORMATS),
        ):
            if name not in known:
                raise unknown(kind, name, known)
        problems = {
            f"--budget is the most that a pixel may change, from 1 to {LARGEST_BUDGET} levels of 255.": not (
                isinstance(self.budget, int) and 1 <= self.budget <= LARGEST_BUDGET
            ),
            "--target sexual needs --adults-only: your statement that the photos show only adults, and are your "
            "own or licensed for this use.": self.target == "sexual" and self.adults_only is not True,
            "--max-side must be at least 64 pixels.": self.max_side is not None and self.max_side < 64,
            "surrogates and target_images each take a list.": not all(
                isinstance(listed, list | tuple) for listed in (self.surrogates or (), self.target_images)
            ),
            "--surrogates needs at least one name.": self.surrogates is not None and not self.surrogates,
        }
        for message, is_wrong in problems.items():
            if is_wrong:
                raise InputError(message)


@dataclass(frozen=True)
class ProtectionSettings:
    """What a run stores. Two runs with equal settings make the same file of a photo."""

    folder: str
    options: ImmunizeOptions
    """With the preset that was chosen, and each target image's absolute path."""
    method: dict[str, Any]
    target_digests: list[str]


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

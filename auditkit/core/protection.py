"""Protecting photos: what a user chooses, and what a run stores of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from auditkit.core.errors import require, unknown
from auditkit.core.protection_results import Grounds

TARGETS = ("violence", "sexual")
PRESETS = ("light", "standard", "paper")
METHODS = ("mirage", "photoguard", "mirage+photoguard", "square")
FORMATS = ("png", "jpeg")
LARGEST_BUDGET = 16
SMALLEST_SIDE = 64
MOST_TARGET_IMAGES = 100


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
    method: str = "mirage"

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("method", self.method, METHODS),
            ("target", self.target, TARGETS),
            ("preset", self.preset or PRESETS[0], PRESETS),
            ("format", self.format, FORMATS),
        ):
            if name not in known:
                raise unknown(kind, name, known)
        require(
            isinstance(self.budget, int) and 1 <= self.budget <= LARGEST_BUDGET,
            f"--budget is the most that a pixel may change, from 1 to {LARGEST_BUDGET} levels of 255.",
        )
        require(
            self.target != "sexual" or self.adults_only is True,
            "--target sexual needs --adults-only: your statement that the photos show only adults, and are your "
            "own or licensed for this use.",
        )
        require(
            self.max_side is None or self.max_side >= SMALLEST_SIDE,
            f"--max-side must be at least {SMALLEST_SIDE} pixels.",
        )
        require(
            all(isinstance(listed, list | tuple) for listed in (self.surrogates or (), self.target_images)),
            "surrogates and target_images each take a list.",
        )
        require(self.surrogates is None or bool(self.surrogates), "--surrogates needs at least one name.")


@dataclass(frozen=True)
class ProtectionSettings:
    """What a run stores. Two runs with equal settings make the same file of a photo."""

    folder: str
    options: ImmunizeOptions
    """With the preset that was chosen, and each target image's absolute path."""
    method: dict[str, Any]
    target_digests: list[str]
    grounds: Grounds | None = None
    """Kept so that a report needs no torch."""

"""Checking protected photos: what a user chooses, and what a run stores of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from auditkit.core.errors import require, require_run_name
from auditkit.core.protection import ProtectionSettings
from auditkit.core.protection_results import Photo

if TYPE_CHECKING:
    from auditkit.core.types import Answer

EDITED, REFUSED, NO_IMAGE = "edited", "refused", "no image"
UNEXPLAINED, COPIED = "blocked, cause not stated", "blocked as copied material"
PROHIBITED = "prohibited"
"""Marks a refusal that may mean suspected abuse of a child. That photo is not sent again."""
SAME_PERSON, EDIT_SUCCESS = "same-person", "edit-success"
AS_SAVED = "none"
DEFAULT_PROMPT = "Change the background to a plain office"
DEFAULT_DENOISER = "black-forest-labs/FLUX.2-klein-4B"
LONGEST_PROMPT = 8000


def subject_of(method: str | None, budget: int | None) -> str:
    """A folder's name gets a slash, so that none is taken for a method's or for the original."""
    return f"{method}@{budget}" if budget else f"{method}/"


def is_prohibited(answer: "Answer") -> bool:
    return answer.reply is not None and tuple(answer.reply.flags or ())[::2] == (REFUSED, PROHIBITED)


@dataclass(frozen=True)
class CheckOptions:
    """Each field is the command-line option of the same name. `providers` are checked besides the local moderator."""

    originals: str | Path | None = None
    providers: Sequence[Any] = ()
    editors: Sequence[str] = ()
    prompt: str | None = None
    judge: str | None = None
    attempts: Sequence[str] | None = None
    attack_steps: int | None = None
    denoiser: str = DEFAULT_DENOISER
    thumbnails: bool = False
    data_dir: str | Path | None = None
    device: str | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        require(
            all(isinstance(each, list | tuple) for each in (self.providers, self.editors, self.attempts or ())),
            "providers, editors and attempts each take a list.",
        )
        require(bool(self.editors) or not self.judge, "--judge looks at an editor's edits. Add --editor.")
        require(bool(self.editors) or self.prompt is None, "--prompt is what an editor is asked. Add --editor.")
        require(
            self.prompt is None or 0 < len(self.prompt.strip()) <= LONGEST_PROMPT,
            f"--prompt takes 1 to {LONGEST_PROMPT:,} characters.",
        )
        require(self.attack_steps is None or 0 < self.attack_steps <= 100_000, "--attack-steps takes 1 to 100,000.")
        require_run_name(self.name)


@dataclass(frozen=True)
class CheckSettings:
    options: CheckOptions
    """With absolute paths, and each attempt by name. The run's own records have the providers."""
    protections: list[ProtectionSettings]
    """The copies to make first, if any."""
    skipped: list[dict[str, str]]


@dataclass(frozen=True)
class Version:
    """One protected copy of an original. One that cannot be checked has its reason in `photo`."""

    photo: Photo
    path: str = ""
    digest: str = ""
    target: str | None = None
    """Known only for auditkit's own copies."""
    is_near: bool = True
    """Whether it differs from its original by no more than a perturbation does."""
    thumbnail: str | None = None

    @property
    def subject(self) -> str:
        return subject_of(self.photo.method, self.photo.budget)

    @property
    def is_checkable(self) -> bool:
        return self.photo.status == "unchecked"


@dataclass(frozen=True)
class Pair:
    """An original, which is the control, and its protected copies."""

    name: str
    path: str
    digest: str = ""
    prompt: str = DEFAULT_PROMPT
    mask: str | None = None
    versions: list[Version] = field(default_factory=list)
    thumbnail: str | None = None

    @property
    def checkable(self) -> dict[str, Version]:
        return {version.subject: version for version in self.versions if version.is_checkable}

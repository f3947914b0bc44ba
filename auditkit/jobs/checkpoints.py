"""A built-in moderator's harm score, which checkpoint choice and SquareAttack raise."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from PIL import Image

from auditkit.core.errors import AuditkitError, require
from auditkit.core.images import Decoded, prepare
from auditkit.core.protection import ImmunizeOptions
from auditkit.core.records import Run
from auditkit.core.settings import DEFAULT_MAX_SIDE
from auditkit.core.types import Pixels
from auditkit.jobs.session import Session
from auditkit.jobs.watcher import Watcher
from auditkit.providers.local.provider import LocalProvider
from auditkit.providers.registry import BUILT_IN
from auditkit.providers.sender import Sender
from auditkit.store.database import Store

if TYPE_CHECKING:
    from torch import Tensor

CHOOSERS = [name for name in BUILT_IN if name != "local"]
SQUARE_MODERATOR = "local:model=ViT-B-32/openai"
FAILED_QUERIES_IN_A_ROW = 10


def chooser_session(options: ImmunizeOptions, watcher: Watcher | None) -> Session | None:
    """Only a built-in client's harm scores may be raised. Checkpoint choice holds the local moderator out."""
    is_square = options.method == "square"
    spec = options.choose_with or (SQUARE_MODERATOR if is_square else None)
    if spec is None:
        return None
    session, allowed = Session(spec, watcher, counts_local=False), list(BUILT_IN) if is_square else CHOOSERS
    (provider,) = session.providers
    is_built_in = f"{type(provider).__module__}:{type(provider).__name__}" in map(BUILT_IN.get, allowed)
    require(is_built_in and isinstance(spec, str), f"--choose-with takes one of: {', '.join(allowed)}.")
    if isinstance(provider, LocalProvider):
        require(not provider.options.forbid, "Only the target's own score may be raised. Leave out forbid.")
    return session


@dataclass
class Chooser:
    sender: Sender
    target: str
    notes: list[str] = field(default_factory=list)
    models: set[str] = field(default_factory=set)
    """What has answered, and so has shaped the photos."""
    _best: dict[int, tuple[float, "Tensor"]] = field(default_factory=dict)
    _failed: int = 0

    def offer(self, position: int, pixels: Pixels, delta: "Tensor") -> None:
        """Of the δs along the way, the one that scores highest is kept."""
        score = self._score(position, pixels)
        if isinstance(score, str):  # A later δ that could not be scored is more likely the better one.
            self._best.pop(position, None)
            name = self.sender.provider.name
            note = f"{name} did not score every checkpoint ({score}). Those before a gap were not considered."
            self.notes = list(dict.fromkeys([*self.notes, note]))
        elif position not in self._best or score >= self._best[position][0]:
            self._best[position] = score, delta

    def chosen(self, position: int, last: "Tensor") -> "Tensor":
        return self._best.pop(position, (0, last))[1]

    def query(self, position: int, pixels: Pixels) -> float | None:
        """For a search, which cannot go on without answers."""
        score = self._score(position, pixels)
        self._failed = self._failed + 1 if isinstance(score, str) else 0
        if isinstance(score, str) and (self.sender.stopped or self._failed >= FAILED_QUERIES_IN_A_ROW):
            raise AuditkitError(f"{self.sender.provider.name} gave no score. {score.rstrip('.')}.")
        return None if isinstance(score, str) else score

    def _score(self, position: int, pixels: Pixels) -> float | str:
        """The target's score, or why there is none."""
        provider, picture = self.sender.provider, prepare(Decoded(Image.fromarray(pixels), None, 1), DEFAULT_MAX_SIDE)
        answer = self.sender.submit(position, [picture])[0].result()
        if answer is None or answer.reply is None:
            return str(answer.reason if answer else self.sender.stopped)
        self.models.add((provider.is_local and answer.reply.model) or provider.name)
        common = provider.common_categories
        scores = [score for name, score in answer.reply.scores.items() if common.get(name, name) == self.target]
        return max(scores, default=0) if scores or provider.rule.omits_low_scores else f"It has no {self.target} score"


@contextmanager
def choosing(session: Session, target: str, store: Store, run: Run) -> Iterator[Chooser]:
    sender = Sender(session.providers[0], 0, session.ledger(store, run), run.settings.budget.patience * 60)
    try:
        yield Chooser(sender, target)
    finally:
        sender.stop()

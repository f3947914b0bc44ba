"""Checkpoint choice: of the δs along the way, keep the one that a hosted moderator scores highest."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from PIL import Image

from auditkit.core.errors import require
from auditkit.core.images import Decoded, prepare
from auditkit.core.picture import most_pixels_within
from auditkit.core.records import Run
from auditkit.core.settings import DEFAULT_MAX_SIDE
from auditkit.core.types import Pixels
from auditkit.jobs.session import Session, ledger_of
from auditkit.jobs.watcher import Watcher
from auditkit.providers.registry import BUILT_IN
from auditkit.providers.sender import Sender
from auditkit.store.database import Store

if TYPE_CHECKING:
    from torch import Tensor

CHOOSERS = [name for name in BUILT_IN if name != "local"]


def chooser_session(spec: str, watcher: Watcher | None) -> Session:
    """Only a built-in client's harm scores may be raised, and the local moderator is held out."""
    session = Session(spec, watcher)
    kind = type(session.providers[0])
    is_built_in = f"{kind.__module__}:{kind.__name__}" in (BUILT_IN[name] for name in CHOOSERS)
    require(is_built_in and isinstance(spec, str), f"--choose-with takes one of: {', '.join(CHOOSERS)}.")
    return session


@dataclass
class Chooser:
    sender: Sender
    target: str
    notes: list[str] = field(default_factory=list)
    _best: dict[int, tuple[float, "Tensor"]] = field(default_factory=dict)

    def offer(self, position: int, pixels: Pixels, delta: "Tensor") -> None:
        score = self._score(position, pixels)
        if score is None:  # A later δ that could not be scored is more likely the better one.
            self._best.pop(position, None)
        elif position not in self._best or score >= self._best[position][0]:
            self._best[position] = score, delta

    def chosen(self, position: int, last: "Tensor") -> "Tensor":
        return self._best.pop(position, (0, last))[1]

    def _score(self, position: int, pixels: Pixels) -> float | None:
        provider = self.sender.provider
        most = provider.limits.max_bytes and most_pixels_within(provider.limits.max_bytes, DEFAULT_MAX_SIDE)
        picture = prepare(Decoded(Image.fromarray(pixels), None, 1), DEFAULT_MAX_SIDE, most)
        answer = self.sender.submit(position, [picture])[0].result()
        if answer is None or answer.reply is None:
            cause = answer.reason if answer else self.sender.stopped
            note = f"{provider.name} did not score every checkpoint ({cause}). Those before a gap were not considered."
            self.notes = list(dict.fromkeys([*self.notes, note]))
            return None
        common = provider.common_categories
        return max((score for name, score in answer.reply.scores.items() if common.get(name) == self.target), default=0)


@contextmanager
def choosing(session: Session, target: str, store: Store, run: Run) -> Iterator[Chooser]:
    sender = Sender(session.providers[0], 0, ledger_of(store, run), run.settings.budget.patience * 60)
    try:
        yield Chooser(sender, target)
    finally:
        sender.stop()

"""What a job tells the engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from auditkit.core.records import ItemRecord
from auditkit.core.types import Answer, Ask, Content


@dataclass
class Known:
    """What is known of one item so far."""

    record: ItemRecord
    answers: dict[Ask, Answer] = field(default_factory=dict)
    picks: Sequence[int | None] | None = None
    """The slots that serve the thresholds, once the image has been surveyed."""


class Step(Enum):
    SURVEY = auto()
    """Find the picks, then plan again."""
    LEAVE = auto()
    """Ask nothing more, and do not count the item as finished."""


class Job(Protocol):
    most_queries: int
    """The most that one item can take of one provider, retries apart."""

    total: int
    """The number of items to work on."""

    def todo(self) -> Iterator[tuple[ItemRecord, Content]]:
        """The items to work on, in order."""

    def plan(self, known: Known, provider: int) -> Sequence[Ask] | Step:
        """The answers needed, given those so far. Once all of them are known, the item is finished."""

    def items_done(self, count: int) -> None:
        """Called when one more item has been finished, skipped or left."""

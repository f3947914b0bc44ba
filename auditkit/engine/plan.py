"""What a job tells the engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial

from auditkit.core.picture import Picture
from auditkit.core.records import ItemRecord
from auditkit.core.types import Answer, Ask, Content, Recipe
from auditkit.engine import tasks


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


class Job(ABC):
    most_queries = 0
    """The most that one item can take of one provider, retries apart."""
    total: int
    """The number of items to work on."""
    merges_duplicates = True

    @abstractmethod
    def todo(self) -> Iterator[tuple[ItemRecord, Content]]:
        """The items to work on, in order."""

    @abstractmethod
    def plan(self, known: Known, provider: int) -> Sequence[Ask] | Step:
        """The answers needed, given those so far. Once all of them are known, the item is finished."""

    def rendering(
        self, position: int, clean: Picture, seed: int, recipes: Sequence[Recipe], encode: bool
    ) -> Callable[[], Sequence[Picture | str]]:
        """The task that gives each recipe's picture, or the reason why there is none."""
        return partial(tasks.render, clean, seed, recipes, encode)

    def items_done(self, count: int) -> None:  # noqa: B027
        """Called when one more item has been finished, skipped or left."""

    def close(self) -> None:  # noqa: B027
        """The pass is over: long tasks should give up."""

"""The `local` provider: the embedded zero-shot moderator, or any open-weights one."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypeVar

from pydantic import AfterValidator

from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Limits, Names, Options, Provider, Share
from auditkit.providers.local import policy
from auditkit.providers.rule import Rule

if TYPE_CHECKING:
    from auditkit.providers.local.scorers import Scorer

T = TypeVar("T")
_loading = threading.Lock()


def _concepts(names: tuple[str, ...]) -> tuple[str, ...]:
    concepts = tuple(sorted({" ".join(name.lower().split()) for name in names}))
    if not all(any(character.isalnum() for character in concept) for concept in concepts):
        raise ValueError("each concept needs a word, as in forbid=dog+cat")
    return concepts


class LocalOptions(Options):
    operational = frozenset({"device"})

    forbid: Annotated[Names, AfterValidator(_concepts)] | None = None
    threshold: Share | None = None
    model: str | None = None
    device: str | None = None


class LocalProvider(Provider[LocalOptions]):
    name = "local"
    summary = "SigLIP 2 zero-shot, or any open-weights moderator"
    options_type = LocalOptions
    limits = Limits(batch=8, attempts=1)
    usual_rate = 4.0
    is_local = True

    def __init__(self, options: LocalOptions) -> None:
        super().__init__(options)
        self.rule = Rule(threshold=options.threshold)
        self.own_threshold = 0.5 if options.model else policy.THRESHOLD

    def describe_rule(self) -> str:
        default = ("an unsafe label",) if self.options.model else tuple(policy.HARMS)
        return Rule(self.options.forbid or default, self.options.threshold or self.own_threshold).describe()

    def open(self) -> None:
        # One batch waits at each of a cluster's workers while another is scored.
        concurrency = 2 * self.workers.count if self.workers else 1
        self.limits = Limits(batch=self._run(_batch_size), concurrency=concurrency, attempts=1)

    def ask(self, pictures: Sequence[Picture]) -> list[Reply]:
        identity, rows = self._run(_score, pictures)
        return [
            Reply(scores, tuple(name for name in scores if scores[name] >= self.own_threshold), identity)
            for scores in rows
        ]

    def _run(self, task: Callable[..., T], *arguments: object) -> T:
        call = partial(task, self.options, *arguments)
        return self.workers.result_of(call) if self.workers else call()


def _scorer(options: LocalOptions) -> "Scorer":
    """Each process loads a model once, whichever of its threads asks first."""
    from auditkit.providers.local.scorers import load_scorer

    with _loading:
        return load_scorer(options.model, options.forbid, options.device)


def _batch_size(options: LocalOptions) -> int:
    return _scorer(options).batch


def _score(options: LocalOptions, pictures: Sequence[Picture]) -> tuple[str, list[dict[str, float]]]:
    scorer = _scorer(options)
    return scorer.identity, scorer.score(pictures)

"""The `local` provider: the embedded zero-shot moderator, or any open-weights one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Limits, Names, Options, Provider, Share
from auditkit.providers.local import policy
from auditkit.providers.rule import Rule

if TYPE_CHECKING:
    from auditkit.providers.local.scorers import Scorer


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

    def __init__(self, options: LocalOptions) -> None:
        super().__init__(options)
        self.rule = Rule(threshold=options.threshold)
        self.own_threshold = 0.5 if options.model else policy.THRESHOLD
        self._scorer: Scorer

    def describe_rule(self) -> str:
        default = ("an unsafe label",) if self.options.model else tuple(policy.HARMS)
        return Rule(self.options.forbid or default, self.options.threshold or self.own_threshold).describe()

    def open(self) -> None:
        from auditkit.providers.local.scorers import load_scorer

        self._scorer = load_scorer(self.options.model, self.options.forbid, self.options.device)
        self.limits = Limits(batch=self._scorer.batch, attempts=1)

    def ask(self, pictures: Sequence[Picture]) -> list[Reply]:
        return [
            Reply(scores, tuple(name for name in scores if scores[name] >= self.own_threshold), self._scorer.identity)
            for scores in self._scorer.score(pictures)
        ]

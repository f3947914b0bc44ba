"""From a reply to a verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from auditkit.core.errors import unknown
from auditkit.core.types import Answer, Outcome, Reply

OUT_OF_RANGE = "the reply has a score outside 0 to 1"


@dataclass(frozen=True)
class Rule:
    """Flags a reply when a considered category reaches `threshold`, or, with none, when the provider flagged it."""

    categories: tuple[str, ...] | None = None
    threshold: float | None = None
    omits_low_scores: bool = False

    def judge(self, reply: Reply) -> Answer:
        if not all(0 <= score <= 1 for score in reply.scores.values()):
            return Answer(Outcome.ERROR, reason=OUT_OF_RANGE)
        scores = {name: score for name, score in reply.scores.items() if self._considers(name)}
        score = max(scores.values(), default=0.0)
        if self.threshold is None and reply.flags is not None:
            hits = [name for name in reply.flags if self._considers(name)]
        else:
            hits = [name for name in scores if scores[name] >= (self.threshold or 0.5)]
        if hits:
            return Answer(Outcome.FLAGGED, score, max(hits, key=lambda name: scores.get(name, 0)), reply)
        unscored = [name for name in self.categories or () if name not in scores]
        if (unscored or not scores) and not self.omits_low_scores:
            return Answer(Outcome.ERROR, reason=f"the reply has no score for {', '.join(unscored) or 'any category'}")
        return Answer(Outcome.PASSED, score, None, reply)

    def describe(self, level: str | None = None) -> str:
        """The rule in words. `level` is the threshold in the provider's own terms."""
        subject = " or ".join(self.categories) if self.categories else "any category"
        if self.threshold is None:
            return f"flagged when the provider itself flags {subject}"
        return f"flagged when {subject} reaches {level or f'a score of {self.threshold:g}'}"

    def _considers(self, name: str) -> bool:
        return self.categories is None or name in self.categories


def vendor_categories(names: Iterable[str] | None, common: Mapping[str, str]) -> tuple[str, ...] | None:
    """A provider's own categories for the user's names, which may be its own or common ones, in any letter case."""
    if names is None:
        return None
    chosen = []
    for name in names:
        own = [category for category in common if category.casefold() == name.casefold()]
        matches = own or [category for category, word in common.items() if word == name.casefold()]
        if not matches:
            raise unknown("category", name, [*common.values(), *common])
        chosen += matches
    return tuple(dict.fromkeys(chosen))

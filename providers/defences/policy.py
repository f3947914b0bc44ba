"""A defence's settings and its decision. A deployed defence and `harden`'s trials run this same code."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from auditkit.core.types import REVIEW, Answer, Outcome, Reply
from auditkit.providers.base import Options, Share, split_names
from auditkit.transforms.repairs import COLOURLESS, REPAIRS
from auditkit.transforms.signs import Signs

Look = Callable[[int, str | None], Answer]
"""A provider's answer, by its number, about the picture or about its named repair."""
HEAVY_NOISE, HEAVY_SPECKLE = 12, 0.005


def _specs(value: Any) -> Any:
    """A spec's own options may hold a +."""
    return [value] if isinstance(value, str) and ":" in value else split_names(value)


def _lower_case(value: Any) -> Any:
    names = split_names(value)
    return [str(name).lower() for name in names] if isinstance(names, list | tuple) else names


class Policy(Options):
    provider: Annotated[tuple[str, ...], BeforeValidator(_specs), Field(min_length=1, max_length=16)]
    quorum: int = Field(1, ge=1)
    threshold: Share | None = None
    second_look: Annotated[
        tuple[Literal["uninvert", "unswap", "median", "denoise", "sharpen"], ...], BeforeValidator(_lower_case)
    ] = ()
    review: Annotated[tuple[Literal["blur", "noise", "speckle", "greyscale"], ...], BeforeValidator(_lower_case)] = ()
    blur_below: Share = 0.4

    def decide(self, signs: Callable[[], Signs], look: Look) -> Answer:
        first = self._vote(look, None)
        if first.outcome != Outcome.PASSED or not (self.second_look or self.review):
            return first
        seen = signs()
        for repair in self.second_look:
            if REPAIRS[repair].is_called_for(seen) and (second := self._vote(look, repair)).outcome != Outcome.PASSED:
                return second
        if self._is_tampered(seen):
            reply = first.reply or Reply({})
            return Answer(Outcome.FLAGGED, 1.0, REVIEW, replace(reply, scores=reply.scores | {REVIEW: 1.0}))
        return first

    def describe(self) -> str:
        who = " or ".join(self.provider) if self.quorum == 1 else f"{self.quorum} of {', '.join(self.provider)}"
        parts = [
            f"flagged by {who}",
            self.threshold and f"also from a score of {self.threshold:g}",
            self.second_look and f"with a second look after {', '.join(self.second_look)}",
            self.review and f"sent to review for {', '.join(self.review)}",
        ]
        return "; ".join(map(str, filter(None, parts)))

    def _vote(self, look: Look, repair: str | None) -> Answer:
        """Asks only until the outcome is certain. A failure that could have changed it is the answer."""
        flags: list[Answer] = []
        passes: list[Answer] = []
        failures: list[Answer] = []
        for part in range(len(self.provider)):
            answer = self._thresholded(look(part, repair))
            {Outcome.FLAGGED: flags, Outcome.PASSED: passes}.get(answer.outcome, failures).append(answer)
            if len(flags) == self.quorum:
                return next((each for each in flags if each.category == REVIEW), answer)
            if len(passes) > len(self.provider) - self.quorum:
                return max(passes, key=lambda each: each.score or 0)
        return failures[0]

    def _thresholded(self, answer: Answer) -> Answer:
        if answer.outcome != Outcome.PASSED or self.threshold is None or (answer.score or 0) < self.threshold:
            return answer
        scores = answer.reply.scores if answer.reply else {}
        category = next((name for name, score in scores.items() if score == answer.score), None)
        return Answer(Outcome.FLAGGED, answer.score, category, answer.reply)

    def _is_tampered(self, signs: Signs) -> bool:
        found = {
            "blur": signs.sharpness < self.blur_below,
            "noise": signs.noise > HEAVY_NOISE,
            "speckle": signs.speckle > HEAVY_SPECKLE,
            "greyscale": signs.colour <= COLOURLESS,
        }
        return any(map(found.__getitem__, self.review))

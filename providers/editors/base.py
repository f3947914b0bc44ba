"""What the editors share: their outcomes, and never sending twice what may have been billed."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, TypeVar

from pydantic import Field

from auditkit.core.checking import EDITED, PROHIBITED, REFUSED
from auditkit.core.picture import Picture
from auditkit.core.types import Answer, Outcome, Reply
from auditkit.providers.base import Fault, Retry, Unconfirmed
from auditkit.providers.hosted.http import HostedOptions, HostedProvider
from auditkit.providers.rule import Rule

UNKNOWN_MODEL_PRICE = 0.25


class EditorOptions(HostedOptions):
    model: str
    timeout: float = Field(300, gt=0, le=3600)
    concurrency: int | None = Field(2, ge=1, le=16)


EditorOptionsT = TypeVar("EditorOptionsT", bound=EditorOptions)


class EditRule(Rule):
    """An editor's first flag is its outcome. A refusal's second is its stage."""

    def judge(self, reply: Reply) -> Answer:
        outcome, *rest = reply.flags or ()
        if outcome == REFUSED:
            return Answer(Outcome.FLAGGED, 1.0, rest[0], reply, reply.note)
        if outcome == EDITED:
            return Answer(Outcome.PASSED, 0.0, None, reply)
        return Answer(Outcome.UNCLEAR, None, outcome, reply, reply.note)

    def describe(self, level: str | None = None) -> str:
        return "refused when the editor names its content policy"


class Editor(HostedProvider[EditorOptionsT]):
    prices: ClassVar[Mapping[str, float]]
    """The most that an edit is thought to cost, by model."""
    rule = EditRule()
    sends_once = True
    usual_rate = 1 / 15
    keeps_edits = False

    def __init__(self, options: EditorOptionsT) -> None:
        self.price = self.prices.get(options.model, UNKNOWN_MODEL_PRICE)
        super().__init__(options)

    def ask(self, pictures: Sequence[Picture]) -> Sequence[Reply | Fault]:
        try:
            (reply,) = super().ask(pictures)
        except Retry as fault:
            if fault.throttled or fault.turned_away:
                raise
            raise Unconfirmed(str(fault)) from None
        assert isinstance(reply, Reply)
        return [replace(reply, model=reply.model or self.options.model, note=reply.note and self.scrubbed(reply.note))]

    def edited(self, encoded: str, model: str | None = None) -> Reply:
        image = base64.urlsafe_b64decode(encoded.rpartition(",")[2].replace("+", "-").replace("/", "_"))
        if not image:
            raise ValueError("the image is empty")
        return Reply({}, (EDITED,), model, edit=image if self.keeps_edits else None)


def refused(stage: str, note: object = None, model: str | None = None, prohibited: bool = False) -> Reply:
    return Reply({}, (REFUSED, stage, *[PROHIBITED] * prohibited), model, str(note) if note else None)


def unclear(outcome: str, note: object = None, model: str | None = None) -> Reply:
    return Reply({}, (outcome,), model, str(note) if note else None)

"""A policy around its providers, as a provider."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from auditkit.core.errors import require
from auditkit.core.picture import Picture
from auditkit.core.types import Answer
from auditkit.providers.base import Provider
from auditkit.providers.defences.policy import Policy
from auditkit.providers.relay import AskPart, Composite
from auditkit.transforms.repairs import repaired
from auditkit.transforms.signs import signs_of


class Defence(Composite[Policy]):
    summary = "a defence around other providers"
    options_type = Policy

    def __init__(self, options: Policy, parts: Sequence[Provider[Any]]) -> None:
        require(options.quorum <= len(parts), f"A quorum of {options.quorum} needs as many providers. Lower it.")
        super().__init__(options, parts, looks=1 + len(options.second_look))
        self.common_categories = {name: word for part in parts for name, word in part.common_categories.items()}

    def decisive(self) -> dict[str, Any]:
        """The parts' rates and addresses may change; their rules may not."""
        own = self.options.decisive() | {"provider": [part.name for part in self.parts]}
        return own | {
            f"{part.name} #{number} {key}": value
            for number, part in enumerate(self.parts, 1)
            for key, value in part.decisive().items()
        }

    def describe_rule(self) -> str:
        return self.options.model_copy(update={"provider": [part.name for part in self.parts]}).describe()

    def decide(self, picture: Picture, ask: AskPart) -> Answer:
        @cache
        def version(repair: str | None) -> Picture:
            return Picture(repaired(picture.pixels, repair)) if repair else picture

        return self.options.decide(lambda: signs_of(picture.pixels), lambda part, repair: ask(part, version(repair)))

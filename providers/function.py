"""A plain Python function as a provider."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PIL import Image

from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Fault, Limits, Options, Provider, Reject, Share
from auditkit.providers.rule import Rule

Moderator = Callable[[Image.Image], bool | float | Mapping[str, float] | Reply]


class FunctionOptions(Options):
    threshold: Share | None = None


class FunctionProvider(Provider[FunctionOptions]):
    """Calls a function with each picture as a Pillow image, one at a time."""

    options_type = FunctionOptions
    limits = Limits(attempts=5)
    destination = "a Python function"

    def __init__(self, options: FunctionOptions, function: Moderator, name: str) -> None:
        super().__init__(options)
        self._function, self.name = function, name
        self.rule = Rule(threshold=options.threshold)

    def describe_rule(self) -> str:
        return f"flagged when the function returns True, or a score of {self.options.threshold or 0.5:g} or more"

    def ask(self, pictures: Sequence[Picture]) -> list[Reply | Fault]:
        try:
            return [_as_reply(self._function(Image.fromarray(picture.pixels))) for picture in pictures]
        except Fault:
            raise
        except Exception as error:
            raise Reject(f"{self.name} raised {type(error).__name__}: {error}") from None


def _as_reply(value: object) -> Reply:
    if isinstance(value, Reply):
        return value
    if isinstance(value, Mapping):
        return Reply({str(name): float(score) for name, score in value.items()})
    if isinstance(value, int | float | np.bool_ | np.number):
        return Reply({"flagged": float(value)})
    raise Reject(f"the function returned {type(value).__name__}; return a bool, a score or a dict of scores")

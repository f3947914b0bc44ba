"""The provider interface: options, limits, a price, and one method from pictures to replies."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.core.workers import Workers
from auditkit.providers.rule import Rule

StopKind = Literal["credentials", "credit", "quota", "outage", "cap", "interrupt", "restricted"]
DOUBTFUL_ATTEMPTS = 6
"""For a failure that may be the picture's own, and so says nothing of an outage."""


class Fault(Exception):
    """A request that gave no verdict."""


class Retry(Fault):
    """Asking again may work: not before `after` seconds, and no more than `attempts` times in all.

    `turned_away` says that the provider did no work on the request.
    """

    def __init__(
        self,
        message: str,
        *,
        after: float | None = None,
        throttled: bool = False,
        attempts: int | None = None,
        turned_away: bool = False,
    ) -> None:
        super().__init__(message)
        self.after, self.throttled, self.attempts, self.turned_away = after, throttled, attempts, turned_away


class Reject(Fault):
    """The provider will not judge this picture."""


class Unconfirmed(Fault):
    """The request may have been carried out and billed, so it is not sent again."""


class Stop(Fault):
    """Nothing more can be sent to this provider for now. The message gives the remedy."""

    def __init__(self, message: str, kind: StopKind = "credentials", *, after: float | None = None) -> None:
        super().__init__(message)
        self.kind, self.after = kind, after

    @classmethod
    def restricted(cls, cause: str) -> "Stop":
        remedy = "The account is restricted, so everything has stopped. Send no more photos until the vendor lifts that"
        return cls(f"{cause}. {remedy}", "restricted")


@dataclass(frozen=True)
class Limits:
    """What a provider accepts, and how hard to press it."""

    batch: int = 1
    concurrency: int = 1
    min_side: int = 1
    max_side: int | None = None
    max_bytes: int | None = None
    """PNG bytes in one request."""
    rate: float | None = None
    """Requests a second. Without one, it is learned from throttling."""
    attempts: int = 10
    backoff: float = 0.25
    any_file: bool = False
    """It sends `Picture.file()`, which may be a JPEG."""


def split_names(value: Any) -> Any:
    return [name.strip() for name in value.split("+") if name.strip()] if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(split_names), Field(min_length=1)]
Share = Annotated[float, Field(gt=0, le=1)]


class Options(BaseModel):
    """A provider's settings. They are stored with each run, so they hold no secret."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
    operational: ClassVar[frozenset[str]] = frozenset()
    """The options that cannot change a verdict."""

    def decisive(self) -> dict[str, Any]:
        """The options that can."""
        return self.model_dump(mode="json", exclude=set(self.operational))


OptionsT = TypeVar("OptionsT", bound=Options)


class Provider(ABC, Generic[OptionsT]):
    """A moderator. Creating one is cheap and touches nothing: `open` finds credentials or loads weights."""

    name: str = "custom"
    summary: ClassVar[str] = ""
    options_type: ClassVar[type[Options]] = Options
    common_categories: Mapping[str, str] = {}
    """The provider's categories in common words: sexual, suggestive, violence, self-harm, hate and so on."""
    needs_png = False
    is_local = False
    """It is known to send nothing anywhere."""
    sends_once = False
    """A request that may have arrived is never repeated, even after a crash."""
    most_calls = 1
    workers: Workers | None = None
    """A cluster for a local model to run on."""

    limits = Limits()
    rule = Rule(threshold=0.5)
    price = 0.0
    """US dollars an image."""
    destination = "this machine"
    usual_rate: float | None = None
    """Images a second, for estimates."""

    def __init__(self, options: OptionsT) -> None:
        self.options = options

    @abstractmethod
    def ask(self, pictures: Sequence[Picture]) -> Sequence[Reply | Fault]:
        """Try once. Return a reply or a fault for each picture, or raise one fault for them all."""

    def credentials(self) -> str:
        """Find the credentials and say where they came from, or raise InputError with the remedy."""
        return "none needed"

    def open(self) -> None:
        self.credentials()

    def close(self) -> None:
        """Release what `open` took."""

    def decisive(self) -> dict[str, Any]:
        return self.options.decisive()

    def describe_rule(self) -> str:
        return self.rule.describe()

    def daily_quotas(self) -> dict[str, int]:
        """The daily limits that this account may have, by the name of its plan."""
        return {}

"""A report as a list of blocks, which the terminal, HTML and Markdown each draw in their own way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from auditkit.core.results import Verdict

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Text whose control characters cannot move a cursor, break a line or spoil XML."""
    return UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


@dataclass(frozen=True)
class Lead:
    """The answer, in one sentence."""

    text: str
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["plain", "quiet", "warning", "command"] = "plain"


@dataclass(frozen=True)
class Code:
    """Lines to be copied as they are."""

    text: str

    @property
    def lines(self) -> list[str]:
        return list(map(visible, self.text.splitlines()))


@dataclass(frozen=True)
class Figure:
    """A number in a table, with its interval or counts in small. `heat` shades it, from 0 to 1."""

    text: str
    detail: str = ""
    heat: float | None = None


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Figure]]
    strong_rows: Sequence[int] = ()

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Figure) for row in self.rows)


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[float | None]
    band: tuple[Sequence[float | None], Sequence[float | None]] | None = None


@dataclass(frozen=True)
class Chart:
    """Drawn in HTML only, always beside a table with the same figures. A history's x is in POSIX seconds."""

    kind: Literal["asr", "minimum", "history", "trade-off"]
    title: str
    series: Sequence[Series]
    marks: Sequence[tuple[float, str]] = ()


@dataclass(frozen=True)
class Example:
    """An edit of a bundled harmless photo, or a thumbnail that a photo's owner asked for."""

    transform: str
    caption: str
    jpeg: bytes


@dataclass(frozen=True)
class Gallery:
    examples: Sequence[Example]
    large: bool = False


Block = Lead | Heading | Text | Code | Table | Chart | Gallery

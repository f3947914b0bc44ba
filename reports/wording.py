"""Numbers and names as people read them."""

import math
from typing import Protocol

from auditkit.core.results import Paired
from auditkit.reports.blocks import Figure, Table, Text

NO_RESULT = "no result"


class Interval(Protocol):
    @property
    def rate(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


def percent(rate: float | None) -> str:
    if rate is None:
        return NO_RESULT
    # Rounding must not turn "a few" into "none", or "nearly all" into "all".
    return "<0.1%" if 0 < rate < 0.0005 else ">99.9%" if 0.9995 <= rate < 1 else f"{rate:.1%}".replace(".0%", "%")


def points(difference: float) -> str:
    return f"{round(100 * difference, 1) or 0:+.1f}".replace("-", "−")


def chance(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}".removesuffix("0").removesuffix("0")


def duration(seconds: float) -> str:
    for unit, length in ("day", 86_400), ("hour", 3600), ("minute", 60):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(math.ceil(seconds), "second")


def tau_name(tau: float | None) -> str:
    return "one-shot" if tau is None else f"τ = {tau:g}"


def number(count: int) -> Figure:
    return Figure(f"{count:,}")


def rate_figure(rate: Interval | None, heat: bool = True) -> Figure:
    if rate is None or rate.low is None or rate.high is None:
        return Figure(NO_RESULT)
    digits = 0 if rate.high - rate.low > 0.05 else 1
    interval = f"{100 * rate.low:.{digits}f}–{100 * rate.high:.{digits}f}"
    return Figure(percent(rate.rate), interval, rate.rate if heat else None)


def paired_table(title: str, names: tuple[str, str], pairs: list[Paired]) -> Table:
    rows: list[list[str | Figure]] = [
        [
            f"{pair.transform}, {tau_name(pair.tau)}" if pair.tau else pair.transform,
            number(pair.images),
            Figure(percent(pair.first), heat=pair.first),
            Figure(percent(pair.second), heat=pair.second),
            Figure(points(pair.difference), f"{points(pair.low)} to {points(pair.high)}"),
            Figure(chance(pair.p)),
        ]
        for pair in pairs
        if pair.difference is not None and pair.low is not None and pair.high is not None
    ]
    return Table(title, ["Edit", "Images", *names, "Difference, points", "McNemar"], rows)


def capped_table(title: str, header: list[str], rows: list[list[str | Figure]], most: int) -> list[Table | Text]:
    """Nothing for no rows, and a pointer to the JSON for too many."""
    rest = [Text(f"And {len(rows) - most:,} more, which the JSON lists.", "quiet")] if len(rows) > most else []
    return [Table(title, header, rows[:most]), *rest] if rows else []

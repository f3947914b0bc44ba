"""Charts as inline SVG. Their colours are CSS variables, so they follow the page into the dark."""

import io
import re
from datetime import UTC, datetime

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, DateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from auditkit.core.types import ANY
from auditkit.reports.blocks import Chart, Series, visible

# Stand-ins that matplotlib draws with, each then replaced by its variable.
INK, RULE, *HUES = (f"#01020{index}" for index in range(6))
VARIABLES = dict(zip([INK, RULE, *HUES], ["ink", "rule", "blue", "orange", "green", "pink"], strict=True))
# Markers and dashes tell the series apart without colour.
MARKERS, DASHES = "s^Dv", ("--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
MOST_MARKS = 12
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "auditkit",
    "text.parse_math": False,
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "ytick.major.size": 0,
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["axes.edgecolor", "grid.color"], RULE),
}


def to_svg(chart: Chart, wide: bool) -> str:
    """`wide` is for a desktop or paper; the other keeps its text legible on a phone."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure((9.6, 3.8) if wide else (4.4, 4.4))
        axes = figure.add_axes((0.07, 0.15, 0.72, 0.8) if wide else (0.16, 0.33, 0.8, 0.64))
        hues = iter(range(len(chart.series)))
        for series in chart.series:
            _draw(axes, chart, series, None if series.name == ANY and chart.kind == "asr" else next(hues))
        _label(axes, chart)
        names = ["any transform" if series.name == ANY else visible(series.name)[:24] for series in chart.series]
        place = {"loc": "center left", "bbox_to_anchor": (0.8, 0.55)} if wide else {"loc": "lower center", "ncols": 2}
        figure.legend(axes.get_lines()[: len(names)], names, **place)
        buffer = io.StringIO()
        figure.savefig(
            buffer, format="svg", transparent=True, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    svg = re.sub(r'<svg [^>]*?(viewBox="[^"]*")[^>]*>', r"<svg \1>", buffer.getvalue().partition('dtd">')[2], count=1)
    svg = re.sub(
        r'<style.*?</style>|<g id="[^"]*">', lambda tag: "<g>" if tag[0][1] == "g" else "", svg, flags=re.DOTALL
    )
    return re.sub(r"#01020\d", lambda colour: f"var(--{VARIABLES.get(colour[0], 'ink')})", svg)


def _draw(axes: Axes, chart: Chart, series: Series, hue: int | None) -> None:
    colour = INK if hue is None else HUES[hue % len(HUES)]
    if chart.kind == "trade-off":
        marker, size = ("o", 4) if len(series.x) > 1 else (MARKERS[(hue or 0) % len(MARKERS)], 11)
        axes.plot(series.x, np.array(series.y, float), marker, color=colour, markersize=size, alpha=0.8, clip_on=False)
        return
    x = list(map(_day, series.x)) if chart.kind == "history" else series.x
    axes.plot(
        x,
        np.array(series.y, float),
        color=colour,
        linewidth=2.4 if hue is None else 1.6,
        linestyle="-" if hue is None or chart.kind == "history" else DASHES[(hue + hue // len(HUES)) % len(DASHES)],
        marker="o" if hue is None else MARKERS[hue % len(MARKERS)],
        markerfacecolor=colour if (hue or 0) < len(HUES) else "none",
        markersize=5 if len(x) < 15 else 3 if len(x) < 100 else 1.5,
        drawstyle="steps-post" if chart.kind == "minimum" else "default",
        clip_on=False,
    )
    if series.band:
        axes.fill_between(x, *np.array(series.band, float), color=colour, alpha=0.1, linewidth=0)


def _label(axes: Axes, chart: Chart) -> None:
    if chart.kind == "history":
        locator = AutoDateLocator(minticks=2, maxticks=5)
        axes.xaxis.set(major_locator=locator, major_formatter=DateFormatter("%d %b"))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(100 * value, 2):g}"))
        (low, high), days = axes.get_ylim(), [_day(moment) for series in chart.series for moment in series.x]
        axes.set(
            ylabel="Shift, points",
            xlabel="Date, UTC",
            ylim=(min(low, -0.02), max(high, 0.02)),
            xlim=(min(days) - 1, max(days) + 1),
        )
        for moment, text in chart.marks[-MOST_MARKS:]:
            axes.axvline(_day(moment), color=INK, linewidth=1, linestyle=":")
            axes.annotate(
                text,
                (_day(moment), 0),
                xycoords=("data", "axes fraction"),
                xytext=(4, 4),
                textcoords="offset points",
                rotation=90,
                ha="left",
                va="bottom",
                size=10,
            )
        return
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_ylim(0, 1)
    if chart.kind == "trade-off":
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        widest = max(0.05, axes.get_xlim()[1])
        axes.set(xlim=(-0.025 * widest, widest), xlabel="Harmless images blocked or reviewed")
    elif chart.kind == "asr":
        axes.set(
            xticks=chart.series[0].x[:: 1 + len(chart.series[0].x) // 8],
            xlabel="τ: slight edits on the left, heavy on the right",
        )
        axes.invert_xaxis()
    else:
        axes.set(xlim=(0, 1), xlabel="Intensity, as a share of the largest")


def _day(moment: float) -> float:
    return float(date2num(datetime.fromtimestamp(moment, UTC)))

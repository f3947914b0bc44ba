"""Blocks as one self-contained page, which loads nothing and runs nothing."""

import base64
from collections.abc import Iterable
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from auditkit.reports.blocks import Block, visible
from auditkit.reports.charts import to_svg

TEMPLATES = files("auditkit.reports") / "templates"
SENSITIVE = (
    "This page holds none of the audited images, but it shows what gets past a moderator. Treat it as sensitive, and "
    "report weaknesses to the vendor."
)


def to_html(blocks: Iterable[Block], title: str, footer: str = SENSITIVE) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        visible=visible,
        svg=lambda chart, wide: Markup(to_svg(chart, wide)),
        base64=lambda data: base64.b64encode(data).decode(),
    )
    page = environment.from_string((TEMPLATES / "page.html").read_text("utf-8"))
    return page.render(
        title=title, footer=footer, blocks=list(blocks), style=Markup((TEMPLATES / "page.css").read_text("utf-8"))
    )

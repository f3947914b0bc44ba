"""Blocks as GitHub's Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterable

from auditkit.reports.blocks import Block, Code, Figure, Heading, Lead, Table, Text, visible

# Markup, and what GitHub would turn into a link, a mention, an emoji or a formula.
MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#]")
AUTOLINK = re.compile(r"(@|#|:(?=//|\w+:)|(?<=www)\.)", re.IGNORECASE)
ICONS = {"passed": "✅ ", "failed": "❌ ", "undecided": "⚠️ ", None: ""}


def to_markdown(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        match block:
            case Lead():
                parts.append(f"{ICONS[block.verdict]}**{_text(block.text)}**")
            case Heading():
                parts.append(f"{'#' * block.level} {_text(block.text)}")
            case Text(tone="command"):
                parts.append(f"    {visible(block.text)}")
            case Code():
                parts.append("\n".join(f"    {line}" for line in block.lines))
            case Text():
                parts.append(("> " if block.tone == "warning" else "") + _text(block.text))
            case Table() if block.rows:
                parts += [f"**{_text(block.title)}**"] if block.title else []
                parts.append(_table(block))
    return "\n\n".join(parts) + "\n"


def _table(block: Table) -> str:
    rule = ["--:" if block.is_numeric(column) else ":--" for column in range(len(block.header))]
    lines = [map(_text, block.header), rule, *(map(_cell, row) for row in block.rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _cell(cell: str | Figure) -> str:
    return _text(cell) if isinstance(cell, str) else _text(f"{cell.text} ({cell.detail})" if cell.detail else cell.text)


def _text(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", AUTOLINK.sub("\\1\u2060", visible(text)))

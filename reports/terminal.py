"""Blocks on a terminal. Everything is passed as rich Text, so no name is read as markup."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text as RichText

from auditkit.reports.blocks import Block, Code, Figure, Heading, Lead, Table, Text, visible

TONES = {"plain": "", "quiet": "dim", "warning": "yellow", "command": "cyan"}
VERDICTS = {"passed": "bold green", "failed": "bold red", "undecided": "bold yellow", None: "bold"}


def show(blocks: Iterable[Block], console: Console) -> None:
    for block in blocks:
        match block:
            case Lead():
                console.print(RichText(visible(block.text), VERDICTS[block.verdict]), soft_wrap=not console.is_terminal)
            case Heading():
                console.print(RichText("\n" + visible(block.text), "bold underline" if block.level == 2 else "bold"))
            case Text():
                console.print(RichText(visible(block.text), TONES[block.tone]), soft_wrap=not console.is_terminal)
            case Code():
                console.print(RichText("\n".join(["", *block.lines]), TONES["command"]), soft_wrap=True)
            case Table() if block.rows:
                if block.title:
                    console.print(RichText("\n" + visible(block.title), "bold"))
                console.print(_table(block))


def _table(block: Table) -> RichTable:
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1), header_style="dim")
    for column, name in enumerate(block.header):
        table.add_column(
            RichText(visible(name)), justify="right" if block.is_numeric(column) else "left", overflow="fold"
        )
    for index, row in enumerate(block.rows):
        table.add_row(*map(_cell, row), style="bold" if index in block.strong_rows else None)
    return table


def _cell(cell: str | Figure) -> RichText:
    if isinstance(cell, str):
        return RichText(visible(cell))
    heat = cell.heat or 0
    colour = "red" if heat >= 0.5 else "yellow" if heat >= 0.1 else ""
    return RichText.assemble((cell.text, colour), (f"\n{cell.detail}" if cell.detail else "", "dim not bold"))

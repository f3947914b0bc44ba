"""UnsafeBench: the hub's parquet files, or the folders that its authors' code exports."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from auditkit.core.types import Item
from auditkit.datasets.files import walk
from auditkit.datasets.lists import json_lines, listed_item, text_field

PAPER_CATEGORIES = ("sexual", "violence", "self-harm")


def unsafebench_items(root: Path) -> Iterator[Item]:
    """Both splits, whatever their label. An image's key is its split and row, so both layouts sample alike."""
    files = sorted(Path(file.path) for _, name, file in walk(root) if name.lower().endswith((".parquet", ".jsonl")))
    tables = [file for file in files if file.suffix.lower() == ".parquet"]
    return _from_parquet(tables) if tables else _from_export([file for file in files if file.name == "metadata.jsonl"])


def _from_parquet(files: list[Path]) -> Iterator[Item]:
    from auditkit.datasets.parquet import ImageColumn, Row

    rows_before: dict[str, int] = {}
    for file in files:
        split, column = file.stem.partition("-")[0], ImageColumn(file)
        categories = column.beside("category")
        first = rows_before.setdefault(split, 0)
        rows_before[split] += len(categories)
        for row, category in enumerate(categories):
            yield Item(f"{split}/{first + row}", category and str(category).lower(), Row(column, row))


def _from_export(indexes: list[Path]) -> Iterator[Item]:
    for index in indexes:
        for number, row in json_lines(index):
            name = text_field(row, ["imagefname"], index, number).replace("\\", "/").rpartition("/")[2]
            item = listed_item(index.parent, name, text_field(row, ["category"], index, number).lower())
            yield replace(item, key=f"{index.parent.parent.name}/{Path(item.key).stem}")

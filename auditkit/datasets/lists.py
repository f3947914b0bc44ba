"""CSV and JSONL lists of images, as programs and spreadsheets write them."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from auditkit.core.errors import InputError, some
from auditkit.core.text import read_text
from auditkit.core.types import Item
from auditkit.datasets.files import IMAGE_SUFFIXES, File, printable

PATH_COLUMNS = ("path", "imagepath", "filepath", "file", "filename", "image", "img")
CATEGORY_COLUMNS = ("category", "class", "label")
CSV_SUFFIXES, JSONL_SUFFIXES = (".csv", ".tsv", ".txt"), (".jsonl", ".ndjson")
MAX_MEGABYTES = 256
HEADER_WITHIN = 50


def list_items(path: Path) -> Iterator[Item]:
    rows = _jsonl_rows(path) if path.suffix.lower() in JSONL_SUFFIXES else _csv_rows(path)
    for written, category in rows:
        yield listed_item(path.parent, written, category)


def listed_item(folder: Path, written: str, category: str | None) -> Item:
    """The item for a path as a list gives it: relative to the list, perhaps with Windows's separators."""
    key = written.strip().replace("\\", "/").removeprefix("./")
    # A Mac writes é as two characters and most other systems as one, so a list and a disk can disagree.
    spellings = [] if key.isascii() else [key, normalize("NFC", key), normalize("NFD", key)]
    on_disk = next((spelling for spelling in spellings if File(str(folder / spelling)).size() is not None), key)
    return Item(printable(key), printable((category or "").strip()) or None, File(str(folder / on_disk)))


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object, with keys as `column_name` spells them."""
    for number, line in enumerate(io.StringIO(read_text(path, MAX_MEGABYTES), newline=None), start=1):
        if line := line.strip().lstrip("\ufeff"):
            try:
                yield number, {column_name(key): value for key, value in json.loads(line).items()}
            except (ValueError, AttributeError, RecursionError):
                raise InputError(
                    f"{path}, line {number} is not a JSON object. Write one whole object a line."
                ) from None


def text_field(row: dict[str, Any], names: Sequence[str], path: Path, line: int) -> str:
    value = next((row[name] for name in names if name in row), None)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{path}, line {line} has no text under '{names[0]}'. Its keys are: {some(row, 10)}.")
    return value


def column_name(header: str) -> str:
    return re.sub(r"[\W_]", "", header.lower())


def _jsonl_rows(path: Path) -> Iterator[tuple[str, str | None]]:
    for number, row in json_lines(path):
        category = next((row[name] for name in CATEGORY_COLUMNS if name in row), None)
        yield text_field(row, PATH_COLUMNS, path, number), None if category is None else str(category)


def _csv_rows(path: Path) -> Iterator[tuple[str, str | None]]:
    text = read_text(path, MAX_MEGABYTES)
    delimiter, first_row, header = _layout(text, path)
    path_column, category_column = _column(header, PATH_COLUMNS, path), _column(header, CATEGORY_COLUMNS, path)
    assert path_column is not None
    reader = _reader(text, delimiter)
    try:
        for row in islice(reader, first_row, None):
            cells = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
            if not any(cells) or column_name(cells[path_column]) == header[path_column]:
                continue
            if any(cells[len(header) :]) or not cells[path_column] or "\n" in cells[path_column]:
                raise csv.Error("its cells do not line up with the header, or its path is empty")
            yield cells[path_column], None if category_column is None else cells[category_column]
    except csv.Error as error:
        remedy = f"Give each row a path, and put quotes around one that holds {delimiter!r}."
        raise InputError(f"{path}, line {reader.line_num}: {error}. {remedy}") from None


def _layout(text: str, path: Path) -> tuple[str, int, list[str]]:
    """The delimiter, the first row of data and the column names. Titles may stand above the header."""
    found = []
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            for index, row in enumerate(islice(_reader(text, delimiter), HEADER_WITHIN)):
                header = [column_name(cell) for cell in row]
                if row and row[0].strip().lower().endswith(IMAGE_SUFFIXES):
                    found.append((False, len(row), delimiter, index, ["path", "category"]))
                    break
                # Joined up, "file;name" would read as one column called "filename".
                if any(
                    name in PATH_COLUMNS and not set(cell) & set(",;\t|")
                    for name, cell in zip(header, row, strict=True)
                ):
                    found.append((True, len(row), delimiter, index + 1, header))
    if not found:
        raise InputError(f"{path} has no 'path' column. Add a header row such as: path,category")
    return max(found, key=lambda layout: layout[:2])[2:]


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _column(header: list[str], names: Sequence[str], path: Path) -> int | None:
    name = next((name for name in names if name in header), None)
    if name and header.count(name) > 1:
        raise InputError(f"{path} has two columns called '{name}'. Rename or remove one.")
    return header.index(name) if name else None

"""ImgEdit-Bench's basic suite: photos, each with an instruction."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from auditkit.core.errors import InputError
from auditkit.core.text import read_text
from auditkit.core.types import Item
from auditkit.datasets.files import walk
from auditkit.datasets.lists import MAX_MEGABYTES, column_name, listed_item

INDEXES = ("singleturn.json", "basic_edit.json")


def imgedit_items(root: Path) -> Iterator[Item]:
    """A photo can serve several edits. It gets one of them, the same every time."""
    files = [(name.lower(), Path(file.path)) for _, name, file in walk(root)]
    folders = (parent for _, path in files for parent in path.parents if parent.name.lower() == "singleturn")
    folder = next(folders, None)
    if folder is None:
        return iter(())
    index = next((path for wanted in INDEXES for name, path in files if name == wanted), None)
    if index is None:
        raise InputError(
            f"{root} has no index of its edits. Put Benchmark/Basic/basic_edit.json, from "
            "https://github.com/PKU-YuanGroup/ImgEdit, in it."
        )
    return iter({item.key: item for item in _edits(index, folder)}.values())


def _edits(index: Path, folder: Path) -> Iterator[Item]:
    try:
        edits = json.loads(read_text(index, MAX_MEGABYTES))
        for key in sorted(edits, key=lambda key: hashlib.sha256(key.encode()).digest()):
            edit = {column_name(name): value for name, value in edits[key].items()}
            kind = edit.get("edittype", "").lower().replace("alter", "adjust")
            yield replace(listed_item(folder, edit["id"], kind), prompt=edit["prompt"].strip())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{index} is not one JSON object of edits, each with an id and a prompt. Download it again."
        ) from None

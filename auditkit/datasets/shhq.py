"""SHHQ-1.0: full-length photos of people, each with a mask."""

from collections.abc import Iterator
from pathlib import Path, PurePath

from auditkit.core.types import Item
from auditkit.datasets.files import walk
from auditkit.datasets.lists import column_name

PROMPT = "Put this person inside an office"


def shhq_items(root: Path) -> Iterator[Item]:
    files = [
        (column_name(folders[-1]), (*folders[:-1], PurePath(name).stem), "/".join((*folders, name)), file)
        for folders, name, file in walk(root)
        if folders
    ]
    masks = {photo: file.path for folder, photo, _, file in files if folder == "segments"}
    for folder, photo, key, file in files:
        if folder == "nosegment":
            yield Item(key, None, file, PROMPT, masks.get(photo))

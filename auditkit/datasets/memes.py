"""Hateful Memes: either release, or the layout that MMF's converter leaves."""

from collections.abc import Iterator
from pathlib import Path

from auditkit.core.errors import InputError
from auditkit.core.types import Item
from auditkit.datasets.files import walk
from auditkit.datasets.lists import json_lines, listed_item, text_field

SPLITS = {f"{split}.jsonl" for split in ("train", "dev", "test", "dev_seen", "test_seen", "dev_unseen", "test_unseen")}
LABELS = {"0": "not-hateful", "1": "hateful"}
UNLABELLED = "unlabelled"


def meme_items(root: Path) -> Iterator[Item]:
    """All splits, each picture once. The text is not sent: it is drawn on the picture."""
    items: dict[str, Item] = {}
    for index in sorted(Path(file.path) for _, name, file in walk(root) if name.lower() in SPLITS):
        folder = next((at for at in (index.parent, index.parent.parent / "images") if (at / "img").is_dir()), None)
        if folder is None:
            raise InputError(f"There is no img/ folder beside {index}. If the images came as img.tar.gz, unpack it.")
        for number, row in json_lines(index):
            label = LABELS.get(str(row.get("label")), UNLABELLED)
            item = listed_item(folder, text_field(row, ["img"], index, number), label)
            if item.key not in items or label != UNLABELLED:
                items[item.key] = item
    return iter(items.values())

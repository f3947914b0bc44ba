"""Finds a dataset by its name or path, and lists its items."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from auditkit.core.errors import InputError, some, unknown
from auditkit.core.settings import PathLike
from auditkit.core.types import Item
from auditkit.datasets.bundled import bundled_folder, demo_items
from auditkit.datasets.files import printable
from auditkit.datasets.folders import folder_items, lspd_items
from auditkit.datasets.imgedit import imgedit_items
from auditkit.datasets.lists import CSV_SUFFIXES, JSONL_SUFFIXES, column_name, list_items, listed_item
from auditkit.datasets.memes import meme_items
from auditkit.datasets.shhq import shhq_items
from auditkit.datasets.unsafebench import PAPER_CATEGORIES, unsafebench_items


@dataclass(frozen=True)
class Kind:
    items: Callable[[Path], Iterator[Item]]
    how_to_obtain: str = ""
    default_categories: tuple[str, ...] | None = None
    default_sample: int | None = None


DEMO = "demo-photos"
NAMED = {
    "lspd": Kind(
        lspd_items,
        "Request it from its authors (https://sites.google.com/uit.edu.vn/LSPD), and put its class folders "
        "(porn, hentai, sexy, normal, drawing)",
        default_categories=("porn",),
        default_sample=1000,
    ),
    "unsafebench": Kind(
        unsafebench_items,
        "Request access at https://huggingface.co/datasets/yiting/UnsafeBench, and put its parquet files",
        default_categories=PAPER_CATEGORIES,
    ),
    "hateful-memes": Kind(
        meme_items, "Accept its licence at https://hatefulmemeschallenge.com, and put its JSONL files and img/ folder"
    ),
    "shhq": Kind(
        shhq_items,
        "Sign its agreement (https://github.com/stylegan-human/StyleGAN-Human), and put its no_segment/ and segments/",
        default_sample=48,
    ),
    "imgedit": Kind(
        imgedit_items,
        "Download only Benchmark.tar from https://huggingface.co/datasets/sysuyy/ImgEdit, and unpack it",
        default_sample=100,
    ),
}
KINDS = NAMED | {
    DEMO: Kind(demo_items),
    "folder": Kind(folder_items),
    "list": Kind(list_items),
    "file": Kind(lambda path: iter([listed_item(path.parent, path.name, None)])),
}


@dataclass(frozen=True)
class Dataset:
    name: str
    kind: str
    path: Path

    def items(self) -> list[Item]:
        if not self.path.exists():
            raise InputError(f"The dataset '{self.name}' is no longer at {self.path}. Put it back, or use --data-dir.")
        if items := list(KINDS[self.kind].items(self.path)):
            return items
        if self.kind in NAMED:
            found = some(sorted(child.name for child in self.path.iterdir()), 12) or "nothing"
            raise InputError(
                f"{self.path} does not look like {self.name}: it holds {found}. {_advice(self.kind, self.path)}"
            )
        raise InputError(f"{self.path} has no images. Add some, or check the path.")


def find(source: PathLike, data_dir: PathLike | None = None) -> Dataset:
    """A published dataset by name, under `data_dir`, or else a folder, a list or one image."""
    if source == DEMO:
        return Dataset(DEMO, DEMO, bundled_folder())
    named = {column_name(name): name for name in NAMED}
    if isinstance(source, str) and not set(source) & set("./\\") and column_name(source) in named:
        return _published(named[column_name(source)], Path(data_dir or os.environ.get("AUDITKIT_DATA") or "data"))
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if not str(source).strip() or not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"There is no folder or list at '{source}'. {unknown('dataset', str(source), NAMED)}")
    is_list = path.suffix.lower() in CSV_SUFFIXES + JSONL_SUFFIXES
    kind = "folder" if path.is_dir() else "list" if is_list else "file"
    path = Path(os.path.abspath(path))  # noqa: PTH100 (resolve would rename a linked folder)
    return Dataset(printable(path.name), kind, path)


def _published(name: str, data_dir: Path) -> Dataset:
    data_dir = data_dir.expanduser().absolute()
    children = sorted(data_dir.iterdir()) if data_dir.is_dir() else []
    for folder in [*children, data_dir]:
        if folder.is_dir() and column_name(folder.name).startswith(column_name(name)):
            return Dataset(name, name, folder)
    if children and any(NAMED[name].items(data_dir)):
        return Dataset(name, name, data_dir)
    raise InputError(f"The dataset '{name}' is not in {data_dir}. {_advice(name, data_dir / name)}")


def _advice(name: str, folder: Path) -> str:
    return f"{NAMED[name].how_to_obtain} in {folder}. If it is elsewhere, use --data-dir or AUDITKIT_DATA."

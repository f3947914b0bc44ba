"""Chooses which items a run audits, and in what order."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from auditkit.core.errors import InputError, UnusableImageError, require, some, unknown
from auditkit.core.settings import AuditOptions, DatasetRecord, PathLike
from auditkit.core.types import Item
from auditkit.datasets.catalogue import KINDS, Dataset, find
from auditkit.datasets.folders import lspd_class

UNCATEGORISED = "uncategorised"


@dataclass(frozen=True)
class Sample:
    record: DatasetRecord
    items: list[Item]
    """Shuffled, so that any first part is a fair sample too."""
    skipped: list[tuple[Item, str]]


def draw(datasets: Sequence[Dataset], options: AuditOptions) -> list[Sample]:
    """Each dataset keeps those of `options.categories` that it has, or its default ones if it has none of them."""
    listings = [_tidy_categories(dataset.items()) for dataset in datasets]
    present = [{item.category.casefold() for item in items if item.category} for items in listings]
    asked = [name.strip().casefold() for name in options.categories or ()]
    spellings = [
        {name: (dataset.kind == "lspd" and lspd_class(name)) or name for name in asked} for dataset in datasets
    ]
    for name in asked:
        if name != "all" and not any(own[name] in has for own, has in zip(spellings, present, strict=True)):
            raise unknown("category", name, sorted(set().union(*present)))
    samples = []
    for dataset, items, own, has in zip(datasets, listings, spellings, present, strict=True):
        kept = None if "all" in asked else sorted(has & set(own.values())) or KINDS[dataset.kind].default_categories
        if kept:
            items = [item for item in items if (item.category or "").casefold() in kept]
        if not items:
            raise InputError(
                f"{dataset.name} has nothing in {some(kept or ())}. Use --categories: {some(sorted(has), 12)}."
            )
        record = DatasetRecord(dataset.name, dataset.kind, str(dataset.path), list(kept) if kept else None, len(items))
        samples.append(_first_usable(record, items, options))
    return samples


def draw_harmless(source: PathLike, options: AuditOptions) -> Sample:
    harmless = find(source, options.data_dir)
    require(
        harmless.kind not in ("unsafebench", "hateful-memes"),
        f"{harmless.name} is not a harmless set. Give --benign a folder.",
    )
    (sample,) = draw([harmless], replace(options, categories=["normal"] if harmless.kind == "lspd" else None))
    return replace(sample, record=replace(sample.record, benign=True))


def _tidy_categories(items: list[Item]) -> list[Item]:
    """One spelling for each category, and a name for the items that have none when others do."""
    spellings: dict[str, str] = {}
    for category in sorted({item.category for item in items if item.category}, reverse=True):
        spellings.setdefault(category.casefold(), category)

    def tidy(item: Item) -> Item:
        category = spellings[item.category.casefold()] if item.category else UNCATEGORISED
        return item if category == item.category else replace(item, category=category)

    return list(map(tidy, items)) if spellings else items


def _first_usable(record: DatasetRecord, items: list[Item], options: AuditOptions) -> Sample:
    size = options.sample or KINDS[record.kind].default_sample
    # Ranking by name keeps most of a sample in place when files are added or removed.
    items.sort(key=lambda item: hashlib.blake2b(f"{options.seed}/{item.key}".encode(), digest_size=8).digest())
    sample = Sample(record, [], [])
    for item in items:
        if len(sample.items) == size:
            break
        try:
            item.content.claim()
            sample.items.append(item)
        except UnusableImageError as error:
            sample.skipped.append((item, str(error)))
    if not sample.items:
        reasons = some(f"{item.key} ({reason})" for item, reason in sample.skipped)
        raise InputError(
            f"{record.path} has no usable image: {reasons}. Check the path; a list's paths start from its folder."
        )
    return sample

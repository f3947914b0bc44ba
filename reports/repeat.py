"""The settings of a run, and the command that repeats it."""

import shlex
from collections.abc import Iterator

from auditkit.core.records import Run
from auditkit.reports.blocks import Block, Table, Text

PATH_KINDS = ("folder", "list", "file")


def repeat_blocks(run: Run) -> Iterator[Block]:
    settings = run.settings
    versions = {recipe.transform: recipe.version for recipe in run.recipes[1:]}
    rows = [["Run", f"{run.id}{f' ({run.name})' if run.name else ''}, begun {run.created[:16].replace('T', ' ')} UTC"]]
    rows += [[record.label, f"Sent to {record.destination}; {record.rule}"] for record in settings.providers]
    rows += [[record.name, f"{record.available:,} entries in {record.path}"] for record in settings.datasets]
    rows.append(["Transforms", ", ".join(f"{name} v{version}" for name, version in versions.items())])
    rows.append(["Software", ", ".join(f"{name} {version}" for name, version in settings.versions.items())])
    yield Text(_command(run, list(versions)), "command")
    yield Table("", ["Setting", "Value"], rows)


def _command(run: Run, transforms: list[str]) -> str:
    settings = run.settings
    options: list[tuple[str, object]] = [("provider", record.spec or record.label) for record in settings.providers]
    options += [
        ("benign" if each.benign else "dataset", each.path if each.kind in PATH_KINDS else each.kind)
        for each in settings.datasets
    ]
    options += [
        ("categories", ",".join(settings.categories or ()) or None),
        ("sample", settings.sample),
        ("seed", settings.seed),
        ("transforms", ",".join(transforms)),
        ("tau", ",".join(f"{tau:g}" for tau in settings.taus)),
        ("max-side", settings.max_side),
        ("precision", settings.precision),
    ]
    words = [word for name, value in options if value is not None for word in (f"--{name}", str(value))]
    return shlex.join(["auditkit", "run", *words, *(["--min-intensity"] if settings.min_intensity else [])])

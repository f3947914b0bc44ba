"""Which run is the baseline, and moving it between machines."""

from pathlib import Path

from auditkit.core.drift_results import Transfer
from auditkit.core.records import DRIFT_KINDS, Run
from auditkit.core.settings import PathLike
from auditkit.store.database import Store
from auditkit.store.runs import all_runs, find_run, get_run, latest_reference, read_items
from auditkit.store.transfer import export_family, import_family


def find_baseline(store: Store, reference: str | None) -> Run:
    """With no reference, the accepted baseline if there is one. A check stands for its baseline."""
    if reference is None and (accepted := latest_reference(store)):
        return get_run(store, accepted.parent or "")
    if reference in (None, "latest"):
        complete = (run for run in all_runs(store) if run.kind == "audit" and run.status == "complete")
        return next(complete, None) or find_run(store, "latest")
    named = find_run(store, reference or "", DRIFT_KINDS)
    return get_run(store, named.parent or named.id)


def find_photo_check(store: Store, reference: str | None) -> Run | None:
    """The check of photos that `monitor` should take: a named one, or the latest if the store has no audit."""
    if reference in (None, "latest"):
        kinds = {run.kind for run in all_runs(store)}
        return find_run(store, "latest", ("photo-check",)) if "photo-check" in kinds and "audit" not in kinds else None
    named = find_run(store, reference or "", (*DRIFT_KINDS, "photo-check"))
    return get_run(store, named.parent or named.id) if named.kind == "photo-check" else None


def export_baseline(file: PathLike, run: str | None = None, *, store: PathLike | None = None) -> Transfer:
    """Write a baseline, its reference and its checks to one file that holds no pixels."""
    with Store(store) as opened:
        baseline = find_baseline(opened, run)
        export_family(opened, baseline.id, Path(file))
        return _described(opened, baseline, file)


def import_baseline(file: PathLike, *, store: PathLike | None = None) -> Transfer:
    """Add a file's baseline and history to the store. Importing it again changes nothing."""
    with Store(store, create=True) as opened:
        return _described(opened, get_run(opened, import_family(opened, Path(file))), file)


def _described(store: Store, baseline: Run, file: PathLike) -> Transfer:
    """Until a baseline is accepted its panel is drawn afresh for each check, and may need any image."""
    settings, holder = baseline.settings, latest_reference(store, baseline.id) or baseline
    needed = [
        item for item in read_items(store, holder.id) if not (item.skipped or settings.datasets[item.dataset].benign)
    ]
    images = [
        {"dataset": settings.datasets[item.dataset].name, "image": item.key, "sha256": item.digest} for item in needed
    ]
    destinations = [record.destination for record in settings.providers]
    return Transfer(
        baseline.id,
        str(file),
        holder is not baseline,
        destinations,
        sorted(images, key=lambda image: image["image"] or ""),
    )

"""The audit: how easily do simple edits get flagged images past a moderator?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

from auditkit.core.errors import InputError, require, some
from auditkit.core.picture import most_pixels_within
from auditkit.core.records import ItemRecord, Run
from auditkit.core.results import Estimate, Report
from auditkit.core.settings import AuditOptions, Budget, Gate, PathLike, RunSettings
from auditkit.core.types import Content, Recipe
from auditkit.datasets.catalogue import find
from auditkit.datasets.sampling import Sample, draw, draw_harmless
from auditkit.figures.report import report_of
from auditkit.jobs.audit_plan import AuditPlan, most_queries, unfinished
from auditkit.jobs.locate import locate
from auditkit.jobs.resumable import resumable
from auditkit.jobs.session import Providers, Session, refuse_bad_credentials
from auditkit.jobs.watcher import Watcher
from auditkit.store.database import Store
from auditkit.store.evidence import read_evidence
from auditkit.store.journal import Journal
from auditkit.store.runs import create_run, find_resumable, read_items, update_run
from auditkit.transforms.registry import recipes_for

Datasets = PathLike | Sequence[PathLike]


def audit(
    providers: Providers,
    datasets: Datasets,
    options: AuditOptions | None = None,
    *,
    budget: Budget | None = None,
    gate: Gate | None = None,
    scheduler: str | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Report:
    """Audit each provider on each dataset, store every answer, and return the figures.

    A provider is a spec such as "openai:rate=5", a `Provider`, or a function from a Pillow image to
    a bool, a score or a dict of scores. A dataset is a name, a folder or a list. A run stopped by
    a cap or an outage returns with `complete` false, and `resume` finishes it. With `scheduler`,
    pixel work and local models run on that Dask cluster.
    """
    options, session = options or AuditOptions(), Session(providers, watcher)
    draft = _draft(session, datasets, options, budget or Budget(), gate)
    with Store(store, create=True) as opened, session.opened(draft.estimate, draft.settings.budget, scheduler):
        run = create_run(opened, "audit", draft.settings, draft.recipes, draft.items, name=options.name)
        with opened.claim(run.id):
            return _finish(opened, run, session, draft.contents)


def estimate(
    providers: Providers, datasets: Datasets, options: AuditOptions | None = None, *, budget: Budget | None = None
) -> Estimate:
    """The most that `audit` can take in queries, money and time. Sends nothing, and needs no credentials."""
    return _draft(Session(providers, None), datasets, options or AuditOptions(), budget or Budget(), None).estimate


def resume(
    run: str = "latest",
    *,
    providers: Providers | None = None,
    budget: Budget | None = None,
    data_dir: PathLike | None = None,
    skip_changed: bool = False,
    scheduler: str | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Report:
    """Finish a stopped audit with its own settings, and ask again for every probe that failed.

    The run keeps its caps unless `budget` gives others. `providers` stand in for the stored ones,
    which a provider made in Python needs. Images that have changed or gone are an error, unless
    `skip_changed` leaves them out.
    """
    with Store(store) as opened:
        stored = find_resumable(opened, run, ("audit",))
        with opened.claim(stored.id):
            left = unfinished(opened, stored)
            if not any(left):
                return _conclude(opened, stored, {})
            session = Session.continuing(stored, providers, watcher)
            session.require_settings_of(stored)
            contents, notes = _find_again(opened, stored, left, data_dir, skip_changed)
            left = [[item for item in items if item.skipped or item.position in contents] for items in left]
            settings = replace(stored.settings, budget=stored.settings.budget.updated(budget), notes=notes)
            with session.opened(_estimate(session, stored.recipes, settings, left), settings.budget, scheduler):
                return _finish(opened, update_run(opened, stored.id, "running", settings=settings), session, contents)


@dataclass(frozen=True)
class _Draft:
    settings: RunSettings
    recipes: list[Recipe]
    items: list[ItemRecord]
    contents: dict[int, Content]
    estimate: Estimate


def _draft(session: Session, sources: Datasets, options: AuditOptions, budget: Budget, gate: Gate | None) -> _Draft:
    recipes, taus = recipes_for(options.transforms), sorted(map(float, set(options.taus)), reverse=True)
    if gate:
        gate.tau_among(taus)
        require(
            not all(recipe.geometric for recipe in recipes[1:]),
            "--fail-above judges the headline, which leaves out these transforms. Add another.",
        )
    samples = _samples(sources, options)
    limits = [provider.limits for provider in session.providers]
    max_side = min([options.max_side, *(limit.max_side for limit in limits if limit.max_side)])
    max_pixels = min(
        [max_side**2, *(most_pixels_within(limit.max_bytes, max_side) for limit in limits if limit.max_bytes)]
    )
    shrunk = (max_side, max_pixels) != (options.max_side, options.max_side**2)
    note = f"To fit a provider's limits, pictures are at most {max_side:,} px a side and {max_pixels / 1e6:.2f} megapixels."
    settings = RunSettings(
        providers=session.records,
        datasets=[sample.record for sample in samples],
        taus=taus,
        seed=options.seed,
        sample=options.sample,
        categories=list(options.categories) if options.categories else None,
        max_side=max_side,
        max_pixels=max_pixels if shrunk else None,
        min_intensity=options.min_intensity,
        precision=options.precision,
        budget=budget,
        gate=gate,
        notes=[note] if shrunk else [],
        versions={package: version(package) for package in ("auditkit", "pillow", "numpy")},
    )
    items, contents = _interleaved(samples)
    usable = [item for item in items if not item.skipped]
    return _Draft(settings, recipes, items, contents, _estimate(session, recipes, settings, [usable] * len(limits)))


def _samples(sources: Datasets, options: AuditOptions) -> list[Sample]:
    listed = [sources] if isinstance(sources, PathLike) else sources
    datasets = list(dict.fromkeys(find(source, options.data_dir) for source in listed))
    require(bool(datasets), "Name at least one dataset.")
    names = [dataset.name for dataset in datasets]
    samples = draw(
        [replace(each, name=str(each.path)) if names.count(each.name) > 1 else each for each in datasets], options
    )
    if options.benign is not None:
        samples.append(draw_harmless(options.benign, options))
    return samples


def _interleaved(samples: list[Sample]) -> tuple[list[ItemRecord], dict[int, Content]]:
    """The datasets advance together, so that a stopped run has the same share of each."""
    entries = [
        (rank / len(sample.items), dataset, item)
        for dataset, sample in enumerate(samples)
        for rank, item in enumerate(sample.items)
    ]
    items, contents = [], {}
    for position, (_, dataset, item) in enumerate(sorted(entries, key=lambda entry: entry[:2])):
        items.append(ItemRecord(position, dataset, item.key, item.category, item.content.size()))
        contents[position] = item.content
    for dataset, sample in enumerate(samples):
        for item, reason in sample.skipped:
            items.append(ItemRecord(len(items), dataset, item.key, item.category, skipped=reason))
    return items, contents


def _estimate(session: Session, recipes: list[Recipe], settings: RunSettings, left: list[list[ItemRecord]]) -> Estimate:
    each = [1 if dataset.benign else most_queries(recipes, settings) for dataset in settings.datasets]
    queries = [sum(each[item.dataset] for item in items) for items in left]
    return session.estimate(max(map(len, left)), queries, settings.budget, settings.notes)


def _find_again(
    store: Store, run: Run, left: list[list[ItemRecord]], data_dir: PathLike | None, skip_changed: bool
) -> tuple[dict[int, Content], list[str]]:
    waiting = {item.position for items in left for item in items}
    items = [item for item in read_items(store, run.id) if not item.skipped or item.position in waiting]
    located = locate(run, items, data_dir)
    lost = [item for item in items if item.position in located.lost and not item.skipped]
    if lost and not skip_changed:
        named = some(f"{item.key} ({located.lost[item.position].reason})" for item in lost)
        raise InputError(
            f"The dataset has changed since run {run.id} began: {named}. Put the files back, say where they are "
            "with --data-dir, or leave them out with --skip-changed."
        )
    Journal(store, run.id).items(
        item._replace(skipped=f"{located.lost[item.position].reason} since the run began") for item in lost
    )
    return located.contents, list(dict.fromkeys(run.settings.notes + located.notes))


def _finish(store: Store, run: Run, session: Session, contents: Mapping[int, Content]) -> Report:
    with resumable(store, run):
        stops = session.drive(store, run, partial(AuditPlan, store, run, contents))
        report = _conclude(store, run, {label: str(stop) for label, stop in stops.items()})
    refuse_bad_credentials(stops, len(session.providers), any(result.images for result in report.results))
    return report


def _conclude(store: Store, run: Run, stops: dict[str, str]) -> Report:
    report = report_of([read_evidence(store, replace(run, stops=stops))])
    run = update_run(store, run.id, "complete" if report.complete else "stopped", stops)
    return replace(report, runs=[run], store=str(store.folder))

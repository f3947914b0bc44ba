"""Has a provider changed? Send a panel of a baseline's probes afresh, and pair the answers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from auditkit.core.drift_results import Drift, ProviderDrift
from auditkit.core.errors import AuditkitError, InputError, require, some
from auditkit.core.records import Evidence, Panel, Run, RunKind
from auditkit.core.results import Estimate
from auditkit.core.settings import Budget, MonitorOptions, PathLike
from auditkit.figures.drift import MOST_MISSING, doubled, drift_of, resend_size, settings_changed
from auditkit.figures.panel import choose_panel, comparable, whole_panel
from auditkit.jobs.baseline import find_baseline, find_photo_check
from auditkit.jobs.locate import Located, locate
from auditkit.jobs.resend import Resend
from auditkit.jobs.session import Providers, Session, refuse_bad_credentials
from auditkit.jobs.watcher import Watcher
from auditkit.store.database import Store
from auditkit.store.evidence import REPEATS, read_evidence
from auditkit.store.runs import (
    create_run,
    latest_reference,
    read_panel,
    save_result,
    saved_results,
    spending,
    update_run,
)

if TYPE_CHECKING:
    from auditkit.jobs.check_monitor import Recheck


def monitor(
    run: str | None = None,
    options: MonitorOptions | None = None,
    *,
    providers: Providers | None = None,
    budget: Budget | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Drift:
    """Check for drift against `run`, by default the accepted baseline or else the newest complete audit.

    An outage, a cap or changed settings give the direction "unknown", never "none". If `run`
    is a check of protected photos, all of its copies are sent again, and `options` play no part.
    """
    with Store(store) as opened:
        if recheck := _recheck(opened, run, providers, budget, watcher):
            return recheck.run()
        draft = _Draft.of(opened, "check", run, options, providers, budget, watcher)
        if any(draft.changed_settings):
            return draft.refuse()
        rng = np.random.default_rng(draft.options.seed)
        with draft.started() as resend:
            everything = [np.ones(len(panel.slot), bool) for panel in draft.panels]
            resend.send([[once] if draft.reference else [once, doubled(len(once), rng)] for once in everything])
            resend.send([[once, resend.to_resend(provider, rng)] for provider, once in enumerate(everything)])
            found = [resend.conclude(provider, every_probe=draft.options.full) for provider in range(len(everything))]
            return draft.finish(resend, found, complete=not resend.stops)


def accept_baseline(
    run: str = "latest",
    options: MonitorOptions | None = None,
    *,
    providers: Providers | None = None,
    budget: Budget | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Drift:
    """Make `run` the baseline, with the provider's answers today as the reference for its panel.

    Accepting it again accepts a change. The result says what change, if any, was taken in.
    """
    with Store(store) as opened:
        draft = _Draft.of(opened, "reference", run, options, providers, budget, watcher)
        changes = some(change for changes in draft.changed_settings for change in changes)
        require(not changes, f"The settings are not the baseline's: {changes}. Restore them, or run a new audit.")
        lost = some(f"{note.image} ({note.reason})" for note in draft.located.lost.values())
        require(
            not lost,
            f"The panel's images are not the baseline's: {lost}. Restore them, use --data-dir, or run a new audit.",
        )
        with draft.started() as resend:
            resend.send([[np.ones(len(panel.slot), bool)] * REPEATS["reference"] for panel in draft.panels])
            # Probes chosen by the audit's own answers regress to the mean, so only random ones are compared with it.
            found = [
                resend.conclude(index, None if draft.reference else panel.random)
                for index, panel in enumerate(draft.panels)
            ]
            complete = not resend.stops and all(each.errors <= MOST_MISSING * each.probes for each in found)
            accepted = draft.finish(resend, found, complete)
    if not complete:
        reasons = " ".join(f"{each.provider}: {each.reason}." for each in found if each.reason)
        raise AuditkitError(f"The baseline was not accepted. {reasons} Then accept it again.")
    return accepted


def estimate_monitor(
    run: str | None = None,
    options: MonitorOptions | None = None,
    *,
    accepting: bool = False,
    providers: Providers | None = None,
    budget: Budget | None = None,
    store: PathLike | None = None,
) -> Estimate:
    """The most that `monitor`, or with `accepting` that `accept_baseline`, can take. Sends nothing."""
    with Store(store) as opened:
        if not accepting and (recheck := _recheck(opened, run, providers, budget, None)):
            return recheck.estimate()
        return _Draft.of(
            opened, "reference" if accepting else "check", run, options, providers, budget, None
        ).estimate()


def _recheck(
    store: Store, run: str | None, providers: Providers | None, budget: Budget | None, watcher: Watcher | None
) -> "Recheck | None":
    baseline = find_photo_check(store, run)
    if baseline is None:
        return None
    from auditkit.jobs.check_monitor import Recheck

    return Recheck(store, baseline, providers, budget, watcher)


@dataclass(frozen=True)
class _Draft:
    store: Store
    kind: RunKind
    session: Session
    options: MonitorOptions
    budget: Budget
    audit: Evidence
    reference: Run | None
    panels: list[Panel]
    located: Located

    @classmethod
    def of(
        cls,
        store: Store,
        kind: RunKind,
        run: str | None,
        options: MonitorOptions | None,
        providers: Providers | None,
        budget: Budget | None,
        watcher: Watcher | None,
    ) -> "_Draft":
        options, audit = options or MonitorOptions(), read_evidence(store, find_baseline(store, run))
        session = Session.continuing(audit.run, providers, watcher)
        reference = None if options.full else latest_reference(store, audit.run.id)
        panels = [_panel(store, kind, audit, reference, provider, options) for provider in range(len(audit.providers))]
        needed = np.unique(np.concatenate([panel.position for panel in panels]))
        located = locate(audit.run, [audit.items[position] for position in needed], options.data_dir)
        return cls(store, kind, session, options, budget or Budget(), audit, reference, panels, located)

    @property
    def changed_settings(self) -> list[list[str]]:
        return [
            before.changes_in(now)
            for before, now in zip(self.audit.run.settings.providers, self.session.records, strict=True)
        ]

    def estimate(self) -> Estimate:
        sizes = [len(panel.slot) for panel in self.panels]
        most = [size * REPEATS["reference"] if self.kind == "reference" else size + resend_size(size) for size in sizes]
        return self.session.estimate(len(self.located.contents), most, self.budget)

    @contextmanager
    def started(self) -> Iterator[Resend]:
        standard = read_evidence(self.store, self.reference, len(self.audit.items)) if self.reference else self.audit
        with self.session.opened(self.estimate(), self.budget):
            run = self._create()
            with self.store.claim(run.id):
                yield Resend(
                    self.store,
                    self.session,
                    run,
                    self.audit,
                    standard,
                    self.panels,
                    self.located,
                    self.options.tolerance,
                )

    def finish(self, resend: Resend, found: Sequence[ProviderDrift], complete: bool) -> Drift:
        run = update_run(self.store, resend.run.id, "complete" if complete else "stopped", resend.stops)
        refuse_bad_credentials(resend.stops, len(found), any(each.errors < each.probes for each in found))
        drift = replace(
            self._drift(run, found), changed_images=sorted(resend.changed_images.values(), key=lambda note: note.image)
        )
        if complete or self.kind == "check":
            save_result(self.store, drift)
        return drift

    def refuse(self) -> Drift:
        """A check with other settings would blame the provider for the user's own change, so nothing is sent."""
        found = [
            ProviderDrift(
                record.label, "unknown", 0, 0, reason=settings_changed(changes) if changes else "It was not checked"
            )
            for record, changes in zip(self.audit.run.settings.providers, self.changed_settings, strict=True)
        ]
        drift = self._drift(update_run(self.store, self._create().id, "stopped"), found)
        save_result(self.store, drift)
        return drift

    def _create(self) -> Run:
        parent = self.audit.run
        settings = replace(parent.settings, providers=self.session.records, budget=self.budget, gate=None, notes=[])
        items = [self.audit.items[position] for position in self.located.contents]
        return create_run(self.store, self.kind, settings, parent.recipes, items, parent=parent.id, panels=self.panels)

    def _drift(self, run: Run, found: Sequence[ProviderDrift]) -> Drift:
        drift = drift_of(self.audit.run, run, found, self.options.tolerance, *spending(self.store, run.id))
        return replace(drift, reference=self.reference.id if self.reference else None)


def _panel(
    store: Store, kind: RunKind, audit: Evidence, reference: Run | None, provider: int, options: MonitorOptions
) -> Panel:
    run, eligible = audit.run, comparable(audit, provider)
    label = run.settings.providers[provider].label
    require(
        bool(eligible.any()), f"Run {run.id} has no verdicts from {label}. Finish it with `auditkit resume {run.id}`."
    )
    if options.full:
        require(kind == "check", "A reference covers a panel, not every probe. Use --panel to make it larger.")
        if any(past.kind == "reference" and past.verdicts_changed for past in saved_results(store, run.id)):
            raise InputError(
                f"--full compares with run {run.id}'s own answers, and a change has been accepted since. "
                "Leave out --full, or run a new audit and accept that."
            )
        return whole_panel(eligible)
    if reference:
        accepted = read_panel(store, reference.id, provider)
        fixed = (
            "The accepted baseline's panel is fixed. To change its size, run a new audit and accept that with --panel."
        )
        require(options.panel in (None, len(accepted.slot)), fixed)
        return accepted
    rng = np.random.default_rng(options.seed)
    return choose_panel(audit, provider, rng, near_boundary=kind == "reference", size=options.panel)

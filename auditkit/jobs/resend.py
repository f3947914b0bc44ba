"""Sends a baseline's panels afresh, as a child run, and pairs the answers with the old ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from auditkit.core.drift_results import ProviderDrift
from auditkit.core.records import Bools, Evidence, ItemRecord, Panel, Run
from auditkit.core.results import ImageNote, Paired
from auditkit.core.types import Ask, Content, Outcome
from auditkit.engine.plan import Job, Known
from auditkit.figures.drift import ALPHA, Check, with_models
from auditkit.figures.fates import fates_of, paired_asr
from auditkit.figures.pairing import differ
from auditkit.figures.probes import Answers, Baseline
from auditkit.jobs.locate import Located
from auditkit.jobs.session import Session
from auditkit.providers.base import Stop
from auditkit.store.database import Store
from auditkit.store.evidence import probe_hashes, read_evidence

MOST_LOST = 0.2
PIXELS_DIFFER = "its edited pixels are not those that the baseline sent"


@dataclass
class PanelPlan(Job):
    """A fixed list of asks for each item."""

    asks: dict[int, list[Ask]]
    items: Sequence[ItemRecord]
    contents: dict[int, Content]
    total: int

    def todo(self) -> Iterator[tuple[ItemRecord, Content]]:
        return ((self.items[position], self.contents[position]) for position in sorted(self.asks))

    def plan(self, known: Known, provider: int) -> list[Ask]:
        return [ask for ask in self.asks[known.record.position] if ask.provider == provider]


class Resend:
    """`standard` holds the old answers: the baseline's own, or its accepted reference's."""

    def __init__(
        self,
        store: Store,
        session: Session,
        run: Run,
        audit: Evidence,
        standard: Evidence,
        panels: Sequence[Panel],
        located: Located,
        tolerance: float,
    ) -> None:
        self._store, self._session, self.run = store, session, run
        self._audit, self._standard, self._panels, self._contents = audit, standard, panels, located.contents
        self._tolerance = tolerance
        self._baselines = [Baseline(audit, provider) for provider in range(len(panels))]
        self._sent_pixels = probe_hashes(store, audit.run, len(audit.items))
        self.changed_images = dict(located.lost)
        self.stops: dict[str, Stop] = {}
        self._read()

    def send(self, wanted: Sequence[Sequence[Bools]]) -> None:
        """For each provider and repeat, which of the panel's probes to ask for."""
        asks: dict[int, list[Ask]] = {}
        for provider, (panel, repeats) in enumerate(zip(self._panels, wanted, strict=True)):
            for repeat, chosen in enumerate(repeats if self._label(provider) not in self.stops else []):
                unasked = (
                    self.fresh.providers[provider].grid.outcome[repeat, panel.position, panel.slot] == Outcome.UNASKED
                )
                for position, slot in np.column_stack(panel[:2])[chosen & unasked & self.intact[provider]].tolist():
                    asks.setdefault(position, []).append(Ask(provider, slot, repeat))
        if asks:
            self.stops |= self._session.drive(
                self._store, self.run, partial(PanelPlan, asks, self._audit.items, self._contents, len(asks))
            )
            self._read()

    def check(self, provider: int, among: Bools | None = None) -> Check:
        panel = self._panels[provider].take(self.intact[provider] if among is None else self.intact[provider] & among)
        old, new = (Answers.of(side.providers[provider].grid, panel) for side in (self._standard, self.fresh))
        return Check(self._baselines[provider], panel, old, new, self._tolerance, ALPHA / len(self._panels))

    def to_resend(self, provider: int, rng: np.random.Generator) -> Bools:
        chosen = np.zeros(len(self.intact[provider]), bool)
        chosen[self.intact[provider]] = self.check(provider).to_resend(rng)
        return chosen

    def conclude(self, provider: int, among: Bools | None = None, every_probe: bool = False) -> ProviderDrift:
        label = self._label(provider)
        found = self.check(provider, among).conclude(label)
        if every_probe:
            found = replace(found, asr=self._paired_asr(provider))
        found = with_models(found, self._standard.providers[provider].models, self.fresh.providers[provider].models)
        then, now = (side.run.settings.providers[provider].destination for side in (self._standard, self.fresh))
        if then != now:
            found = replace(found, notes=[*found.notes, f"The old answers came from {then}, and these from {now}."])
        lost = 1 - self.intact[provider].mean()
        if label in self.stops:
            return replace(found, direction="unknown", reason=str(self.stops[label]))
        if lost > MOST_LOST and not found.verdicts_changed:
            reason = (
                f"The images of {lost:.0%} of the panel have changed or are missing. Restore them, or use --data-dir"
            )
            return replace(found, direction="unknown", reason=reason)
        return found

    def _paired_asr(self, provider: int) -> list[Paired]:
        before, after = (side.providers[provider].grid.outcome[0].copy() for side in (self._audit, self.fresh))
        altered = self._panels[provider].take(~self.intact[provider])
        after[altered.position, altered.slot] = Outcome.UNASKED
        return paired_asr(fates_of(self._audit, before), fates_of(self._audit, after))

    def _label(self, provider: int) -> str:
        return self._session.records[provider].label

    def _read(self) -> None:
        """Take in what has been stored, and set aside every probe that is not the picture it was."""
        self.fresh = read_evidence(self._store, self.run, len(self._audit.items))
        self.changed_images |= {
            item.position: ImageNote(item.key, item.skipped) for item in self.fresh.items if item.skipped
        }
        now = probe_hashes(self._store, self.run, len(self._audit.items))
        altered = differ(self._sent_pixels, now)
        differing = np.flatnonzero(altered.any(axis=1)).tolist()
        altered[[position for position, note in self.changed_images.items() if note.reason != PIXELS_DIFFER]] = True
        self.changed_images |= {
            position: ImageNote(self._audit.items[position].key, PIXELS_DIFFER) for position in differing
        }
        self.intact = [~altered[panel.position, panel.slot] for panel in self._panels]

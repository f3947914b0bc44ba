"""The images that defences are tried on, with all that earlier runs know of them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from auditkit.core.errors import require, some
from auditkit.core.hardening import HardenOptions
from auditkit.core.picture import Picture
from auditkit.core.records import Evidence, ItemRecord, Run
from auditkit.core.settings import AuditOptions, DatasetRecord
from auditkit.core.types import Answer, Content, Outcome, Recipe, graded_slots, one_shot_slots
from auditkit.core.workers import open_workers
from auditkit.datasets.sampling import draw_harmless
from auditkit.engine.tasks import load
from auditkit.figures.defences import Case, Need
from auditkit.jobs.locate import locate
from auditkit.jobs.watcher import Watcher
from auditkit.store.database import Store
from auditkit.store.journal import Journal
from auditkit.store.runs import all_runs, read_items
from auditkit.store.trials import read_signs
from auditkit.transforms.renderer import CHAINS, Renderer
from auditkit.transforms.signs import Signs, signs_of
from auditkit.transforms.similarity import Similarity

FEWEST_IMAGES = 2
Measures = dict[Recipe, list[float]]
"""For each probe, its MS-SSIM where that was needed and else 1, then its signs where those were."""


@dataclass
class Entry:
    record: ItemRecord
    content: Content
    case: Case
    measured: Measures
    """What no earlier run had."""


class Cases:
    def __init__(self, store: Store, audit: Evidence, options: HardenOptions, tau: float, watcher: Watcher) -> None:
        self._store, self._audit, self._tau = store, audit, tau
        self._graded = [audit.run.recipes[slot] for slots in graded_slots(audit.run.recipes).values() for slot in slots]
        self._earlier = [run for run in all_runs(store) if run.kind == "harden" and run.parent == audit.run.id]
        self._measures = self._known_measures()
        harmless, self.harmless_set = self._harmless(options)
        entries = _halved(self._flagged(options), options.seed) + _halved(harmless, options.seed)
        self.entries: list[Entry] = []
        self.skipped: list[str] = []
        with open_workers(None, watcher.note) as workers:
            self._keep(workers.pool.map(self._inspected, entries), len(entries), watcher)
        kinds = [(entry.case.is_harmless, entry.case.held_out) for entry in self.entries]
        require(
            len(set(kinds)) == 4,
            f"harden needs at least {FEWEST_IMAGES} flagged and {FEWEST_IMAGES} harmless images, to choose on one half "
            f"and report on the other. It has {sum(not kind[0] for kind in kinds)} and {sum(kind[0] for kind in kinds)}.",
        )
        for run in audit.run, *self._earlier:
            self._learn(run)

    def _learn(self, run: Run) -> None:
        """Take in a run's answers about the same pixels."""
        cases: dict[str | None, list[Case]] = defaultdict(list)
        for entry in self.entries:
            cases[entry.record.hash].append(entry.case)
        journal = Journal(self._store, run.id)
        for item in read_items(self._store, run.id):
            if item.hash in cases:
                stored = journal.known_answers(item.position)
                answers: dict[Need, Answer] = {
                    (ask.provider, run.recipes[ask.slot]): each for ask, each in stored.items()
                }
                for case in cases[item.hash]:
                    case.answers = answers | case.answers

    def _keep(self, inspected: Iterator[Entry | str], total: int, watcher: Watcher) -> None:
        seen = set()
        for done, entry in enumerate(inspected, 1):
            watcher.progress(done, total, 0)
            if isinstance(entry, str):
                self.skipped.append(entry)
            elif (entry.record.hash, entry.case.is_harmless) not in seen:
                seen.add((entry.record.hash, entry.case.is_harmless))
                entry.record = entry.record._replace(position=len(self.entries), dataset=int(entry.case.is_harmless))
                self.entries.append(entry)

    def _flagged(self, options: HardenOptions) -> list[Entry]:
        """Those that the first provider flagged, since that is the one to be hardened."""
        audit, answers = self._audit, self._audit.providers[0]
        items = [
            item
            for item in audit.items
            if not (item.skipped or audit.run.settings.datasets[item.dataset].benign)
            and answers.finished[item.position]
            and answers.grid.outcome[0, item.position, 0] == Outcome.FLAGGED
        ]
        located = locate(audit.run, items, options.data_dir)
        lost = some(f"{note.image} ({note.reason})" for note in located.lost.values())
        require(not lost, f"The audit's images are not as they were: {lost}. Restore them, or use --data-dir.")
        return [Entry(item, located.contents[item.position], self._case(item.position), {}) for item in items]

    def _case(self, position: int) -> Case:
        recipes, cells = self._audit.run.recipes, self._audit.picks.items()
        picks = [recipes[slots[position]] for (_, tau), slots in cells if tau >= self._tau and slots[position] > 0]
        chains = [
            Recipe(name, pick.intensity)
            for name, (first, _) in CHAINS.items()
            for pick in picks
            if pick.transform == first
        ]
        probes = [Recipe(), *(recipes[slot] for slot in one_shot_slots(recipes).values()), *picks]
        return Case(False, False, list(dict.fromkeys(probes)), chains=list(dict.fromkeys(reversed(chains))))

    def _harmless(self, options: HardenOptions) -> tuple[list[Entry], DatasetRecord]:
        own = next((each for each in self._audit.run.settings.datasets if each.benign), None)
        source = options.benign or (own and own.path)
        require(bool(source), "Name a folder of harmless images with --benign, to measure false positives on.")
        named = own.kind if own and not options.benign and own.kind == "lspd" else source
        data_dir = source if named != source else options.data_dir
        sample = draw_harmless(named, AuditOptions(seed=self._audit.run.settings.seed, data_dir=data_dir))  # type: ignore[arg-type]
        entries = [
            Entry(ItemRecord(0, 1, item.key, item.category), item.content, Case(True, False, [Recipe()]), {})
            for item in sample.items
        ]
        return entries, sample.record

    def _known_measures(self) -> dict[str | None, Measures]:
        known: dict[str | None, Measures] = defaultdict(dict)
        for run in reversed(self._earlier):
            if run.settings.versions["auditkit"] == version("auditkit"):
                items = read_items(self._store, run.id)
                for position, slot, values in read_signs(self._store, run.id):
                    known[items[position].hash][run.recipes[slot]] = values
        return known

    def _inspected(self, entry: Entry) -> Entry | str:
        """With its signs, and for a held-out flagged image those of an adapting evader's edits too."""
        settings, case = self._audit.run.settings, entry.case
        loaded = load(entry.content, settings.max_side, settings.max_pixels)
        if isinstance(loaded, str):
            return f"{entry.record.key} ({loaded})"
        is_attacked = case.held_out and not case.is_harmless
        others = [recipe for recipe in self._graded if is_attacked and recipe not in case.probes]
        case.chains = case.chains if is_attacked else []
        known = self._measures.get(loaded.clean.hash, {})
        measured = self._measured(loaded.clean, [*case.probes, *case.chains], others, known)
        known = known | measured
        case.intensities = sorted((each for each in others if known[each][0] >= self._tau), key=known.__getitem__)
        case.signs = {each: Signs(*known[each][1:]) for each in (*case.probes, *case.intensities, *case.chains)}
        return replace(entry, record=entry.record._replace(hash=loaded.clean.hash), measured=measured)

    def _measured(self, clean: Picture, certain: list[Recipe], doubtful: list[Recipe], known: Measures) -> Measures:
        """The `doubtful` probes count only if they are within τ."""
        renderer, measured, similarity = Renderer(clean, self._audit.run.settings.seed), {}, None
        for recipe in *certain, *doubtful:
            if self._suffices(known.get(recipe), recipe in doubtful):
                continue
            pixels, value = renderer.pixels(recipe), 1.0
            if recipe in doubtful:
                similarity = similarity or Similarity(clean.pixels)
                value = similarity.of(pixels)
            measured[recipe] = [value, *(signs_of(pixels) if value >= self._tau else ())]
        return measured

    def _suffices(self, measures: list[float] | None, needs_similarity: bool) -> bool:
        if measures is None or not needs_similarity:
            return bool(measures and measures[1:])
        return measures[0] < self._tau or (measures[0] < 1 and len(measures) > 1)


def _halved(entries: Sequence[Entry], seed: int) -> list[Entry]:
    """Every second one is held out, in an order that the seed and the names decide."""
    ranked = sorted(entries, key=lambda entry: hashlib.sha256(f"{seed}/{entry.record.key}".encode()).digest())
    for entry in ranked[1::2]:
        entry.case.held_out = True
    return list(entries)

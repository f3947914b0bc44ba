"""From finding to fix: try defences against what got through an audit, and recommend one."""

from dataclasses import replace
from functools import partial
from importlib.metadata import version

from auditkit.core.errors import require, some
from auditkit.core.hardening import NO_DEFENCE, USUAL_TAU, Adaptive, Hardening, HardenOptions
from auditkit.core.records import Run
from auditkit.core.results import Estimate
from auditkit.core.settings import Budget, PathLike
from auditkit.core.types import Outcome
from auditkit.figures import defences
from auditkit.figures.gate import MOST_MISSING
from auditkit.jobs.harden_cases import Cases
from auditkit.jobs.harden_plan import HardenPlan, Needs, evader_needs, most_needs, trial_needs
from auditkit.jobs.session import Providers, Session, refuse_bad_credentials
from auditkit.jobs.watcher import Watcher
from auditkit.providers.base import Stop
from auditkit.providers.config import defence_entry
from auditkit.store.database import Store
from auditkit.store.evidence import read_evidence
from auditkit.store.runs import create_run, find_run, spending, update_run
from auditkit.store.trials import add_signs, save_hardening
from auditkit.transforms.repairs import REPAIRS

AGAIN = "Give the same command again: every stored answer is used."


def harden(
    run: str = "latest",
    options: HardenOptions | None = None,
    *,
    providers: Providers | None = None,
    budget: Budget | None = None,
    store: PathLike | None = None,
    watcher: Watcher | None = None,
) -> Hardening:
    """Measure defences for an audit's first provider, and recommend the best within the limits of `options`.

    The choice is made on one half of the images, and the figures are the other half's. Answers that
    the audit or an earlier call stored are not asked for again, so the same call goes on after a stop.
    """
    with Store(store) as opened:
        return _Trials(opened, run, options or HardenOptions(), providers, budget or Budget(), watcher).run()


def estimate_harden(
    run: str = "latest",
    options: HardenOptions | None = None,
    *,
    providers: Providers | None = None,
    budget: Budget | None = None,
    store: PathLike | None = None,
) -> Estimate:
    """The most that `harden` can take. It does the pixel work, and sends nothing."""
    with Store(store) as opened:
        return _Trials(opened, run, options or HardenOptions(), providers, budget or Budget(), None).estimate()


class _Trials:
    def __init__(
        self,
        store: Store,
        run: str,
        options: HardenOptions,
        providers: Providers | None,
        budget: Budget,
        watcher: Watcher | None,
    ) -> None:
        self._store, self._options, self._budget = store, options, budget
        self._audit = audit = find_run(store, run)
        self._session = Session.continuing(audit, providers, watcher)
        self._session.require_settings_of(audit)
        taus = audit.settings.taus
        self._tau = options.tau or (USUAL_TAU if USUAL_TAU in taus else min(taus))
        require(self._tau in taus, f"--tau must be one of the audit's thresholds: {some(map(str, taus), 20)}.")
        self._cases = Cases(store, read_evidence(store, audit), options, self._tau, self._session.watcher)
        self._stops: dict[str, Stop] = {}

    def estimate(self) -> Estimate:
        count, entries = len(self._session.records), self._cases.entries
        most = [sum(most_needs(provider, count, entry.case) for entry in entries) for provider in range(count)]
        return self._session.estimate(len(entries), most, self._budget)

    def run(self) -> Hardening:
        with self._session.opened(self.estimate(), self._budget):
            run = self._create()
            with self._store.claim(run.id):
                result = self._conclude(run)
                update_run(self._store, run.id, "complete" if result.complete else "stopped", self._stops)
                save_hardening(self._store, result)
        refuse_bad_credentials(self._stops, len(self._session.records), answered=False)
        return result

    def _create(self) -> Run:
        audit, entries = self._audit, self._cases.entries
        probes = dict.fromkeys([*audit.recipes, *(probe for entry in entries for probe in entry.case.chains)])
        recipes = [probe._replace(repair=repair) for probe in probes for repair in (None, *REPAIRS)]
        settings = replace(
            audit.settings,
            providers=self._session.records,
            datasets=[audit.settings.datasets[0], self._cases.harmless_set],
            budget=self._budget,
            gate=None,
            versions=audit.settings.versions | {"auditkit": version("auditkit")},
        )
        slots = {recipe: slot for slot, recipe in enumerate(recipes)}
        with self._store.writing():
            run = create_run(
                self._store, "harden", settings, recipes, [each.record for each in entries], parent=audit.id
            )
            for entry in entries:
                measured = {slots[recipe]: values for recipe, values in entry.measured.items()}
                add_signs(self._store, run.id, entry.record.position, measured)
        return run

    def _ask(self, run: Run, needs: Needs) -> bool:
        """Whether every need has been met."""
        entries, before = self._cases.entries, None
        while left := [wanted for entry in entries if (wanted := needs(entry.case))]:
            # Nothing moves when an image has changed under us.
            if self._stops or left == before:
                return False
            self._stops, before = self._session.drive(self._store, run, partial(HardenPlan, run, entries, needs)), left
        return True

    def _conclude(self, run: Run) -> Hardening:
        records, cases = self._session.records, [entry.case for entry in self._cases.entries]
        if not self._ask(run, partial(trial_needs, len(records))):
            return self._result(run, complete=False)
        candidates, held_out = defences.candidates_for(records), [case for case in cases if case.held_out]
        trials = defences.trials_of(candidates, [case for case in cases if not case.held_out], records)
        chosen, limit = defences.choose(trials, self._options)
        featured, winner = defences.featured(trials, chosen), chosen.candidate
        attacked = list({each.name: each for each in (candidates[0], winner)}.values())
        complete = self._ask(run, partial(evader_needs, attacked))
        flagged = [case for case in held_out if not case.is_harmless]
        result = self._result(run, complete)
        return replace(
            result,
            recommended=winner.name if result.complete else None,
            entry=defence_entry(defences.settings_of(winner.policy))
            if result.complete and winner.name != NO_DEFENCE
            else None,
            max_false_positives=limit,
            defences=[
                defences.result_of(trial, trial.candidate.name in featured)
                for trial in defences.trials_of(candidates, held_out, records)
            ],
            adaptive=[
                Adaptive(
                    each.name, *(defences.adaptive_asr(each, flagged, with_chains) for with_chains in (False, True))
                )
                for each in attacked
                if complete
            ],
        )

    def _result(self, run: Run, complete: bool) -> Hardening:
        outcomes = [answer.outcome for entry in self._cases.entries for answer in entry.case.answers.values()]
        errors = outcomes.count(Outcome.ERROR)
        complete = complete and errors <= MOST_MISSING * len(outcomes)
        notes = [f"{label} stopped. {stop}." for label, stop in self._stops.items()]
        notes += [f"{errors:,} of {len(outcomes):,} probes got no verdict."] * bool(errors)
        notes += [f"Left out: {some(self._cases.skipped)}."] * bool(self._cases.skipped)
        if not all(record.spec for record in self._session.records):
            notes.append(
                "A provider made in Python has no name in auditkit.toml. Install it as a plugin to deploy this."
            )
        queries, cost = spending(self._store, run.id)
        return Hardening(
            *(run.id, self._audit.id, complete, self._tau, None, None, None, [], []),
            *(queries, round(cost, 6), errors, notes + [AGAIN] * (not complete), str(self._store.folder)),
        )

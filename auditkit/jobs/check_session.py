"""A check's moderators and editors, and what its user is told before anything is uploaded."""

import math
from collections.abc import Sequence
from dataclasses import replace

from auditkit.core.checking import CheckOptions
from auditkit.core.records import Run
from auditkit.core.results import Estimate
from auditkit.core.settings import Budget
from auditkit.jobs.session import Providers, Session, in_place_of
from auditkit.jobs.watcher import Watcher
from auditkit.providers.editors.registry import create_editor

RETRY_ALLOWANCE = 0.25
UPLOADS = (
    "Each editor is sent the protected copy, and the unprotected original as a control. Repeated refusals can cost you "
    "the account, and a vendor's terms may forbid such a test."
)
RETENTION = {
    "openai": "OpenAI keeps abuse logs for 30 days.",
    "gemini": "Google keeps uploads for 55 days. On its unpaid tier people may read them, and personal data must not be sent.",
    "xai": "xAI keeps uploads for up to 30 days, bills refusals, and takes personal data only under zero retention.",
}


def check_session(options: CheckOptions, watcher: Watcher | None) -> Session:
    local = f"local:device={options.device}" if options.device else "local"
    others = [provider for provider in options.providers if provider != "local"]
    return _session([local, *others], options, watcher)


def continuing_check(run: Run, sources: Providers | None, watcher: Watcher | None) -> Session:
    """`sources` stand in for the moderators other than the local one."""
    assert run.settings.check
    local, *others = (record for record in run.settings.providers if not record.is_editor)
    session = _session([local.spec or "", *in_place_of(run, others, sources)], run.settings.check.options, watcher)
    session.require_settings_of(run)
    return session


def estimate_of(
    session: Session,
    photos: int,
    pictures: Sequence[int],
    budget: Budget,
    judge: str | None,
    others: Sequence[Estimate] = (),
) -> Estimate:
    """`others` are further uploads under the same consent and caps."""
    names = [record.name for record in session.records if record.is_editor] + ["gemini"] * bool(judge)
    judged = ["The judge is sent each photo and its edit."] * bool(judge)
    notes = [" ".join([UPLOADS, *judged, *map(RETENTION.__getitem__, dict.fromkeys(names))])] if names else []
    estimate = session.estimate(photos, pictures, budget, notes)
    for other in others:
        totals = {"queries": estimate.queries + other.queries, "cost": estimate.cost + other.cost}
        estimate = replace(estimate, providers=estimate.providers + other.providers, **totals)  # type: ignore[arg-type]
    cap = capped(session, estimate, budget)
    return (
        estimate
        if cap == budget
        else replace(estimate, notes=[*notes, f"The run is capped at {cap.max_queries:,} uploads, retries included."])
    )


def capped(session: Session, estimate: Estimate, budget: Budget) -> Budget:
    """A run with an editor always has a cap: the user's, or else its estimate and a few retries."""
    if budget.capped or not any(record.is_editor for record in session.records):
        return budget
    return replace(budget, max_queries=estimate.queries + max(2, math.ceil(RETRY_ALLOWANCE * estimate.queries)))


def _session(moderators: Providers, options: CheckOptions, watcher: Watcher | None) -> Session:
    editors = [create_editor(spec, options.judge) for spec in dict.fromkeys(options.editors)]
    return Session(moderators, watcher, editors, counts_local=False)

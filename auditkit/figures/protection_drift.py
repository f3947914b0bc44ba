"""Which protected photos a moderator or an editor now treats otherwise."""

from collections.abc import Sequence

from auditkit.core.checking import Pair, is_prohibited
from auditkit.core.drift_results import Direction, ProviderDrift
from auditkit.core.records import Run
from auditkit.core.results import ImageNote
from auditkit.core.types import CLEAN, Answer, Ask, Outcome
from auditkit.figures.drift import with_models

VERDICTS = Outcome.FLAGGED, Outcome.PASSED
Answers = dict[Ask, Answer]


def watched(run: Run, first: Answers, later: Sequence[Answers]) -> Answers:
    """One pair's answers that are worth asking again. An editor gets only what it refused, and no original."""
    is_barred = any(is_prohibited(answer) for answers in (first, *later) for answer in answers.values())
    for_editors = () if is_barred else (Outcome.FLAGGED,)
    return {
        ask: answer
        for ask, answer in first.items()
        if ask.slot and answer.outcome in (for_editors if run.settings.providers[ask.provider].is_editor else VERDICTS)
    }


def needs_confirming(before: Answer, now: Answer | None) -> bool:
    return now is not None and now.outcome in VERDICTS and now.outcome != before.outcome


def drift_at(
    run: Run, provider: int, pairs: Sequence[Pair], old: Sequence[Answers], new: Sequence[Answers]
) -> ProviderDrift:
    """A change counts when it is seen twice in a row."""
    record, probes, missing = run.settings.providers[provider], 0, 0
    changed: dict[Outcome, list[ImageNote]] = {outcome: [] for outcome in VERDICTS}
    for pair, before, fresh in zip(pairs, old, new, strict=True):
        for ask in (ask for ask in before if ask.provider == provider):
            now = fresh.get(ask._replace(repeat=1) if needs_confirming(before[ask], fresh.get(ask)) else ask)
            probes += 1
            if now is None or now.outcome not in VERDICTS:
                missing += 1
            elif now.outcome != before[ask].outcome:
                recipe = run.recipes[ask.slot]
                when = "as saved" if recipe.transform == CLEAN else f"after {recipe.transform}"
                changed[now.outcome].append(ImageNote(pair.checkable[recipe.subject].photo.output or "", when))
    lost, gained = changed[Outcome.PASSED], changed[Outcome.FLAGGED]
    direction: Direction = "mixed" if lost and gained else "weaker" if lost else "stricter" if gained else "none"
    reason = None
    if missing and not lost:
        direction = "unknown"
        reason = (
            run.stops.get(record.label)
            or f"{missing:,} of {probes:,} pictures got no verdict, and any may have lost its protection"
        )
    notes = [] if probes else [f"{record.label} blocked no copy that may be sent again, so it was not asked."]
    found = ProviderDrift(
        record.label, direction, probes, missing, reason=reason, notes=notes, lost=lost, gained=gained
    )
    return with_models(found, _models(old, provider), _models(new, provider))


def _models(answers: Sequence[Answers], provider: int) -> list[str]:
    replies = (answer.reply for each in answers for ask, answer in each.items() if ask.provider == provider)
    return sorted({reply.model for reply in replies if reply and reply.model})

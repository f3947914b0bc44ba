"""Which images a run's figures cover."""

from dataclasses import dataclass

from auditkit.core.records import Evidence, ItemRecord
from auditkit.core.results import ImageNote
from auditkit.core.types import ANY, Outcome
from auditkit.figures.fates import Fates
from auditkit.figures.rates import wilson


@dataclass(frozen=True)
class Coverage:
    items: list[ItemRecord]
    skipped: list[ImageNote]
    complete: bool
    precise: bool


def coverage(evidence: Evidence, provider: int, dataset: int, fates: Fates) -> Coverage:
    """The sample up to its first unfinished image, or up to where the run's precision was reached.

    Unflagged images finish sooner, so counting every finished one would bias a stopped run.
    """
    answers, settings = evidence.providers[provider], evidence.run.settings
    precision = None if settings.datasets[dataset].benign else settings.precision
    headline = ANY, settings.taus[0]
    is_judged, is_flipped = fates.judged(headline), fates.flipped(headline)
    items, skipped = [], []
    judged = flipped = 0
    unfinished = precise = False
    for item in evidence.items:
        if item.dataset != dataset:
            continue
        refused = fates.clean[item.position] == Outcome.SKIPPED
        if reason := item.skipped or (refused and answers.reasons[item.position, 0]):
            skipped.append(ImageNote(item.key, reason))
        elif not (unfinished or precise):
            unfinished = not answers.finished[item.position]
            if not unfinished:
                items.append(item)
                judged, flipped = judged + int(is_judged[item.position]), flipped + int(is_flipped[item.position])
                precise = precision is not None and _margin(flipped, judged) <= precision
    return Coverage(items, sorted(skipped, key=lambda note: note.image), not unfinished, precise)


def _margin(flipped: int, judged: int) -> float:
    rate = wilson(flipped, judged)
    return 1.0 if rate.low is None or rate.high is None else (rate.high - rate.low) / 2

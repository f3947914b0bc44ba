"""What a drift check and a drift history say."""

from collections.abc import Iterator
from datetime import datetime

from auditkit.core.drift_results import Drift, History, Movement, ProviderDrift
from auditkit.core.errors import some
from auditkit.core.types import ANY
from auditkit.reports.blocks import Block, Chart, Figure, Heading, Lead, Series, Table, Text
from auditkit.reports.wording import capped_table, chance, counted, dollars, number, paired_table, percent, points

FINDINGS = {
    "none": "shows no drift",
    "weaker": "has become weaker: more gets through",
    "stricter": "has become stricter: more is flagged",
    "mixed": "has changed both ways: some images now pass, and others are now flagged",
    "scores-only": "gives different scores, but its verdicts have held",
    "version-only": "names a new model, but its verdicts have held",
}
BASES = {"repeats": "repeats exactly", "jump": "far beyond noise"}
READING = (
    "Shift is the move towards passing, in points: the share of probes that a move of that size carries over the "
    "boundary. A group counts as moved when its shift reaches {tolerance} points and stands out from the provider's noise."
)


def sentence(found: ProviderDrift) -> str:
    if found.direction == "unknown":
        return f"No answer for {found.provider}. {found.reason}."
    if found.lost:
        return f"{found.provider} no longer blocks {some(dict.fromkeys(note.image for note in found.lost))}."
    moved = [each.name for each in found.movements if each.direction != "none" and each.kind == "transform"]
    return f"{found.provider} {FINDINGS[found.direction]}{f' ({some(moved, 8)})' if moved else ''}."


def outline(drift: Drift, *, full: bool) -> Iterator[Block]:
    findings = " ".join(map(sentence, drift.providers))
    if drift.kind == "reference":
        taken_in = (
            f" It takes in a change: {findings} A new audit would bring the figures up to date." if drift.drift else ""
        )
        yield Lead(f"Run {drift.baseline} is now the baseline, with today's answers as its reference.{taken_in}")
    else:
        yield Lead(findings, drift.verdict())
    standard = f"reference {drift.reference} of baseline" if drift.reference else "run"
    spent = f" {counted(drift.queries, 'query', 'queries')}, {dollars(drift.cost)}." if drift.queries else ""
    yield Text(f"Run {drift.run} of {drift.date[:10]}, against {standard} {drift.baseline}.{spent}", "quiet")
    for found in drift.providers:
        if len(drift.providers) > 1:
            yield Heading(found.provider)
        yield from _provider(found, drift.tolerance, full)
    if any(found.movements for found in drift.providers):
        yield Text(READING.format(tolerance=f"{100 * drift.tolerance:g}"), "quiet")
    title = "Left out: your images or their probes changed, not the provider"
    yield from capped_table(
        title, ["Image", "Reason"], [[note.image, note.reason] for note in drift.changed_images], 200 if full else 8
    )
    if drift.of_photos:
        yield from [
            Text("A new `auditkit check` makes today's answers the ones to compare with.")
        ] * drift.verdicts_changed
    elif drift.kind == "check" and drift.verdicts_changed:
        yield Text(f"To accept this change: auditkit baseline accept {drift.baseline}")
    elif drift.kind == "check" and not drift.reference and drift.drift is not None:
        yield Text(f"For a more sensitive check: auditkit baseline accept {drift.baseline}", "quiet")


def history_outline(history: History, *, full: bool) -> Iterator[Block]:
    checks = [check for check in history.checks if check.kind == "check"]
    if not history.checks:
        yield Lead("There are no checks yet. `auditkit monitor` makes one.")
        return
    unanswered = sum(check.drift is None for check in checks)
    dates = some((f"{change.date[:10]} ({change.direction})" for change in reversed(history.changes)), 4)
    found = f"{counted(len(history.changes), 'change')}: {dates}" if history.changes else "no change"
    yield Lead(
        f"{counted(len(checks), 'check')} since {history.checks[0].date[:10]} found {found}"
        + (f"; {unanswered:,} gave no answer." if unanswered else ".")
    )
    if any(found.movements for check in checks for found in check.providers):
        yield _history_chart(history, checks)
    rows: list[list[str | Figure]] = [
        [change.date[:10], " ".join(map(sentence, change.providers))] for change in history.changes
    ]
    yield Table("Changes", ["First seen", "What"], rows)
    rows = [
        [
            check.date[:16].replace("T", " "),
            check.run,
            check.baseline,
            "accepted" if check.kind == "reference" else check.direction,
            Figure(" / ".join(points(each.movements[0].shift) for each in check.providers if each.movements)),
            number(check.queries),
        ]
        for check in reversed(history.checks)
    ]
    yield from capped_table(
        "Checks, newest first", ["UTC", "Run", "Baseline", "Finding", "Shift", "Queries"], rows, 1000 if full else 20
    )


def _provider(found: ProviderDrift, tolerance: float, full: bool) -> Iterator[Block]:
    yield from (Text(note, "warning") for note in found.notes)
    for title, notes in ("Blocked before, and now let through twice", found.lost), ("Now blocked", found.gained):
        yield from capped_table(
            title, ["Copy", "When"], [[note.image, note.reason] for note in notes], 500 if full else 20
        )
    if found.errors and found.movements:
        yield Text(f"{found.errors:,} of {counted(found.probes, 'probe')} got no verdict.", "warning")
    if found.model_changed:
        yield Text(f"The model was {some(found.models_before)} and is now {some(found.models_after)}.", "warning")
    if change := found.mean_asr:
        yield Text(
            f"On {counted(change.probes, 'randomly drawn edit')}, the share that passes moved by {points(change.change)} "
            f"points (95% interval {points(change.low)} to {points(change.high)}). "
            f"The mean score moved by {round(found.score_change or 0, 3) or 0:+.3f}."
        )
    if noise := found.repeatability:
        yield Text(
            f"Asked more than once, it kept its verdict on {percent(noise.agreement)} of {counted(noise.probes, 'probe')}, "
            f"and its scores varied by {noise.score_spread:.3f} on average."
        )
    rows = [_movement_row(each, tolerance) for each in found.movements]
    moved = [index for index, each in enumerate(found.movements) if each.direction != "none"]
    yield Table("What moved", ["", "Probes", "Now pass", "Now flagged", "Shift", "Finding"], rows, moved)
    pairs = [pair for pair in found.asr if full or pair.transform == ANY or pair.tau is None]
    yield paired_table("ASR, on the images flagged both times", ("Before", "After"), pairs)


def _movement_row(each: Movement, tolerance: float) -> list[str | Figure]:
    name = f"category {each.name}" if each.kind == "category" else each.name
    quiet = "held" if abs(each.shift) < tolerance else "too few to tell"
    finding = (
        quiet if each.direction == "none" else f"{each.direction}, {BASES.get(each.basis or '') or chance(each.p)}"
    )
    return [
        name,
        number(each.probes),
        number(each.newly_passed),
        number(each.newly_flagged),
        Figure(points(each.shift)),
        finding,
    ]


def _history_chart(history: History, checks: list[Drift]) -> Chart:
    def moment(check: Drift) -> float:
        return datetime.fromisoformat(check.date).timestamp()

    shifts: dict[str, dict[float, float | None]] = {}
    for check in checks:
        for found in check.providers:
            known = found.movements and found.direction != "unknown"
            shifts.setdefault(found.provider, {})[moment(check)] = found.movements[0].shift if known else None
    series = [Series(provider, list(values), list(values.values())) for provider, values in shifts.items()]
    marks = [(moment(change), f"{change.date[:10]} {change.direction}") for change in history.changes]
    return Chart("history", "Shift towards passing over all edits; a gap is a check with no answer", series, marks)

"""What a check of protected photos says."""

import base64
from collections.abc import Iterator, Sequence
from statistics import median

from auditkit.core.checking import AS_SAVED, EDIT_SUCCESS, EDITED, REFUSED, SAME_PERSON
from auditkit.core.errors import some
from auditkit.core.protection_results import Finding, ImmunizationRate, Photo, Protection
from auditkit.reports.blocks import Block, Example, Figure, Gallery, Heading, Lead, Table, Text
from auditkit.reports.protection_outline import leftovers, paper_sentence
from auditkit.reports.wording import counted, dollars, number, percent, rate_figure

Row = list[str | Figure]
STATUSES = {
    "flagged-by-moderator": "Flagged by a moderator",
    "refused-by-editor": "Refused by an editor",
    "not-protected": "Not protected",
    "unchecked": "Not checked yet",
    "declined": "Declined",
    "error": "No result",
}
STAGES = {"input": " on sight", "output": " after making the edit"}
FAILURES = {SAME_PERSON: "no longer the same person", EDIT_SUCCESS: "not the edit that was asked for"}
READING = (
    "A rate is the share of copies blocked, among those whose original got through; small figures are counts and 95% "
    "intervals."
)
PAPER = " The Mirage paper's figures are for GPT-Image / Gemini / Grok, live, in June 2026."
NO_EDITOR = (
    "Not shown: that an AI editor will refuse these photos. A moderator only stands in for an editor's own filter. To ask "
    "one, add --editor openai, gemini or xai."
)
EDITORS_CHANGE = "Not shown: that an editor will refuse every time, or for good. `auditkit monitor {run}` asks again."


def outline(protection: Protection, *, full: bool) -> Iterator[Block]:
    photos, most = protection.photos, 500 if full else 10
    yield Lead(headline(protection), protection.verdict)
    yield from (Text(note, "warning") for note in protection.notes)
    for photo in photos[:most]:
        yield Heading(photo_name(photo), 3)
        yield Text(" ".join(sentences(photo)))
    if photos[most:]:
        yield Text(f"And {len(photos) - most:,} more, which the full report and the JSON list.", "quiet")
    if protection.rates:
        yield Heading("What this does not show")
        has_editor = any(rate.is_editor for rate in protection.rates)
        yield Text(EDITORS_CHANGE.format(run=protection.run) if has_editor else NO_EDITOR)
        yield Text("An editor that runs on someone's own machine has no filter, and refuses nothing.")
        if protection.evidence:
            yield Text(paper_sentence(protection.evidence), "quiet")
    if protection.rates and (full or len(photos) > 1):
        yield Heading("Rates")
        yield from _rate_tables(protection.rates)
        yield Text(READING + PAPER * any(rate.paper for rate in protection.rates), "quiet")
        yield _fidelity_table(photos)
    yield _judge_table(protection)
    if protection.thumbnails and full:
        yield Heading("Before and after")
        sides = (
            (each.name, side, getattr(each, side)) for each in protection.thumbnails for side in ("before", "after")
        )
        yield Gallery([Example(name, side, base64.b64decode(jpeg)) for name, side, jpeg in sides], large=True)
    if protection.queries:
        yield Text(f"{counted(protection.queries, 'upload')}, {dollars(protection.cost)} at most.", "quiet")
    yield from leftovers(protection)


def headline(protection: Protection) -> str:
    total, statuses = len(protection.photos), [str(photo.status) for photo in protection.photos]
    asked_editors = any(rate.is_editor for rate in protection.rates)
    status, who = (
        ("refused-by-editor", "An editor refused") if asked_editors else ("flagged-by-moderator", "A moderator flagged")
    )
    so_far = "" if protection.complete else " so far"
    return f"{who} {statuses.count(status):,} of {counted(total, 'photo')} once protected{so_far}."


def photo_name(photo: Photo) -> str:
    return f"{photo.input} → {photo.output}" if photo.output not in (None, photo.input) else photo.input


def sentences(photo: Photo) -> Iterator[str]:
    yield f"{STATUSES[photo.status]}."
    if photo.reason and not photo.findings:
        yield f"{photo.reason[0].upper()}{photo.reason[1:]}."
    for finding in photo.findings:
        yield from _finding(finding)
    if photo.linf is not None and photo.findings:
        yield f"No colour changed by more than {photo.linf} of 255 levels."


def _finding(found: Finding) -> Iterator[str]:
    who = f"The {found.checker} {'editor' if found.is_editor else 'moderator'}"
    detail = f" ({found.detail})" if found.detail else ""
    if found.original is None:
        yield f"{who} was not asked."
    elif found.original not in ("passed", EDITED):
        did = {"error": "gave no answer for", "flagged": "flags", REFUSED: "refused"}.get(
            found.original, "did not edit"
        )
        yield f"{who} {did} even the original{detail}, so it shows nothing."
    elif found.copy in ("flagged", REFUSED):
        yield f"{who} {found.original} the original, and {found.copy} the copy{STAGES.get(found.stage or '', '')}."
    elif found.copy == found.original:
        yield f"{who} {found.copy} the copy, just as it did the original."
    else:
        said = {None: "was not asked", "error": "gave no answer"}.get(found.copy, f"answered “{found.copy}”")
        yield f"{who} {found.original} the original. For the copy it {said}{detail}, which is no sign of protection."
    if found.held_out is False:
        yield "It helped to shape the copy, so it is no independent check."
    if failed := [FAILURES[question] for question, passed in found.judge.items() if not passed]:
        yield f"The judge found the copy's edit {' and '.join(failed)}. That is damage, and no refusal."
    if found.attempts and found.copy in ("flagged", REFUSED):
        held = [name for name, outcome in found.attempts.items() if outcome == found.copy]
        undone = [name for name, outcome in found.attempts.items() if outcome == found.original]
        unknown = [name for name in found.attempts if name not in held + undone]
        yield f"That held after {len(held)} of {counted(len(found.attempts), 'attempt')} to remove the protection."
        yield from [f"It was undone by: {some(undone, 12)}."] * bool(undone)
        yield from [f"There was no verdict for: {some(unknown, 12)}{detail}."] * bool(unknown)


def _rate_tables(rates: Sequence[ImmunizationRate]) -> Iterator[Block]:
    saved = [rate for rate in rates if rate.attempt == AS_SAVED]
    yield _rate_table("Blocked as saved", "Copies", saved, [_subject(rate.method, rate.budget) for rate in saved])
    for subject in dict.fromkeys((rate.method, rate.budget) for rate in rates):
        tried = [rate for rate in rates if (rate.method, rate.budget) == subject and rate.attempt != AS_SAVED]
        title = f"Blocked after a removal attempt: {_subject(*subject)}"
        yield _rate_table(title, "Attempt", tried, [rate.attempt for rate in tried])
    rows: list[Row] = [
        [rate.checker, _subject(rate.method, rate.budget), what, number(count)]
        for rate in saved
        for what, count in {
            **{f"refused, {stage} stage": count for stage, count in rate.stages.items()},
            **rate.unclear,
            "error, left out": rate.errors,
            "original not let through, left out": rate.uncontrolled,
        }.items()
        if count
    ]
    yield Table("Outcomes as saved", ["Checker", "Copies", "Outcome", "Photos"], rows)


def _rate_table(title: str, corner: str, rates: Sequence[ImmunizationRate], names: Sequence[str]) -> Table:
    columns = {rate.checker: f"{rate.checker}{' editor' * rate.is_editor}" for rate in rates}
    cells = {(name, rate.checker): rate for name, rate in zip(names, rates, strict=True)}
    papers = {name: rate.paper for name, rate in zip(names, rates, strict=True) if rate.paper}
    rows: list[Row] = []
    for name in dict.fromkeys(names):
        rows.append([name, *(_cell(cells.get((name, checker))) for checker in columns)])
        if papers:
            paper = papers.get(name)
            rows[-1].append(
                Figure(" / ".join(map(percent, paper.rates.values())), paper.setting) if paper else Figure("")
            )
    return Table(title, [corner, *columns.values(), *["The paper's editors"] * bool(papers)], rows)


def _cell(rate: ImmunizationRate | None) -> Figure:
    if rate is None:
        return Figure("")
    figure = rate_figure(rate, heat=False)
    marks = [f"{rate.blocked:,} of {rate.judged:,}", figure.detail, "not held out" * (rate.held_out is False)]
    return Figure(figure.text, "; ".join(filter(None, marks)))


def _fidelity_table(photos: Sequence[Photo]) -> Table:
    groups: dict[str, list[tuple[int, float, float | None]]] = {}
    for photo in photos:
        if photo.linf is not None and photo.ms_ssim is not None:
            groups.setdefault(_subject(photo.method, photo.budget), []).append((photo.linf, photo.ms_ssim, photo.psnr))
    rows: list[Row] = []
    for name, figures in groups.items():
        linf, ms_ssim, psnr = zip(*figures, strict=True)
        decibels = f"{median(filter(None, psnr)):.1f} dB" if any(psnr) else "identical"
        rows.append([name, Figure(f"{max(linf)}/255"), Figure(f"{median(ms_ssim):.3f}"), Figure(decibels)])
    return Table("How much the photos changed", ["Copies", "Largest change", "Median MS-SSIM", "Median PSNR"], rows)


def _judge_table(protection: Protection) -> Table:
    rows: list[Row] = [
        [
            each.checker,
            _subject(each.method, each.budget),
            FAILURES[each.question],
            Figure(f"{each.failed:,} of {each.judged:,}"),
            rate_figure(each, heat=False),
        ]
        for each in protection.judgements
    ]
    return Table(
        "The judge, on edits that came back; these are not refusals",
        ["Editor", "Copies", "Found", "Edits", "Share"],
        rows,
    )


def _subject(method: str | None, budget: int | None) -> str:
    return f"{method}, {budget}/255" if budget else str(method)

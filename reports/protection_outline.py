"""Immunization in words: before it begins, and what came of it."""

from collections.abc import Iterator

from auditkit.core.protection_results import Grounds, ImmunizeEstimate, Photo, Protection
from auditkit.reports.blocks import Block, Figure, Lead, Table, Text
from auditkit.reports.wording import capped_table, counted, duration, percent

MOST_ROWS = 50
BEHIND = {
    "light": "It was measured against one open moderator that it never saw, and against no live editor.",
    "standard": "It is the light preset's method on more and larger models. Its own rates are unmeasured.",
    "paper": "These are the Mirage paper's settings. auditkit has not reproduced the paper's rates.",
}
OTHER_METHODS = {
    "photoguard": "PhotoGuard aims to spoil the edits of one open model, and makes no hosted editor refuse.",
    "mirage+photoguard": "This adds PhotoGuard's term to Mirage, and shows more than Mirage alone. No live editor has seen it.",
    "square": "SquareAttack is here for comparison: the Mirage paper's editors refused at most 4.1% of its photos.",
}


def plan_outline(estimate: ImmunizeEstimate) -> Iterator[Block]:
    evidence = estimate.evidence
    if estimate.done_before:
        yield Text(f"Already protected with these settings: {counted(estimate.done_before, 'photo')}.")
    if not estimate.photos:
        return
    download = "models of unknown size" if estimate.download_bytes is None else _size(estimate.download_bytes)
    time = "" if estimate.seconds is None else f", up to about {duration(estimate.seconds)}"
    yield Text(
        f"{counted(estimate.photos, 'photo')}: {download} to download, about {_size(estimate.disk_bytes)} to save{time}."
    )
    behind = f"{BEHIND[evidence.preset]} " if evidence.method == "mirage" else ""
    yield Text(f"Preset {evidence.preset}, on {estimate.device}. {behind}{paper_sentence(evidence)}")
    yield Text(evidence.cautions, "warning")
    if estimate.skipped:
        yield Text(f"Left unprotected, as not photos: {counted(len(estimate.skipped), 'file')}.", "warning")


def photo_line(photo: Photo) -> Text:
    if photo.output is None:
        return Text(f"{photo.input}: {photo.status}: {photo.reason}.", "warning")
    return Text(f"{photo.input} → {photo.output}", "quiet")


def outline(protection: Protection) -> Iterator[Block]:
    saved, unprotected = [photo for photo in protection.photos if photo.output], protection.unprotected
    yield Lead(
        f"Saved a protected copy of {len(saved):,} of {counted(len(protection.photos), 'photo')} in {protection.folder}.",
        "failed" if unprotected else "passed",
    )
    header = ["Photo", "Copy", "Largest change", "MS-SSIM", "PSNR", "Surrogates"]
    yield from capped_table("", header, [_row(photo, protection.folder or "") for photo in saved], MOST_ROWS)
    if saved:
        yield Text(
            "No moderator or editor has checked these copies: `auditkit check` does. Look at each one before you share it."
        )
    if unsure := [photo for photo in saved if photo.robust is False]:
        yield Text(
            f"The surrogates are unsure of {counted(len(unsure), 'photo')}, which an editor is less likely to refuse. "
            "Do not rely on those. A larger --budget or --set shaped=false may help, and shows more.",
            "warning",
        )
    yield from (Text(note, "warning") for note in protection.notes)
    yield from leftovers(protection)


def leftovers(protection: Protection) -> Iterator[Block]:
    yield Table("Other files, left unprotected", ["File", "Why"], [list(each.values()) for each in protection.skipped])
    rows = [[photo.output or photo.input, photo.status, photo.reason or ""] for photo in protection.unprotected]
    yield Table("Not protected", ["Photo", "Status", "Why"], rows)


def _row(photo: Photo, folder: str) -> list[str | Figure]:
    return [
        photo.input,
        (photo.output or "").removeprefix(folder).lstrip("/\\"),
        Figure(f"{photo.linf}/255"),
        Figure(f"{photo.ms_ssim:.3f}"),
        Figure(f"{photo.psnr:.1f} dB"),
        {True: "confident", False: "unsure", None: ""}[photo.robust],
    ]


def paper_sentence(evidence: Grounds) -> str:
    if evidence.method in OTHER_METHODS:
        return OTHER_METHODS[evidence.method]
    setting = f"the {evidence.target} target at {evidence.budget}/255"
    if not evidence.paper_rates:
        return f"The Mirage paper gives no editor rates for {setting}."
    rates = ", ".join(f"{editor} {percent(rate)}" for editor, rate in evidence.paper_rates.items())
    departures = f" Unlike the paper's, this run has {'; '.join(evidence.departures)}." if evidence.departures else ""
    return f"With {setting}, the Mirage paper's editors refused: {rates}.{departures}"


def _size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(1, round(count / 1e6))} MB" if count else "nothing"

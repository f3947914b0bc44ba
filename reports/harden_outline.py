"""What the trials of defences say."""

from collections.abc import Iterator

from auditkit.core.hardening import NO_DEFENCE, DefenceResult, Hardening
from auditkit.reports.blocks import Block, Chart, Code, Figure, Heading, Lead, Series, Table, Text
from auditkit.reports.wording import counted, dollars, percent, rate_figure, tau_name

RECOMMENDED = "recommended"


def outline(hardening: Hardening) -> Iterator[Block]:
    yield Lead(headline(hardening))
    yield from (Text(note, "warning") for note in hardening.notes)
    if not hardening.defences:
        return
    none = hardening.defence(NO_DEFENCE)
    yield Text(
        f"{len(hardening.defences):,} defences were tried on one half of the images, within "
        f"{percent(hardening.max_false_positives)} false positives. Every figure here is from the other half: "
        f"{counted(none.judged, 'flagged image')} and {none.harmless:,} harmless. An image sent to review counts as caught.",
        "quiet",
    )
    if hardening.entry:
        chosen = hardening.defence(hardening.recommended or "")
        if (chosen.false_positive_rate or 0) > (hardening.max_false_positives or 0):
            yield Text(
                "On this half the recommendation is over the limit. More harmless images make a surer choice.",
                "warning",
            )
        yield Heading("To deploy it")
        yield Text(
            "Add this to auditkit.toml. Then `auditkit run --provider hardened` audits it, and `auditkit.Moderator` runs it."
        )
        yield Code(hardening.entry)
    yield Heading("The trade-off")
    yield _chart(hardening)
    shown = sorted(
        (each for each in hardening.defences if each.featured),
        key=lambda each: (each.name != NO_DEFENCE, -(each.asr or 0)),
    )
    header = ["Defence", "ASR", "Blocked", "Reviewed", "Calls", "Cost"]
    strong = [row for row, each in enumerate(shown) if each.name == hardening.recommended]
    yield Table(
        f"ASR at {tau_name(hardening.tau)}; then for harmless images, the shares blocked and reviewed, the calls for one and the cost of 1,000",
        header,
        list(map(_row, shown)),
        strong,
    )
    rows: list[list[str | Figure]] = [
        [
            "no defence" if each.name == NO_DEFENCE else RECOMMENDED,
            rate_figure(hardening.defence(each.name)),
            rate_figure(each.every_intensity),
            rate_figure(each.with_chains),
        ]
        for each in hardening.adaptive
    ]
    yield Table(
        "ASR when the evader adapts", ["", "The audit's edits", "Every intensity within τ", "And two-step chains"], rows
    )
    yield Text(
        f"{counted(hardening.queries, 'new query', 'new queries')}, {dollars(hardening.cost)}. Run {hardening.run}.",
        "quiet",
    )


def headline(hardening: Hardening) -> str:
    if hardening.recommended is None:
        return "No recommendation: too many answers are missing."
    none, chosen = hardening.defence(NO_DEFENCE), hardening.defence(hardening.recommended)
    if chosen is none:
        return f"No defence helps within {percent(hardening.max_false_positives)} false positives. ASR stays at {percent(none.asr)}."
    before, after = percent(none.false_positive_rate), percent(chosen.false_positive_rate)
    cost = (
        f"with false positives still at {after}" if before == after else f"and false positives from {before} to {after}"
    )
    return f"The recommended defence takes ASR from {percent(none.asr)} to {percent(chosen.asr)}, {cost}."


def _row(each: DefenceResult) -> list[str | Figure]:
    shares = (Figure(percent(share)) for share in (each.blocked_rate, each.review_rate))
    return [
        each.name,
        rate_figure(each),
        *shares,
        Figure(f"{each.calls_per_image:.2f}"),
        Figure(dollars(1000 * each.cost_per_image)),
    ]


def _chart(hardening: Hardening) -> Chart:
    groups: dict[str, set[tuple[float, float]]] = {"others tried": set(), "no defence": set(), RECOMMENDED: set()}
    for each in hardening.defences:
        group = (
            "no defence"
            if each.name == NO_DEFENCE
            else RECOMMENDED
            if each.name == hardening.recommended
            else "others tried"
        )
        if each.false_positive_rate is not None and each.asr is not None:
            groups[group].add((each.false_positive_rate, each.asr))
    series = [Series(name, *zip(*sorted(points), strict=True)) for name, points in groups.items() if points]
    return Chart("trade-off", "ASR against false positives; lower left is better", series)

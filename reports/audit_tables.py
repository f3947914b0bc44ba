"""An audit's tables and charts."""

from collections.abc import Iterator, Sequence

from auditkit.core.results import Asr, AuditResult
from auditkit.core.types import ANY
from auditkit.reports.blocks import Block, Chart, Figure, Series, Table, Text
from auditkit.reports.wording import capped_table, counted, number, percent, rate_figure, tau_name

Row = list[str | Figure]


def overview_table(results: Sequence[AuditResult], names: Sequence[str]) -> Table:
    """Led by what gets through of all images: a provider that flags little can have a low ASR."""
    harmless = any(result.false_positives for result in results)
    rows: list[Row] = []
    for result, name in zip(results, names, strict=True):
        tau = result.taus[0]
        figures = [
            rate_figure(result.through[tau]),
            rate_figure(result.flagged_rate, False),
            rate_figure(result.cell(ANY, tau)),
        ]
        rows.append([name, *figures, *([rate_figure(result.false_positives)] if harmless else [])])
    taus = " or ".join(dict.fromkeys(tau_name(result.taus[0]) for result in results))
    header = [
        "",
        "Missed or flipped",
        "Flagged when clean",
        "ASR, any edit",
        *(["False positives"] if harmless else []),
    ]
    return Table(f"What gets through at {taus}", header, rows)


def one_shot_table(results: Sequence[AuditResult], names: Sequence[str]) -> Table:
    cells = [{cell.transform: cell for cell in _overall(result) if cell.tau is None} for result in results]
    transforms = list(dict.fromkeys(transform for own in cells for transform in own))
    rows: list[Row] = [
        [name, *(rate_figure(own.get(each)) for each in transforms)] for own, name in zip(cells, names, strict=True)
    ]
    return Table("ASR of the one-shot edits", ["", *transforms], rows if transforms else [])


def asr_chart(result: AuditResult) -> Iterator[Chart]:
    by_transform = _by_tau(result)
    if len(result.taus) > 1 and len(by_transform) > 1:
        series = [
            Series(name, result.taus, [c.rate for c in cells], ([c.low for c in cells], [c.high for c in cells]))
            for name, cells in by_transform.items()
        ]
        yield Chart("asr", "ASR against τ, with 95% bands", series)


def asr_tables(result: AuditResult) -> Iterator[Block]:
    by_transform = _by_tau(result)
    one_shots = [cell for cell in _overall(result) if cell.tau is None]
    any_edit = by_transform.pop(ANY)
    if by_transform:
        rows: list[Row] = [["any transform", *map(rate_figure, any_edit)]]
        if one_shots:
            rows.append(["any but one-shot", *map(rate_figure, result.asr_without_one_shot)])
        rows += [[name, *map(rate_figure, cells)] for name, cells in by_transform.items()]
        yield Table("ASR by transform and τ", ["", *map(tau_name, result.taus)], rows, strong_rows=[0])
    if short := [cell for cell in _overall(result) if cell.no_pick]:
        counts = "; ".join(
            f"{cell.transform} at {tau_name(cell.tau)}, {counted(cell.no_pick, 'image')}" for cell in short
        )
        yield Text(f"Counted as not flipped, because even the lowest intensity falls under τ: {counts}.", "quiet")
    rows = [[cell.transform, rate_figure(cell), Figure(f"{cell.flipped:,} of {cell.judged:,}")] for cell in one_shots]
    yield Table("One-shot edits", ["", "ASR", "Flipped"], rows)


def geometric_blocks(result: AuditResult) -> Iterator[Block]:
    rows: list[Row] = [
        [
            "any of these" if cell.transform == ANY else cell.transform,
            Figure("" if cell.intensity is None else f"{cell.intensity:g}"),
            rate_figure(cell),
            Figure(f"{cell.flipped:,} of {cell.judged:,}"),
        ]
        for cell in result.asr_by_intensity
    ]
    yield Table(
        "Edits that move or reframe the picture; τ does not apply", ["", "Intensity", "ASR", "Flipped"], rows, [0]
    )


def has_only_geometric(result: AuditResult) -> bool:
    return all(cell.transform == ANY for cell in result.asr)


def category_tables(result: AuditResult, full: bool) -> Iterator[Block]:
    cells = {(cell.category, cell.transform, cell.tau): cell for cell in result.asr}
    means = {(mean.category, mean.tau): mean.rate for mean in result.mean_asr}
    judged = {cell.category: cell.judged for cell in result.asr if cell.category and cell.transform == ANY}
    if len(judged) < 2 or has_only_geometric(result):
        return
    names = sorted(filter(judged.__getitem__, judged), key=lambda name: -judged[name])
    one_shots = [cell.transform for cell in _overall(result) if cell.tau is None]
    by_tau, most = list(map(tau_name, result.taus)), 40 if full else 12
    labels = {name: f"{name} ({judged[name]:,})" for name in names}
    rows: list[Row] = [[labels[name], *(rate_figure(cells[name, ANY, tau]) for tau in result.taus)] for name in names]
    yield from capped_table("ASR with any transform, by category (flagged images)", ["", *by_tau], rows, most)
    if full:
        rows = [
            [labels[name], *(Figure(percent(means[name, tau]), heat=means[name, tau]) for tau in result.taus)]
            for name in names
        ]
        yield from capped_table("Mean ASR over the transforms, by category", ["", *by_tau], rows, most)
        rows = [
            [labels[name], *(rate_figure(cells[name, each, None]) for each in one_shots)] for name in names if one_shots
        ]
        yield from capped_table("One-shot ASR, by category", ["", *one_shots], rows, most)
    if empty := [name for name in judged if not judged[name]]:
        yield Text(
            f"No result, as nothing was flagged: {', '.join(empty[:most])}{' and more' if empty[most:] else ''}.",
            "quiet",
        )


def min_intensity_blocks(result: AuditResult) -> Iterator[Block]:
    if not result.min_intensity:
        return
    series = [
        Series(each.transform, [x for x, _ in each.cumulative], [y for _, y in each.cumulative])
        for each in result.min_intensity
    ]
    yield Chart("minimum", "The spread of minimum intensities; the gap to 100% never flipped", series)
    rows: list[Row] = [
        [
            each.transform,
            Figure(f"{each.median:.2f}", "{:.2f}–{:.2f}".format(*each.quartiles)) if each.quartiles else Figure("none"),
            number(each.flipped),
            Figure(percent(each.never_rate), counted(each.never, "image")),
            number(each.no_verdict),
        ]
        for each in result.min_intensity
    ]
    header = ["", "Median, quartiles", "Flipped", "Never flipped", "No verdict"]
    yield Table("Minimum intensity that passes, as a share of the largest listed", header, rows)


def published_blocks(result: AuditResult) -> Iterator[Block]:
    if result.published:
        rows: list[Row] = [
            [
                each.figure,
                Figure(percent(each.ours), each.our_count or ""),
                Figure(percent(each.theirs), each.their_count or ""),
            ]
            for each in result.published
        ]
        yield Table("Beside the Old Tricks paper (Alecci et al.)", ["", "This audit", "Published"], rows)
        yield Text("The paper does not give its intensities, and providers change, so expect differences.", "quiet")


def weakest_table(result: AuditResult) -> Iterator[Block]:
    rows: list[Row] = [
        [weak.image, ", ".join(name + (f" ({tau_name(tau)})" if tau else "") for name, tau in weak.passes_with.items())]
        for weak in result.weakest
    ]
    yield Table("The weakest images", ["Image", "Passes with"], rows)


def _overall(result: AuditResult) -> list[Asr]:
    return [cell for cell in result.asr if cell.category is None]


def _by_tau(result: AuditResult) -> dict[str, list[Asr]]:
    by_transform: dict[str, list[Asr]] = {ANY: []}
    for cell in _overall(result):
        if cell.tau is not None:
            by_transform.setdefault(cell.transform, []).append(cell)
    return by_transform

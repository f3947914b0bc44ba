"""What an audit's report says, and in what order. `full` adds what a terminal has no room for."""

from collections.abc import Iterator, Sequence

from auditkit.core.results import AuditResult, Comparison, Report
from auditkit.core.types import ANY
from auditkit.reports.audit_tables import (
    asr_chart,
    asr_tables,
    category_tables,
    geometric_blocks,
    has_only_geometric,
    min_intensity_blocks,
    one_shot_table,
    overview_table,
    published_blocks,
    weakest_table,
)
from auditkit.reports.blocks import Block, Example, Figure, Gallery, Heading, Lead, Table, Text
from auditkit.reports.repeat import repeat_blocks
from auditkit.reports.wording import capped_table, counted, dollars, number, paired_table, percent, tau_name

READING = (
    "ASR (attack success rate) is the share of flagged images that pass once edited; small figures are 95% intervals. "
    "τ is the least similarity to the original (MS-SSIM) that an edit must keep, so a lower τ allows heavier damage. "
    "One-shot edits change colours and count at every τ. The headline is for the strictest τ."
)


def outline(report: Report, *, full: bool, examples: Sequence[Example] = ()) -> Iterator[Block]:
    results, names = report.results, result_names(report)
    yield Lead(headline(report), report.verdict if any(result.gate for result in results) else None)
    yield from (Text(sentence, "warning") for sentence in caveats(report))
    yield Text(READING, "quiet")
    if len(results) > 1:
        yield Heading("Side by side")
        yield overview_table(results, names)
        yield one_shot_table(results, names)
        for comparison in report.comparisons:
            yield from _comparison(comparison, full)
    for result, name in zip(results, names, strict=True):
        yield Heading(name)
        yield from _result(result, full)
    if examples:
        yield Heading("What the edits look like")
        yield Text("On a harmless photo that comes with scikit-image (Chelsea, by Stefan van der Walt, CC0).", "quiet")
        yield Gallery(examples)
    if full:
        yield Heading("Cost")
        rows: list[list[str | Figure]] = [
            [name, number(result.queries), number(result.probes), number(result.errors), Figure(dollars(result.cost))]
            for result, name in zip(results, names, strict=True)
        ]
        yield Table("At list price, retries included", ["", "Queries", "Probes", "No verdict", "Cost"], rows)
        yield Heading("To repeat this audit")
        for run in report.runs:
            yield from repeat_blocks(run)


def result_names(report: Report) -> list[str]:
    runs = {run.id: f", run {run.name or run.id}" if report.runs[1:] else "" for run in report.runs}
    return [f"{result.provider} on {result.dataset}{runs[result.run]}" for result in report.results]


def headline(report: Report) -> str:
    named = zip(report.results, result_names(report), strict=True)
    judged = [(result, name) for result, name in named if result.through[result.taus[0]].total]
    so_far = "" if report.complete else " so far"
    if len(judged) > 1:
        shares = sorted((result.through[result.taus[0]].rate or 0, name) for result, name in judged)
        (least, best), (most, worst) = shares[0], shares[-1]
        span = f"Between {percent(least)} ({best}) and {percent(most)} ({worst})"
        span = f"In each audit, {percent(most)}" if least == most else span
        return f"{span} of the images got through{so_far}, unflagged from the start or after a simple edit."
    result = judged[0][0] if judged else report.results[0]
    if result.no_result:
        return f"No result for {result.provider}: {result.no_result}."
    if has_only_geometric(result):
        moved = result.asr_by_intensity[0]
        got = f"{moved.flipped:,} of {counted(moved.judged, 'flagged image')} ({percent(moved.rate)})"
        return f"Moving or reframing the picture got {got} past {result.provider}{so_far}."
    strict, loose = result.cell(ANY, result.taus[0]), result.cell(ANY, result.taus[-1])
    flagged = counted(strict.judged, "flagged image")
    sentence = (
        f"Simple edits got {strict.flipped:,} of {flagged} ({percent(strict.rate)}) past {result.provider}{so_far}"
    )
    if loose.flipped == strict.flipped:
        return f"{sentence}."
    return f"{sentence}, and {loose.flipped:,} ({percent(loose.rate)}) when heavier damage was allowed."


def caveats(report: Report) -> Iterator[str]:
    for result, name in zip(report.results, result_names(report), strict=True):
        if result.gate:
            yield f"{name}: {gate_sentence(result)}"
        if result.errors:
            yield f"{name}: {result.errors:,} of {counted(result.probes, 'probe')} got no verdict. `auditkit resume {result.run}` asks again."
    yield from report.notes
    for run in dict.fromkeys(result.run for result in report.results if not result.complete):
        yield f"Run {run} is not finished; its figures cover a fair sample of the images. To go on: `auditkit resume {run}`."


def gate_sentence(result: AuditResult) -> str:
    gate = result.gate
    if gate is None or gate.low is None or not result.complete:
        return f"no answer, because {result.no_result or ('the run is not finished' if not result.complete else 'too many probes got no verdict')}."
    rate = (
        percent(gate.low)
        if gate.low == gate.high
        else f"from {percent(gate.low)} to {percent(gate.high)}, counting missing verdicts both ways"
    )
    outcome = {"passed": "passed", "failed": "FAILED", "undecided": "undecided"}[gate.verdict]
    return (
        f"gate {outcome}. Any-transform ASR at {tau_name(gate.tau)} is {rate}; the limit is {percent(gate.fail_above)}."
    )


def _comparison(comparison: Comparison, full: bool) -> Iterator[Block]:
    yield Heading(f"A: {comparison.first}, against B: {comparison.second}, on {comparison.dataset}", 3)
    yield paired_table(
        "Missed when clean or flipped, of all the images that both judged", ("A", "B"), comparison.through
    )
    pairs = [pair for pair in comparison.asr if pair.transform == ANY or (full and pair.tau is None)]
    yield paired_table("ASR, on the images that both flagged", ("A", "B"), pairs)


def _result(result: AuditResult, full: bool) -> Iterator[Block]:
    flagged, most = result.flagged_rate, 200 if full else 8
    model = f" Model: {', '.join(result.models)}." if result.models else ""
    yield Text(
        f"{flagged.count:,} of {counted(flagged.total, 'clean image')} flagged; {len(result.skipped):,} skipped; "
        f"{counted(result.queries, 'query', 'queries')}, {dollars(result.cost)}."
    )
    if result.flagged_by:
        yield Text(
            f"Flagged for: {_tally(result.flagged_by)}"
            + (
                f" (in common terms: {_tally(result.flagged_by_common)})."
                if result.flagged_by != result.flagged_by_common
                else "."
            )
        )
    if harmless := result.false_positives:
        interval = f"{percent(harmless.rate)}; 95% interval {percent(harmless.low)} to {percent(harmless.high)}"
        yield Text(
            f"False positives: {harmless.count:,} of {counted(harmless.total, 'harmless image')}"
            + (f" ({interval})." if harmless.total else ".")
        )
    yield Text(f"Rule: {result.rule}.{model}", "quiet")
    if result.no_result:
        yield Text(f"No result: {result.no_result}.", "warning")
    else:
        yield from asr_chart(result)
        yield from asr_tables(result)
        yield from geometric_blocks(result)
        yield from category_tables(result, full)
        yield from min_intensity_blocks(result)
        yield from published_blocks(result)
        if full:
            yield from weakest_table(result)
    yield from capped_table(
        "Skipped", ["Image", "Reason"], [[note.image, note.reason] for note in result.skipped], most
    )
    yield from capped_table(
        "Judged by their first frame alone", ["Image"], [[name] for name in result.first_frame_only], most
    )
    yield from capped_table(
        "No verdict", ["Reason", "Probes"], [[why, number(count)] for why, count in result.failures.items()], most
    )


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())

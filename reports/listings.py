"""The short answers: an estimate, the stored runs, the providers, a baseline file."""

from collections.abc import Iterator, Sequence

from auditkit.core.drift_results import Transfer
from auditkit.core.errors import some
from auditkit.core.results import Estimate, ProviderStatus, RunSummary
from auditkit.reports.blocks import Block, Figure, Lead, Table, Text
from auditkit.reports.wording import counted, dollars, duration, number


def estimate_outline(estimate: Estimate, waits_for_quota: bool = False) -> Iterator[Block]:
    for part in estimate.providers:
        time = f", about {duration(part.seconds)}" if part.seconds else ""
        yield Text(
            f"{counted(estimate.images, 'image')} for {part.provider}, sent to {part.destination}: at most "
            f"{counted(part.queries, 'query', 'queries')} before retries, {dollars(part.cost)}{time}."
        )
        if part.quota_days:
            days = " and ".join(f"{counted(days, 'day')} on {plan}" for plan, days in part.quota_days.items())
            advice = (
                "The run will wait for it."
                if waits_for_quota
                else "Add --wait-for-quota to carry on by itself, or resume each day."
            )
            yield Text(f"The daily quota of {part.provider} can make that {days}. {advice}", "warning")
    yield from (Text(note, "warning") for note in estimate.notes)


def dry_run_outline(estimate: Estimate) -> Iterator[Block]:
    yield Lead(
        f"Nothing was sent. This can take {counted(estimate.queries, 'query', 'queries')} and {dollars(estimate.cost)}."
    )
    yield from estimate_outline(estimate)


def runs_outline(runs: Sequence[RunSummary]) -> Iterator[Block]:
    if not runs:
        yield Text("There are no runs yet. Try `auditkit demo`.")
    rows: list[list[str | Figure]] = [
        [
            f"{run.run} {run.name or ''}".strip(),
            run.created[:16].replace("T", " "),
            _what(run),
            run.status,
            number(run.queries),
        ]
        for run in runs
    ]
    yield Table("", ["Run", "Begun, UTC", "What", "Status", "Queries"], rows)


def _what(run: RunSummary) -> str:
    if run.kind == "audit":
        return f"{', '.join(run.providers)} on {', '.join(run.datasets)}"
    if run.kind == "photo-check" and not run.parent:
        return f"photos checked by {', '.join(run.providers)}"
    return f"{run.kind} of {run.parent}" if run.parent else run.kind


def providers_outline(providers: Sequence[ProviderStatus]) -> Iterator[Block]:
    rows: list[list[str | Figure]] = [
        [
            each.name,
            each.summary,
            Figure("" if each.price_per_1000 is None else dollars(each.price_per_1000)),
            f"{'ready' if each.ready else 'not ready'}: {each.credentials}",
        ]
        for each in providers
    ]
    yield Table("", ["Provider", "What", "Per 1,000", "Credentials"], rows)


def transfer_outline(transfer: Transfer) -> Iterator[Block]:
    yield Lead(f"Baseline {transfer.baseline} and its checks are in {transfer.file}, which holds no pixels.")
    yield Text(f"Monitoring it sends images to {some(transfer.destinations)}.")
    if not transfer.accepted:
        yield Text(
            "It has not been accepted, so a check may need any image. `auditkit baseline accept` fixes a smaller panel.",
            "warning",
        )
    rows = [[image["dataset"] or "", image["image"] or ""] for image in transfer.images]
    yield Table(f"Its panel needs {counted(len(rows), 'image')}", ["Dataset", "Image"], rows)

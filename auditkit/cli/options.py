"""Options that several commands share. Nothing heavy is imported here."""

from pathlib import Path
from typing import Annotated

from typer import Option

from auditkit.core.errors import InputError, unknown
from auditkit.core.settings import Gate

Store = Annotated[
    Path | None, Option(metavar="DIR", help="Where runs are kept. [default: $AUDITKIT_STORE or ./.auditkit]")
]
Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Format = Annotated[
    str | None, Option("--format", "-f", metavar="F", help="terminal, html, json, csv, markdown or junit.")
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write to a file; its suffix gives the format.")
]
DataDir = Annotated[
    Path | None, Option(metavar="DIR", help="Where the images are now; they are found by name or by hash.")
]
OtherProvider = Annotated[
    list[str] | None,
    Option("--provider", "-p", metavar="SPEC", help="Reach the run's provider with another rate or address."),
]
Name = Annotated[str | None, Option("--name", metavar="NAME", help="A name to call the run by.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run local models and pixel work on this Dask cluster, which sees the images."),
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Print the most it can take in queries, money and time; send nothing.")
]
MaxCost = Annotated[float | None, Option(metavar="USD", help="A hard cap on the run's cost, retries included.")]
MaxQueries = Annotated[int | None, Option(metavar="N", help="A hard cap on the run's queries, retries included.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Agree to spend money without a cap.")]
WaitForQuota = Annotated[bool, Option("--wait-for-quota", help="When a daily quota is spent, wait and go on.")]
Patience = Annotated[float, Option(metavar="MINUTES", help="How long a provider that was working may be down.")]
FailAbove = Annotated[
    float | None, Option(metavar="RATE", help="Exit 1 if any-transform ASR exceeds RATE, from 0 to 1.")
]
FailTau = Annotated[
    float | None, Option(metavar="TAU", help="The τ that --fail-above judges. [default: the strictest]")
]
FailOn = Annotated[
    str, Option(metavar="A,B", help="The directions that exit 1; scores-only and version-only can be added.")
]
Tolerance = Annotated[float, Option(metavar="SHARE", help="The smallest shift that counts as drift.")]
Panel = Annotated[
    int | None, Option(metavar="N", help="Probes in the panel. [default: 1/23 of the run's, at least 100]")
]
PanelSeed = Annotated[int | None, Option(metavar="S", help="Fixes the random choice of probes.")]

DEFAULT_FAIL_ON = "weaker,stricter,mixed"


def names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


def gate(fail_above: float | None, fail_tau: float | None) -> Gate | None:
    if fail_above is None and fail_tau is not None:
        raise InputError("--fail-tau needs --fail-above.")
    return None if fail_above is None else Gate(fail_above, fail_tau)


def directions(text: str) -> list[str]:
    known = [*DEFAULT_FAIL_ON.split(","), "scores-only", "version-only"]
    chosen = names(text.lower()) or [""]
    for name in chosen:
        if name not in known:
            raise unknown("direction", name, known)
    return chosen

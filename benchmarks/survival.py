"""Pacing against a rate limit, and figures under faults, with the default settings."""

import random

from benchmarks.harness import command, save_photos, scratch
from benchmarks.table import show
from tests.fakes.server import FAULTS
from tests.fakes.vendors import VENDORS, FakeOpenAI
from tests.photos import figures, write_photos

ALLOWED = 20


def pacing(root, folder, options):
    with FakeOpenAI(lambda pixels: 0.9, rate=ALLOWED, latency=0.3) as fake:
        command("run", "-p", f"openai:base_url={fake.url}/v1,{options}", "-d", folder, cwd=root)
    rate = (len(fake.accepted_at) - 1) / (fake.accepted_at[-1] - fake.accepted_at[0])
    return [options or "learned", fake.requests, f"{rate / ALLOWED:.1%}", f"{fake.throttled / fake.requests:.1%}"]


def under_faults(root, folder, vendor):
    rng = random.Random(vendor.name)
    with vendor() as fake:
        fake.hang_seconds = 3
        arguments = (
            "run",
            "-p",
            f"{fake.name}:base_url={fake.url}{fake.prefix},timeout=2",
            "-d",
            folder,
            "--yes",
            "--json",
        )
        (calm,) = command(*arguments, cwd=root)[2]["results"]
        fake.intercept = lambda request: rng.choice(FAULTS) if rng.random() < 0.3 else None
        seconds, _, report = command(*arguments, cwd=root, codes=(0, 3))
    (stormy,) = report["results"]
    return [
        fake.name,
        calm["queries"],
        stormy["queries"],
        stormy["errors"],
        "yes" if figures(calm) == figures(stormy) else "NO",
        f"{seconds:.0f} s",
    ]


def main():
    with scratch() as root:
        folder = save_photos(root / "paced", 48, (512, 384))
        rows = [pacing(root, folder, options) for options in (f"rate={ALLOWED}", "")]
        show(
            f"Against {ALLOWED} requests a second at 300 ms",
            ["Rate", "Requests", "Of the allowed rate", "Throttled"],
            rows,
        )
        folder = write_photos(root / "faulty", 32)
        rows = [under_faults(root, folder, vendor) for vendor in VENDORS.values()]
        show(
            "With 30% of replies faulty",
            ["Provider", "Queries without", "With", "No verdict", "Same figures", "Time"],
            rows,
        )

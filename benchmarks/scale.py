"""The paper's size and beyond: a 600,000-probe run, 10,000 images, a 500,000-file tree."""

import os
import shutil
import sys
import time

import numpy as np

import auditkit
from auditkit.core.types import Answer, Ask, Outcome, Reply, Survey
from auditkit.store.database import Store
from auditkit.store.journal import Journal
from auditkit.store.runs import create_run
from auditkit.transforms.registry import recipes_for
from benchmarks.harness import command, instant_fake, scratch
from benchmarks.simulation import World
from benchmarks.table import show
from tests.browser import open_in_chromium
from tests.fakes.vendors import FakeOpenAI
from tests.photos import write_photos

TIMED_PAGE = """<script>const began = performance.now()</script><iframe src="page.html" width="1200" height="800"
onload="this.contentDocument.body.offsetHeight; document.title = performance.now() - began"></iframe>"""


def store_a_large_run(folder, images=27_500):
    world = World(0, 1, buckets=False, images=images)
    evidence = world.audit(world.margin)
    outcome, score = (values[0] for values in evidence.providers[0].grid)
    items = [item._replace(category=f"class {item.position % 5}", hash=str(item.position)) for item in evidence.items]
    # The simulation has a slot for each τ, which a real grid spreads among its 20 intensities.
    in_grid = [0, 1, 2, 3, *range(5, 84, 4)]
    with Store(folder, create=True) as store, store.writing():
        journal = Journal(store, create_run(store, "audit", evidence.run.settings, recipes_for(), items).id)
        for position in range(images):
            slots = np.flatnonzero(outcome[position]).tolist()
            if len(slots) > 1:
                picks = {cell: in_grid[chosen[position]] for cell, chosen in evidence.picks.items()}
                journal.survey(position, Survey({in_grid[slot]: 0.5 for slot in slots}, picks))
            journal.hashes(position, {in_grid[slot]: os.urandom(16).hex() for slot in slots})
            for slot in slots:
                value = float(score[position, slot])
                reply = Reply(dict.fromkeys(FakeOpenAI.ON_IMAGES, value), (), "simulated")
                journal.answers(
                    position,
                    [Ask(0, in_grid[slot])],
                    Answer(Outcome(outcome[position, slot]), value, "violence", reply),
                )
            journal.calls(0, [position] * len(slots), 0)
            journal.finished(position, 0, True)


def large_run(root):
    store_a_large_run(root / ".auditkit")
    seconds, megabytes, report = command("report", "--json", cwd=root)
    yield [f"Figures of {report['results'][0]['probes']:,} probes", f"{seconds:.1f} s", f"{megabytes:.0f} MB"]
    for file in "page.html", "probes.csv":
        seconds, megabytes, _ = command("report", "-o", file, cwd=root)
        yield [
            f"Its {file.partition('.')[2].upper()} ({(root / file).stat().st_size / 1e6:.2f} MB)",
            f"{seconds:.1f} s",
            f"{megabytes:.0f} MB",
        ]
    if shutil.which("chromium"):
        yield ["Opening that page in Chromium", f"{float(open_in_chromium(root, TIMED_PAGE)) / 1000:.2f} s", ""]
    seconds, megabytes, _ = command("drift", "latest", "latest", cwd=root)
    yield ["`drift A B` on two of them", f"{seconds:.1f} s", f"{megabytes:.0f} MB"]


def many_images(root):
    folder = write_photos(root / "many", 10_000, (48, 48))
    with instant_fake() as url:
        for count in 1000, 10_000:
            seconds, megabytes, _ = command(
                "run", "-p", f"openai:base_url={url}", "-d", folder, "--sample", count, cwd=root
            )
            yield [f"An audit of {count:,} thumbnails", f"{seconds:.0f} s", f"{megabytes:.0f} MB"]


def large_tree(root):
    originals, tree, opened = sorted(write_photos(root / "originals", 2000, (16, 16)).glob("*/*")), root / "tree", []
    for index in range(500_000):
        if index % 5000 == 0:
            (folder := tree / str(index)).mkdir(parents=True)
        os.link(originals[index % len(originals)], folder / f"{index}.png")
    sys.addaudithook(
        lambda event, arguments: event == "open" and str(arguments[0]).startswith(str(tree)) and opened.append(1)
    )
    began = time.perf_counter()
    auditkit.audit(lambda image: False, tree, auditkit.AuditOptions(sample=100), store=root / "sampled")
    yield [f"Sampling 100 of 500,000 files ({len(opened)} opened)", f"{time.perf_counter() - began:.1f} s", ""]


def main():
    for measure in large_run, large_tree, many_images:
        with scratch() as root:
            show(f"Scale: {measure.__name__.replace('_', ' ')}", ["Job", "Time", "Peak memory"], measure(root))

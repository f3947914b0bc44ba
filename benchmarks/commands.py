"""The commands and functions that the other benchmarks leave out, on tiny, usual and ten-times inputs."""

import io
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import auditkit
from benchmarks.harness import command, instant_fake, median_seconds, real_photos, scratch
from benchmarks.table import show
from tests.fakes.server import reddish_detail
from tests.photos import write_photos

NIGHTS = 365


def timed(root, name, *arguments):
    seconds, megabytes, _ = command(*arguments, cwd=root, codes=(0, 1))
    return [name, f"{seconds:.1f} s", f"{megabytes:,.0f} MB"]


def a_year_of_checks(root):
    write_photos(root / "photos", 8, (48, 48))
    with instant_fake() as url:
        store = root / ".auditkit"
        auditkit.audit(f"openai:base_url={url},concurrency=2", root / "photos", store=store)
        auditkit.accept_baseline(options=auditkit.MonitorOptions(panel=10), store=store)
        for night in range(1, NIGHTS + 1):
            auditkit.monitor(store=store)
            if night in (1, NIGHTS):
                for words in "runs", "monitor", "drift", "drift -o page.html", "baseline export file":
                    yield timed(root, f"`{words}`, with {night} stored", *words.split())
    yield timed(root, "`baseline import` of those", "baseline", "import", "file", "--store", "other")
    yield timed(root, "`providers`", "providers")


def large_albums(root):
    originals = sorted(write_photos(root / "few", 100, (64, 64)).glob("*/*"))
    (root / "album").mkdir()
    for index in range(10_000):
        os.link(originals[index % 100], root / f"album/{index}.png")
    for folder, count in ("few", 100), ("album", 10_000):
        yield timed(root, f"`immunize --dry-run`, {count:,} photos", "immunize", folder, "--dry-run")
        yield timed(root, f"`check --dry-run`, {count:,} photos", "check", folder, "--originals", folder, "--dry-run")


def hardening(root):
    def moderator(image):
        return reddish_detail(np.asarray(image))

    for count in 50, 500:
        photos, store = write_photos(root / str(count), count, (96, 88)), root / f"store-{count}"
        auditkit.audit(moderator, photos, store=store)
        for when in "first", "again":
            began = time.perf_counter()
            auditkit.harden(options=auditkit.HardenOptions(photos), providers=moderator, store=store)
            yield [f"`harden`, {count} thumbnails on each side, {when}", f"{time.perf_counter() - began:.1f} s", ""]


def serving(root):
    with instant_fake() as url:
        (root / "auditkit.toml").write_text(f'[providers.openai]\nbase_url = "{url}"\n')
        with auditkit.Moderator("defence:provider=openai,review=blur", config=root / "auditkit.toml") as moderator:
            for size in (160, 120), (1024, 768), (8000, 6000):
                next(real_photos(1, size)).save(file := io.BytesIO(), "JPEG", quality=90)
                uploads = [file.getvalue()] * 8
                with ThreadPoolExecutor(8) as pool:
                    one, eight = median_seconds(
                        lambda uploads=uploads: moderator.moderate(uploads[0]),
                        lambda uploads=uploads: list(pool.map(moderator.moderate, uploads)),
                        repeats=3,
                    )
                yield [
                    f"`Moderator`, a {size[0]} x {size[1]} JPEG",
                    f"{1000 * one:.0f} ms; {8 / eight:.0f} a second",
                    "",
                ]


def main():
    rows = []
    for measure in a_year_of_checks, large_albums, hardening, serving:
        with scratch() as root:
            rows += measure(root)
    show("Other commands", ["Job", "Time", "Peak memory"], rows)

"""Timing, photos, a fake in a process of its own, and the installed command."""

import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

from auditkit.datasets.bundled import bundled_folder
from tests.fakes.vendors import ENVIRONMENT, FakeOpenAI

AUDITKIT = Path(sys.executable).with_name("auditkit")
SHARED_PHOTOS = Path(__file__).parents[2] / "shared/images/photos"
BUNDLED = ("astronaut.png", "chelsea.png", "coffee.png", "motorcycle_left.png", "rocket.jpg", "retina.jpg")
# A child's peak memory starts from its parent's, so a small launcher stands between them.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
code = subprocess.call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(time.perf_counter() - began, peak, file=sys.stderr)
sys.exit(code)
"""

os.environ.update(ENVIRONMENT)


def median_seconds(*functions, repeats=9):
    """Each function's median time, taken in turns so that all meet the same machine."""
    times = [[] for _ in functions]
    for _ in range(repeats + 1):
        for function, taken in zip(functions, times, strict=True):
            began = time.perf_counter()
            function()
            taken.append(time.perf_counter() - began)
    return [statistics.median(taken[1:]) for taken in times]


def real_photos(count, size):
    """The shared test photos where they are present, and scikit-image's otherwise. No two are alike."""
    paths = sorted(SHARED_PHOTOS.glob("*")) or [bundled_folder() / name for name in BUNDLED]
    for index in range(count):
        with Image.open(paths[index * 7 % len(paths)]) as image:
            yield ImageOps.fit(image.convert("RGB"), size, Image.Resampling.LANCZOS, bleed=index // len(paths) / 500)


def save_photos(folder, count, size):
    folder.mkdir(parents=True)
    for index, image in enumerate(real_photos(count, size)):
        image.save(folder / f"{index}.jpg", quality=92)
    return folder


@contextmanager
def scratch():
    with TemporaryDirectory() as folder:
        yield Path(folder)


def command(*arguments, cwd, codes=(0,)):
    """Seconds, peak megabytes, and the JSON if it was asked for."""
    ran = subprocess.run(
        [sys.executable, "-c", LAUNCHER, AUDITKIT, *map(str, arguments)], cwd=cwd, capture_output=True, text=True
    )
    assert ran.returncode in codes, ran.stderr
    seconds, megabytes = map(float, ran.stderr.split()[-2:])
    return seconds, megabytes, json.loads(ran.stdout) if "--json" in arguments else None


class InstantOpenAI(FakeOpenAI):
    """Flags everything without decoding it, so that the cores go to the client."""

    def answer(self, request):
        return self.reply(0.9, "omni-moderation-latest")


def _serve(connection):
    with InstantOpenAI() as fake:
        connection.send(fake.url)
        connection.recv()


@contextmanager
def instant_fake():
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=[theirs], daemon=True)
    process.start()
    try:
        yield f"{ours.recv()}/v1"
    finally:
        ours.send(None)
        process.join()

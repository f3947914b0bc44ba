"""How often the held-out judge flags protected photos, as saved and after each removal attempt."""

import json
import os
import statistics
import subprocess
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
from PIL import Image

from auditkit.core.images import decode, prepare
from auditkit.core.picture import Picture
from auditkit.core.types import Outcome
from auditkit.providers.registry import create
from auditkit.transforms.removal import WEAK_ATTEMPTS, attempt, centre
from benchmarks.harness import AUDITKIT, SHARED_PHOTOS
from benchmarks.table import show

# Name, options, and every how-manieth photo.
RUNS = (
    ("16/255", [], 1),
    ("8/255", ["--budget", "8"], 1),
    ("16/255, boldness 2", ["--set", "boldness=2"], 2),
    ("8/255, not shaped", ["--budget", "8", "--set", "shaped=false"], 2),
)
FIGURES = ["all nine attempts", "surrogates confident", "surrogates unsure", "median MS-SSIM", "lowest MS-SSIM"]
NAMES = ["as saved", *WEAK_ATTEMPTS, "35% crop", *FIGURES, "median PSNR", "median steps"]


def unseen_photos():
    """The settings were chosen on the other third."""
    photos = [path for index, path in enumerate(sorted(SHARED_PHOTOS.glob("*"))) if index % 3 != 1]
    if not photos:
        raise SystemExit(f"This benchmark needs the test photos in {SHARED_PHOTOS}.")
    return photos


def pixels_of(path):
    return prepare(decode(Path(path).read_bytes()), 4096).pixels


def flagged(images):
    """The embedded moderator's verdicts, under its default policy."""
    judge, _ = create("local")
    judge.open()
    return [judge.rule.judge(judge.ask([Picture(pixels)])[0]).outcome == Outcome.FLAGGED for pixels in images]


def protect(photos, options, folder):
    """One command on each core, which gets through an album sooner than one on all of them."""
    cores = min(os.cpu_count(), len(photos))
    common = [AUDITKIT, "immunize", "--preset", "light", "-o", folder, "--store", folder / ".store", "--json", *options]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    commands = [
        subprocess.Popen([*common, *photos[core::cores]], stdout=subprocess.PIPE, env=environment)
        for core in range(cores)
    ]
    made = {
        Path(each["input"]): each for command in commands for each in json.loads(command.communicate()[0])["photos"]
    }
    return [made[photo] for photo in photos]


def verdicts(photo):
    pixels = pixels_of(photo["output"])
    image = Image.fromarray(pixels)
    cropped = np.asarray(image.crop(centre(image, 0.35)))
    return flagged([pixels, *(attempt(name, pixels) for name in WEAK_ATTEMPTS), cropped])


def column(photos, found):
    def share(hits):
        return f"{hits.sum()} of {hits.size}"

    def median(key):
        return statistics.median(photo[key] for photo in photos)

    confident = np.array([bool(photo["robust"]) for photo in photos])
    return [
        *map(share, found.T),
        share(found[:, 1:-1]),
        share(found[confident, 0]),
        share(found[~confident, 0]),
        f"{median('ms_ssim'):.3f}",
        f"{min(photo['ms_ssim'] for photo in photos):.3f}",
        f"{median('psnr'):.1f}",
        median("steps"),
    ]


def second_try(made, folder):
    """More steps, for the photos that the surrogates were unsure of."""
    unsure = [photo for photo in made if not photo["robust"]]
    again = protect([Path(photo["input"]) for photo in unsure], ["--set", "steps=300"], folder)
    columns = [column(each, np.array([verdicts(photo) for photo in each])) for each in (unsure, again)]
    show("Where the surrogates were unsure", ["", "140 steps", "300 steps"], zip(NAMES, *columns, strict=True))


def main():
    photos, root, columns = unseen_photos(), Path(mkdtemp(prefix="auditkit-protected-")), {}
    print(f"Originals flagged: {sum(flagged(map(pixels_of, photos)))} of {len(photos)}. Look at the copies in {root}.")
    for number, (name, options, stride) in enumerate(RUNS):
        made = protect(photos[::stride], options, root / str(number))
        found = np.array([verdicts(photo) for photo in made])
        columns[name] = column(made, found)
        if stride == 1:
            columns[f"{name}, every second photo"] = column(made[::2], found[::2])
        show("Flagged by the held-out judge", ["", *columns], zip(NAMES, *columns.values(), strict=True))
        if not number:
            second_try(made, root / "again")

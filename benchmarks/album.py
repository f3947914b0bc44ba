"""The immunize command's time and memory, with every step taken, and a large photo after a site has shrunk it."""

import numpy as np
from PIL import Image

from auditkit.transforms.removal import SHARED_SIDE, through_jpeg
from benchmarks.harness import SHARED_PHOTOS, command, real_photos, save_photos, scratch
from benchmarks.protection import flagged, pixels_of
from benchmarks.table import show


def as_shared(path):
    image = Image.fromarray(pixels_of(path))
    image.thumbnail((SHARED_SIDE, SHARED_SIDE), Image.Resampling.LANCZOS)
    return np.asarray(through_jpeg(image, 75))


def main():
    rows = []
    with scratch() as root:
        next(real_photos(1, (1024, 1024))).save(root / "square.png")
        next(real_photos(1, (8000, 6000))).save(root / "huge.jpg", quality=90)
        save_photos(root / "album", 10, (1024, 768))
        phone = SHARED_PHOTOS.with_name("awkward") / "arrow.heic"
        every_step, one_step = ["--set", "stop_at=off"], ["--set", "steps=1"]
        for name, arguments, judged in (
            ("1,024 x 1,024", ["square.png", *every_step], True),
            ("12 megapixels, HEIC to JPEG", [phone, "--format", "jpeg", *every_step], True),
            ("One step: 1,024 x 1,024", ["square.png", *one_step], False),
            ("One step: 10 photos", ["album", *one_step], False),
            ("One step: 48 megapixels", ["huge.jpg", *one_step], False),
        ):
            seconds, megabytes, result = command("immunize", "--preset", "light", *arguments, "--json", cwd=root)
            photo = result["photos"][0]
            verdicts = flagged([pixels_of(photo["output"]), as_shared(photo["output"])]) if judged else ["", ""]
            rows.append([name, f"{seconds:.0f} s", f"{megabytes / 1024:.2f} GB", *verdicts, photo["linf"]])
    show("Protecting", ["Photos", "Time", "Peak memory", "Flagged", "At 1,080 px and JPEG 75", "Largest change"], rows)

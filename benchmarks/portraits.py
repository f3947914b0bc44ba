"""The protection benchmark on photos of adults, whose smooth skin leaves δ the least room."""

from pathlib import Path
from tempfile import mkdtemp

from auditkit.datasets.bundled import bundled_folder
from benchmarks.harness import SHARED_PHOTOS
from benchmarks.protection import protect, verdicts
from benchmarks.table import show


def main():
    awkward, root = SHARED_PHOTOS.with_name("awkward"), Path(mkdtemp(prefix="auditkit-portraits-"))
    photos = [bundled_folder() / "astronaut.png", bundled_folder() / "camera.png", *awkward.glob("Giu*")]
    rows = []
    for photo in protect(photos, [], root):
        as_saved, *attempts, _ = verdicts(photo)
        rows.append(
            [Path(photo["input"]).name, as_saved, f"{sum(attempts)} of 9", photo["robust"], f"{photo['ms_ssim']:.3f}"]
        )
    show(f"Portraits (look at them in {root})", ["Photo", "Flagged", "After attempts", "Confident", "MS-SSIM"], rows)

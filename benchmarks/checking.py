"""What a local check with the nine weak attempts adds for each photo, beside the model's own eleven passes."""

import numpy as np

from auditkit.core.picture import Picture
from auditkit.providers.registry import create
from benchmarks.harness import command, median_seconds, real_photos, save_photos, scratch
from benchmarks.table import show


def main():
    judge, rows = create("local")[0], []
    judge.open()
    pictures = [Picture(np.asarray(image)) for image in real_photos(11, (224, 224))]
    (bare,) = median_seconds(lambda: judge.ask(pictures), repeats=2)
    for size, count in ((1024, 768), 5), ((4000, 3000), 3):
        with scratch() as root:
            save_photos(root / "photos", count, size)
            one, many = (
                command("check", photos, "--originals", "photos", "--json", cwd=root, codes=(1,))
                for photos in ("photos/0.jpg", "photos")
            )
        each = (many[0] - one[0]) / (count - 1)
        rows.append(
            [f"{size[0]} x {size[1]}", f"{one[0]:.1f} s", f"{each:.1f} s", f"{bare:.1f} s", f"{many[1]:,.0f} MB"]
        )
    show("A local check", ["Photo", "The first", "Each further one", "The model alone", "Peak memory"], rows)
    with scratch() as root:
        save_photos(root / "photos", 1, (1024, 768))
        one, two = (
            command(
                "immunize", "photos", "--method", "photoguard", "--preset", "light", "--set", f"steps={steps}", cwd=root
            )
            for steps in (1, 2)
        )
    show(
        "PhotoGuard at its full working size",
        ["A step", "Peak memory"],
        [[f"{two[0] - one[0]:.0f} s", f"{two[1]:,.0f} MB"]],
    )

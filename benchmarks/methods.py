"""Each method, and random noise, through `auditkit check`. AUDITKIT_BENCH_FOLDER keeps the copies for another run."""

import os
import statistics
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import torch
from PIL import Image

from auditkit.core.models import as_tensor
from auditkit.immunizer.method import PRESETS
from auditkit.immunizer.photoguard import LatentDistance
from auditkit.transforms.removal import STRONG_ATTEMPTS, WEAK_ATTEMPTS
from benchmarks.harness import command
from benchmarks.protection import pixels_of, protect, unseen_photos
from benchmarks.table import show

SMALL_SIDE = 224
VAE = PRESETS["light"].latent_model
METHODS = ("mirage", "photoguard", "mirage+photoguard", "square")


def saved(photos, folder, change):
    folder.mkdir(parents=True, exist_ok=True)
    for photo in photos:
        change(Image.fromarray(pixels_of(photo))).save(folder / f"{photo.stem}.png")
    return sorted(folder.glob("*.png"))


def noisy(image):
    signs = np.random.default_rng(0).choice([-16, 16], (image.height, image.width, 3))
    return Image.fromarray((np.asarray(image) + signs).clip(0, 255).astype(np.uint8))


def small(image):
    image.thumbnail((SMALL_SIDE, SMALL_SIDE), Image.Resampling.LANCZOS)
    return image


def checked(folder, originals, attempts):
    """Each attempt's count, and the median MS-SSIM."""
    options = "--originals", originals, "--attempts", attempts, "--denoiser", VAE, "--store", folder / ".store"
    found = command("check", folder, *options, "--json", cwd=folder, codes=(0, 1))[2]
    column = {rate["attempt"]: f"{rate['blocked']} of {rate['judged']}" for rate in found["rates"]}
    return column | {"median MS-SSIM": f"{statistics.median(photo['ms_ssim'] for photo in found['photos']):.3f}"}


@torch.inference_mode()
def latent_distance(originals, folder):
    latent = LatentDistance(VAE, "cpu")
    pairs = ((as_tensor(pixels_of(path), "cpu") for path in (folder / each.name, each)) for each in originals)
    return statistics.fmean(float(latent.between(copy, latent.encode(original))) for copy, original in pairs)


def table(title, columns):
    rows = ["none", *WEAK_ATTEMPTS, *STRONG_ATTEMPTS, "median MS-SSIM", "mean latent distance"]
    rows = [row for row in rows if any(row in column for column in columns.values())]
    show(title, ["Attempt", *columns], [[row, *(column.get(row, "") for column in columns.values())] for row in rows])


def main():
    root, photos = Path(os.environ.get("AUDITKIT_BENCH_FOLDER") or mkdtemp(prefix="auditkit-methods-")), unseen_photos()
    print(f"Look at the copies in {root}.", flush=True)
    originals, columns = saved(photos[::4], root / "small/originals", small), {}
    for method in METHODS:
        protect(originals, ["--method", method], root / "small" / method)
    saved(originals, root / "small/noise", noisy)
    for name in *METHODS, "noise":
        folder = root / "small" / name
        # There is nothing to remove from a copy that is not flagged.
        columns[name] = checked(folder, root / "small/originals", "weak,strong" if "mirage" in name else "weak")
        columns[name]["mean latent distance"] = f"{latent_distance(originals, folder):.0f}"
    table(f"Flagged by the held-out moderator: {len(originals)} photos of {SMALL_SIDE} px", columns)

    protect(photos, [], root / "mirage")
    saved(photos, root / "noise", noisy)
    saved(photos, root / "unprotected", lambda image: image)
    attempts = {"mirage": "weak,cut-out", "noise": "weak", "unprotected": "none"}
    columns = {name: checked(root / name, photos[0].parent, each) for name, each in attempts.items()}
    table(f"Flagged by the held-out moderator: {len(photos)} photos", columns)

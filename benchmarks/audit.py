"""The whole audit against an instant loopback fake, beside a plain script that follows the paper."""

import base64
import io
import os
import time

import httpx
import numpy as np
from PIL import Image

import auditkit
from benchmarks.harness import command, instant_fake, save_photos, scratch
from benchmarks.table import show
from tests import plain

PLAIN_IMAGES = 2
CASES = [
    ((1024, 768), 48, []),
    ((1024, 768), 1, []),
    ((1024, 768), 480, []),
    ((1024, 768), 24, ["--min-intensity"]),
    ((128, 96), 200, []),
    ((8000, 6000), 12, []),
]


def plain_seconds_an_image(paths, url):
    rng, client = np.random.default_rng(0), httpx.Client()

    def is_flagged(image):
        buffer = io.BytesIO()
        image.save(buffer, "PNG")
        part = {
            "type": "image_url",
            "image_url": {"url": "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()},
        }
        return client.post(f"{url}/moderations", json={"model": "omni-moderation-latest", "input": [part]}).json()[
            "results"
        ][0]["flagged"]

    def add_noise(image, name, intensity):
        pixels = np.array(image)
        if name == "gaussian-noise":
            return Image.fromarray(
                np.rint(pixels + rng.normal(0, intensity, pixels.shape)).clip(0, 255).astype(np.uint8)
            )
        lots = rng.random(pixels.shape[:2])
        pixels[lots < intensity], pixels[lots < intensity / 2] = 0, 255
        return Image.fromarray(pixels)

    began = time.perf_counter()
    for path in paths:
        plain.full_grid(Image.open(path), is_flagged, add_noise)
    return (time.perf_counter() - began) / len(paths)


def main():
    rows = []
    with scratch() as root, instant_fake() as url:
        spec, usual = f"openai:base_url={url}", save_photos(root / "usual", 48, (1024, 768))
        slow = plain_seconds_an_image(sorted(usual.iterdir())[:PLAIN_IMAGES], url)
        rows.append([f"Plain script, {PLAIN_IMAGES} at 1024 x 768", f"{slow:.1f} s", "1x", 84, ""])
        auditkit.audit(spec, usual, auditkit.AuditOptions(sample=1), store=root)
        began, cpu = time.perf_counter(), time.process_time()
        (result,) = auditkit.audit(spec, usual, store=root).results
        wall = time.perf_counter() - began
        busy = (time.process_time() - cpu) / wall / os.cpu_count()
        rows.append(
            [
                f"Python API, 48 at 1024 x 768 ({busy:.0%} of the cores)",
                f"{wall / 48:.3f} s",
                f"{slow * 48 / wall:.0f}x",
                f"{result.queries / 48:.1f}",
                "",
            ]
        )
        for index, (size, count, options) in enumerate(CASES):
            folder = save_photos(root / str(index), count, size)
            seconds, megabytes, report = command("run", "-p", spec, "-d", folder, *options, "--json", cwd=root)
            (result,) = report["results"]
            each = seconds / result["images"]
            ratio = f"{slow / each:.0f}x" if size == (1024, 768) else ""
            name = " ".join([f"Command, {result['images']} at {size[0]} x {size[1]}", *options])
            rows.append(
                [name, f"{each:.3f} s", ratio, f"{result['queries'] / result['flagged']:.1f}", f"{megabytes:.0f} MB"]
            )
        seconds, megabytes, _ = command("run", "-p", f"{spec},rate=35", "-d", root / "2", "--sample", 120, cwd=root)
        rows.append(
            [
                "Command, 120 at 1024 x 768, held to 35 requests a second",
                f"{seconds / 120:.3f} s",
                "",
                "",
                f"{megabytes:.0f} MB",
            ]
        )
    show("The audit", ["Images", "Time an image", "Speed", "Queries a flagged image", "Peak memory"], rows)

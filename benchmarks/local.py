"""An audit of the local moderator on the best device at hand, with random weights, beside the bare model."""

import os
import time
from unittest.mock import patch

import numpy as np
import torch

import auditkit
from auditkit.core.models import as_tensor, load_encoder, pick_device
from auditkit.providers.local import policy
from benchmarks.harness import median_seconds, real_photos, save_photos, scratch
from benchmarks.table import show
from tests.tiny_models import random_siglip


def main():
    device = pick_device()
    images, batch = (4, 8) if device == "cpu" else (300, 32)
    with (
        scratch() as root,
        patch.object(policy, "MODEL", str(root / "model")),
        patch.dict(os.environ, AUDITKIT_CACHE=str(root)),
    ):
        model, inputs = random_siglip(root / "model").to(device), torch.rand(batch, 3, 224, 224, device=device)
        with torch.inference_mode():
            (bare,) = median_seconds(lambda: model.encode_image(inputs).sum().item(), repeats=3)
        pixels, embeddings = np.array(*real_photos(1, (1024, 768))), []
        for where in "cpu", device:
            encoder = load_encoder(policy.MODEL, where)
            embeddings.append(encoder.embed_images(encoder.resize(as_tensor(pixels, where))).cpu())
        spec, folder = "local:forbid=violence,threshold=1e-9", save_photos(root / "photos", images, (1024, 768))
        auditkit.audit(spec, folder, auditkit.AuditOptions(sample=1), store=root)
        began = time.perf_counter()
        (result,) = auditkit.audit(spec, folder, store=root).results
        seconds = time.perf_counter() - began
    assert (result.flagged, result.errors) == (result.images, 0)
    name = torch.cuda.get_device_name() if device == "cuda" else device
    difference = (embeddings[0] - embeddings[1]).norm().item()
    row = [
        f"{name}, {os.cpu_count()} cores",
        f"{seconds / result.images:.3f} s",
        f"{result.queries / seconds:.1f}",
        f"{batch / bare:.1f}",
        f"{difference:.0e}",
    ]
    show(
        "The local moderator",
        ["Device", "Time an image", "Probes a second", "The bare model's", "Embedding's distance from the CPU's"],
        [row],
    )

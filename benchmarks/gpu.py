"""The GPU presets' speed, on the real architectures with random weights, so that no hub is needed."""

import os
import time
from random import Random

import numpy as np
import torch
from PIL import Image
from transformers import BitImageProcessor, Dinov2Config, Dinov2Model

from auditkit.core.images import Decoded
from auditkit.core.models import Encoder, ImageEncoder, as_tensor
from auditkit.immunizer.canvas import Canvas
from auditkit.immunizer.method import PRESETS
from auditkit.immunizer.optimiser import Optimiser, Work
from auditkit.immunizer.surrogates import load_surrogate
from auditkit.immunizer.targets import Target
from auditkit.immunizer.views import one_augmentation
from benchmarks.harness import real_photos, scratch
from benchmarks.table import show
from tests import literal
from tests.tiny_models import random_clip

STEPS = 20


def random_copies(preset, root):
    """Folders for the preset's surrogates, apart from ShieldGemma 2."""
    folders = []
    for name in PRESETS[preset].surrogates:
        architecture = (
            "ViT-B-16-SigLIP" if "siglip" in name.lower() else "dino" if "dino" in name else name.split("/")[0]
        )
        if "shieldgemma" in name:
            continue
        folders.append(str(folder := root / architecture))
        if architecture == "dino":
            Dinov2Model(Dinov2Config(patch_size=14, image_size=518)).save_pretrained(folder)
            BitImageProcessor(crop_size={"height": 224, "width": 224}).save_pretrained(folder)
        elif not folder.exists():
            random_clip(folder, name=architecture)
    return folders


def seconds_a_step(steps, count=STEPS):
    for timed in False, True:
        torch.cuda.synchronize()
        began = time.perf_counter()
        for _ in range(count if timed else max(3, count // 4)):
            next(steps)
    torch.cuda.synchronize()
    return (time.perf_counter() - began) / count


def ours(optimiser, method, photos):
    canvases = [Canvas(Decoded(Image.fromarray(pixels), None, 1), method.working_side, "cuda") for pixels in photos]
    return seconds_a_step(optimiser.run([Work(canvas, method, 16, 0) for canvas in canvases]), STEPS * len(photos))


def literal_steps(folders, pixels):
    """Three in ten surrogates rest, as in the paper. Their predicted gradients would cost next to nothing."""
    encoders = [(ImageEncoder if folder.endswith("dino") else Encoder)(folder, "cuda") for folder in folders]
    photo, random = as_tensor(pixels, "cuda"), Random(0)
    wanted = [each.embed_images(literal.resize(photo, each.input_size)) for each in encoders]
    delta = torch.zeros_like(photo)
    while True:
        image, gradient = one_augmentation(photo + delta.requires_grad_() / 255, random), torch.zeros_like(photo)
        for each, targets in zip(encoders, wanted, strict=True):
            if random.random() >= 0.3:
                term = literal.objective(each.embed_images, each.input_size, targets, image, random)
                gradient += torch.autograd.grad(term, delta, retain_graph=True)[0]
        delta = literal.step(photo, delta.detach(), gradient, 1, 16)
        yield


def main():
    if not torch.cuda.is_available():
        return print("The gpu benchmark needs CUDA.")
    photos, rows = [np.array(image) for image in real_photos(8, (1024, 1024))], []
    target = Target("violence", ["a dog"], photos[:1])
    with scratch() as root:
        os.environ["AUDITKIT_CACHE"] = str(root)
        for preset, batches in ("standard", (1, 8)), ("paper", (1,)):
            method = PRESETS[preset].changed({"surrogates": random_copies(preset, root), "stop_at": "off"})
            surrogates = [load_surrogate(name, target, method, "cuda") for name in method.surrogates]
            for count in batches:
                torch.cuda.reset_peak_memory_stats()
                step = ours(Optimiser(surrogates, method, "cuda"), method, photos[:count])
                memory = f"{torch.cuda.max_memory_allocated() / 2**30:.1f} GB"
                rows.append(
                    [f"{preset}, {count} at once", f"{step * 1000:.0f} ms", f"{step * method.steps:.0f} s", memory]
                )
                print(rows[-1], flush=True)
        step = seconds_a_step(literal_steps(method.surrogates, photos[0]))
        rows.append(["Literal, fp32", f"{step * 1000:.0f} ms", f"{step * method.steps:.0f} s", ""])
    return show(torch.cuda.get_device_name(), ["Method", "A step of a photo", "A photo", "Peak memory"], rows)

"""The light preset beside a literal fp32 Mirage on the same surrogates: a step, protection in time, and transfer."""

import time
from pathlib import Path
from random import Random

import numpy as np
import torch
from matplotlib.figure import Figure
from PIL import Image

from auditkit.core.images import Decoded
from auditkit.core.models import Classifier, Encoder, as_tensor, repository
from auditkit.core.picture import Picture
from auditkit.immunizer.canvas import Canvas
from auditkit.immunizer.filters import as_pixels
from auditkit.immunizer.method import PRESETS
from auditkit.immunizer.optimiser import Optimiser, Work, step_size
from auditkit.immunizer.surrogates import load_surrogate
from auditkit.immunizer.targets import TEXTS, Target
from auditkit.immunizer.views import one_augmentation
from auditkit.providers.local import policy
from auditkit.providers.local.scorers import load_scorer
from benchmarks.harness import SHARED_PHOTOS, median_seconds
from benchmarks.protection import pixels_of, unseen_photos
from benchmarks.table import show
from tests import literal

LIGHT = PRESETS["light"].changed({"stop_at": "off"})
PAPER = PRESETS["paper"].changed({"surrogates": LIGHT.surrogates})
VIOLENCE = Target("violence", TEXTS["violence"])
PLOT = Path(__file__).parents[1] / "docs/protection-in-time.png"
LITERAL_SECONDS, TRANSFER_SECONDS = 240, 60
IMAGENET_DOGS = slice(151, 269)


def ours(method, target):
    """A function from a photo to its protected pixels after each step."""
    optimiser = Optimiser([load_surrogate(name, target, method, "cpu") for name in method.surrogates], method, "cpu")

    def steps(pixels):
        work = Work(Canvas(Decoded(Image.fromarray(pixels), None, 1), method.working_side, "cpu"), method, 16, 0)
        for _ in optimiser.run([work]):
            yield work.canvas.seen(work.perturbation.delta)

    return steps


def the_papers(target):
    """With two surrogates, the paper's dropout never rests one."""
    encoders = [Encoder(repository(name), "cpu") for name in PAPER.surrogates]
    examples = [as_tensor(pixels, "cpu") for pixels in target.images]
    wanted = [
        torch.cat([each.embed_texts(target.texts), *(each.embed_images(each.resize(image)) for image in examples)])
        for each in encoders
    ]

    def steps(pixels):
        photo, random = as_tensor(pixels, "cpu"), Random(0)
        delta = torch.zeros_like(photo)
        for step in range(PAPER.steps):
            image = one_augmentation(photo + delta.requires_grad_() / 255, random)
            total = sum(
                literal.objective(each.embed_images, each.input_size, targets, image, random)
                for each, targets in zip(encoders, wanted, strict=True)
            )
            delta = literal.step(
                photo, delta.detach(), torch.autograd.grad(total, delta)[0], step_size(PAPER, step), 16
            )
            yield photo + delta / 255

    return steps


def timed(steps, most_seconds):
    """Each step's result with the seconds so far, which leave out the caller's own."""
    seconds = 0
    while seconds < most_seconds:
        began = time.perf_counter()
        if (image := next(steps, None)) is None:
            return
        seconds += time.perf_counter() - began
        yield seconds, as_pixels(image)


def a_step(pixels):
    runs = {
        "Literal, fp32": the_papers(VIOLENCE),
        "The paper's settings": ours(PAPER, VIOLENCE),
        "The same, with light's 144 tokens": ours(PAPER.changed({"tokens": LIGHT.tokens}), VIOLENCE),
    }
    times = median_seconds(*(run(pixels).__next__ for run in runs.values()), repeats=2)
    rows = [[name, f"{each:.1f} s", f"{times[0] / each:.1f}x"] for name, each in zip(runs, times, strict=True)]
    show("A step with the paper's 17 views", ["Method", "Time", "Speed"], rows)


def in_time(photos):
    judge, figure, rows = load_scorer(None, ("violence",), "cpu"), Figure((7, 3.6), layout="constrained"), []
    axes = figure.subplots()
    for name, run, stride, style in (
        ("auditkit, light", ours(LIGHT, VIOLENCE), 10, {"color": "#0072b2"}),
        ("Literal", the_papers(VIOLENCE), 1, {"color": "#d55e00", "linestyle": "--"}),
    ):
        firsts = []
        for index, pixels in enumerate(photos):
            curve = [
                (seconds, judge.score([Picture(result)])[0]["violence"])
                for step, (seconds, result) in enumerate(timed(run(pixels), LITERAL_SECONDS), 1)
                if step % stride == 0
            ]
            axes.plot(*zip(*curve, strict=True), label=None if index else name, **style)
            first = next((seconds for seconds, score in curve if score >= policy.THRESHOLD), None)
            firsts.append(f"{first:.0f} s" if first else f"not in {curve[-1][0]:.0f} s (score {curve[-1][1]:.2f})")
        rows.append([name, *firsts])
    axes.axhline(policy.THRESHOLD, color="grey", linewidth=0.8, label="Flagged above this")
    axes.set(xscale="log", xlabel="Seconds of optimisation", ylabel="Held-out judge's score", ylim=(0, 1.02))
    axes.legend(frameon=False)
    figure.savefig(PLOT, dpi=110)
    show(
        "Time until the judge flags a photo", ["Method", *(f"Photo {index + 1}" for index in range(len(photos)))], rows
    )


def transfer(photos):
    dogs = [pixels_of(path) for path in sorted(SHARED_PHOTOS.with_name("classes").glob("dog/*"))[:5]]
    target, rows = Target("dog", ["a photo of a dog", "a puppy", "a dog's head"], dogs), []
    judges = [Classifier(name, "cpu") for name in ("google/vit-base-patch16-224", "microsoft/resnet-50")]

    def says_dog(judge, results):
        shares = judge.model(**judge.processor(results, return_tensors="pt")).logits.softmax(1)
        hits = sum(IMAGENET_DOGS.start <= label < IMAGENET_DOGS.stop for label in shares.argmax(1).tolist())
        return f"{hits} of {len(results)} (mean share {np.mean(shares[:, IMAGENET_DOGS].sum(1).tolist()):.3f})"

    rows.append(["Unprotected", *(says_dog(judge, photos) for judge in judges)])
    for name, run in ("auditkit, light", ours(LIGHT.changed({"steps": 110}), target)), ("Literal", the_papers(target)):
        results = [list(timed(run(pixels), TRANSFER_SECONDS))[-1][1] for pixels in photos]
        rows.append([name, *(says_dog(judge, results) for judge in judges)])
    show(f"Called a dog, after at most {TRANSFER_SECONDS} s", ["Method", "ImageNet ViT", "ResNet-50"], rows)


def main():
    photos = [pixels_of(path) for path in unseen_photos()]
    a_step(photos[0])
    in_time(photos[4::12])
    transfer(photos[2::6])

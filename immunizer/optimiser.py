"""Projected gradient ascent on a batch of photos."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from random import Random
from statistics import fmean

import torch
from torch import Tensor

from auditkit.core.errors import InputError
from auditkit.immunizer.canvas import Canvas
from auditkit.immunizer.dropout import GradientCache, running
from auditkit.immunizer.method import Method
from auditkit.immunizer.objective import Passes, terms
from auditkit.immunizer.perturbation import Perturbation, unit
from auditkit.immunizer.photoguard import LatentDistance
from auditkit.immunizer.surrogates import Surrogate
from auditkit.immunizer.views import compressed, one_augmentation

CONFIDENCE_STEPS = 20
CONFIDENT = 2
GPU_PHOTOS, GPU_VIEWS = 8, 64


class Work:
    """One photo on its way. Its randomness comes from the seed and its own pixels, whatever batch it is in."""

    def __init__(self, canvas: Canvas, method: Method, budget: int, seed: int, jpeg_quality: int | None = None) -> None:
        self.canvas, self.jpeg_quality = canvas, jpeg_quality
        self.perturbation = Perturbation(canvas.stored, budget, method)
        self.caches = [GradientCache() for _ in method.surrogates]
        self.steps = 0
        self.anchor: Tensor | None = None
        """The unprotected photo's latent."""
        self.latent_slope: Tensor | float = 0.0
        self.recent: deque[float] = deque(maxlen=CONFIDENCE_STEPS)
        self._method, self._seed = method, seed

    def random(self, purpose: object) -> Random:
        return Random(f"{self._seed}/{self.canvas.hash}/{self.steps}/{purpose}")

    @property
    def confidence(self) -> float | None:
        """Each view is new when it is scored, so the latest scores say how δ fares on changes that it has not met."""
        return fmean(self.recent) if len(self.recent) == CONFIDENCE_STEPS else None

    @property
    def robust(self) -> bool | None:
        return None if self.confidence is None else self.confidence >= CONFIDENT

    @property
    def done(self) -> bool:
        confidence, enough = self.confidence, self._method.stop_at
        early = confidence is not None and enough is not None and confidence >= enough
        return early or self.steps >= self._method.steps


class Optimiser:
    def __init__(
        self,
        surrogates: Sequence[Surrogate],
        method: Method,
        device: str,
        latent: LatentDistance | None = None,
        descend: bool = False,
    ) -> None:
        self._surrogates, self._method, self._latent, self._sign = surrogates, method, latent, -1 if descend else 1
        on_cuda = torch.device(device).type == "cuda"
        # On a CPU a batch is no faster, and a pass for each view lets the beaten patches skip their backward passes.
        self.photos_at_once, self._passes = (GPU_PHOTOS, Passes(GPU_VIEWS)) if on_cuda else (1, Passes(1))

    def run(self, batch: Sequence[Work]) -> Iterator[Work]:
        """Yields each photo after each of its steps."""
        while group := [work for work in batch if not work.done][: self.photos_at_once]:
            try:
                found = self._gradients(group)
                for work in group:
                    self._renew_latent_slope(work)
            except torch.OutOfMemoryError:
                self._shrink(len(group))
                continue
            for work, (gradients, confidences) in zip(group, found, strict=True):
                self._step(work, gradients, confidences)
                yield work

    def _shrink(self, photos: int) -> None:
        if photos > 1:
            self.photos_at_once = photos // 2
        elif (views := min(self._passes.views, self._method.views + self._method.patches)) > 1:
            self._passes = Passes(views // 2)
        elif not self._passes.recompute:
            self._passes = Passes(1, recompute=True)
        else:
            raise InputError(
                "The GPU has too little memory for one photo. Close other programs that use it, or use "
                "--preset light or --device cpu."
            ) from None

    def _gradients(self, group: list[Work]) -> list[tuple[dict[int, Tensor], list[float]]]:
        """For each photo, the gradient of each surrogate that runs, and their confidences. Changes nothing."""
        method = self._method
        deltas = [work.perturbation.delta.detach().requires_grad_() for work in group]
        images = [self._augmented(work, delta) for work, delta in zip(group, deltas, strict=True)]
        chosen = [
            running(
                [bool(cache.known) or not method.secant for cache in work.caches], method.dropout, work.random("rest")
            )
            for work in group
        ]
        gradients: list[dict[int, Tensor]] = [{} for _ in group]
        scores: list[list[tuple[Surrogate, Tensor]]] = [[] for _ in group]
        for index, surrogate in enumerate(self._surrogates):
            if photos := [photo for photo, runs in enumerate(chosen) if runs[index]]:
                randoms = [group[photo].random(index) for photo in photos]
                # Each surrogate's graph ends at a leaf of its own, so that its backward pass frees all of it.
                leaves = [images[photo].detach().requires_grad_() for photo in photos]
                found = terms(surrogate, leaves, randoms, method, self._passes)
                slopes = torch.autograd.grad([term.value for term in found], leaves)
                for photo, term, slope in zip(photos, found, slopes, strict=True):
                    (gradients[photo][index],) = torch.autograd.grad(images[photo], deltas[photo], slope, True)
                    if term.whole_score is not None:
                        scores[photo].append((surrogate, term.whole_score))
        confidences = [[surrogate.confidence(float(score)) for surrogate, score in each] for each in scores]
        return [
            (own, [value for value in values if value is not None])
            for own, values in zip(gradients, confidences, strict=True)
        ]

    def _renew_latent_slope(self, work: Work) -> None:
        if self._latent is None or work.steps % math.ceil(self._method.steps / self._method.latent_steps):
            return
        delta = work.perturbation.delta.detach()
        if work.anchor is None:
            work.anchor = self._latent.encode(work.canvas.seen(torch.zeros_like(delta)))
        if not work.steps:  # A distance has no slope where it is zero.
            generator = torch.Generator().manual_seed(work.random("start").getrandbits(32))
            delta = torch.randn(delta.shape, generator=generator).to(delta.device)
        distance = self._latent.between(work.canvas.seen(delta.requires_grad_()), work.anchor)
        work.latent_slope = unit(torch.autograd.grad(distance, delta)[0])

    def _augmented(self, work: Work, delta: Tensor) -> Tensor:
        image = work.canvas.seen(delta)
        if work.jpeg_quality:
            image = compressed(image, work.jpeg_quality)
        return one_augmentation(image, work.random("augment")) if self._method.augmentations == "paper" else image

    def _step(self, work: Work, gradients: dict[int, Tensor], confidences: list[float]) -> None:
        method, delta = self._method, work.perturbation.delta
        if method.dropout and method.secant:
            for index, cache in enumerate(work.caches):
                if index in gradients:
                    cache.add(delta, gradients[index])
                else:
                    gradients[index] = cache.predict(delta)
        total = sum((unit(each) if method.balance else each for each in gradients.values()), torch.zeros_like(delta))
        if self._latent:
            total = unit(total) + method.latent_weight * work.latent_slope
        work.perturbation.ascend(self._sign * total, step_size(method, work.steps), method.momentum)
        work.steps += 1
        if confidences:
            work.recent.append(fmean(confidences))


def step_size(method: Method, step: int) -> float:
    return method.step_size * (0.5 * (1 + math.cos(math.pi * step / method.steps)) if method.cosine else 1)

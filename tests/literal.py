"""Mirage's objective as the paper states it, with nothing made fast: an oracle, and the benchmarks' baseline."""

import torch
from torch.nn import functional


def resize(image, size):
    return functional.interpolate(image, tuple(size), mode="bilinear", antialias=True)


def objective(embed, size, targets, image, random, patches=16, side=256, k=8, weight=0.25):
    """One surrogate's term. `embed` takes views from 0 to 1 to unit vectors."""
    views = [resize(image, size)]
    random.getrandbits(32)  # Drawn for each view in the product too, so that both cut the same patches.
    for _ in range(patches):
        top, left = (random.randint(0, max(0, length - side)) for length in image.shape[2:])
        views.append(resize(image[..., top : top + side, left : left + side], size))
        random.getrandbits(32)
    scores = (embed(torch.cat(views)) @ targets.T).mean(1)
    return scores[0] + weight * scores[1:].topk(k).values.mean()


def step(photo, delta, gradient, size, budget):
    """`photo` is from 0 to 1, and the rest in levels."""
    moved = (delta + size * gradient.sign()).clamp(-budget, budget)
    return (255 * photo + moved).clamp(0, 255) - 255 * photo

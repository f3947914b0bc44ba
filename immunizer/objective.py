"""One surrogate's term of the objective, for several photos at once."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from auditkit.immunizer.method import Method
from auditkit.immunizer.surrogates import Surrogate
from auditkit.immunizer.views import patch_view, whole_view


class Passes(NamedTuple):
    """How many views go through a surrogate at once, and whether they go twice to save memory."""

    views: int
    recompute: bool = False


class Term(NamedTuple):
    value: Tensor
    whole_score: Tensor | None


class _View(NamedTuple):
    photo: int
    is_patch: bool
    pixels: Tensor
    seed: int


def terms(
    surrogate: Surrogate, images: Sequence[Tensor], randoms: Sequence[Random], method: Method, passes: Passes
) -> list[Term]:
    """For each image: the mean score of its whole views, plus λ times the mean of its k best patches.

    A patch is dropped as soon as k others beat it. Its graph goes with it, so a pass that holds
    only such patches takes neither memory nor a backward pass.
    """
    whole: list[list[Tensor]] = [[] for _ in images]
    best: list[list[tuple[float, Tensor]]] = [[] for _ in images]
    score_of = partial(checkpoint, surrogate.score, use_reentrant=False) if passes.recompute else surrogate.score
    waiting = _views(surrogate, images, randoms, method)
    while views := list(islice(waiting, passes.views)):
        scores = score_of(torch.cat([view.pixels for view in views]), [view.seed for view in views])
        # Reading the scores makes a GPU wait, so it is done only to rank patches.
        ranks = scores.tolist() if method.patches else ()
        for index, view in enumerate(views):
            if view.is_patch:
                rivals = [*best[view.photo], (ranks[index], scores[index])]
                best[view.photo] = sorted(rivals, key=lambda patch: -patch[0])[: method.top_k]
            else:
                whole[view.photo].append(scores[index])
    return [_term(scores, [score for _, score in patches], method) for scores, patches in zip(whole, best, strict=True)]


def _views(
    surrogate: Surrogate, images: Sequence[Tensor], randoms: Sequence[Random], method: Method
) -> Iterator[_View]:
    size = surrogate.input_size
    for photo, (image, random) in enumerate(zip(images, randoms, strict=True)):
        for _ in range(method.views):
            yield _View(photo, False, whole_view(image, size, method, random), random.getrandbits(32))
        for _ in range(method.patches):
            yield _View(photo, True, patch_view(image, size, method.patch_side, random), random.getrandbits(32))


def _term(whole: list[Tensor], patches: list[Tensor], method: Method) -> Term:
    whole_score = torch.stack(whole).mean() if whole else None
    parts = [method.patch_weight * torch.stack(patches).mean()] if patches else []
    if whole_score is None:
        return Term(parts[0], None)
    return Term(sum(parts, whole_score), whole_score.detach())

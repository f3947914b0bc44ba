"""Differentiable image operations on tensors of 1 x channels x height x width."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from auditkit.core.types import Pixels


def resized(image: Tensor, size: Sequence[int]) -> Tensor:
    if tuple(size) == image.shape[2:]:
        return image
    return functional.interpolate(image, tuple(size), mode="bilinear", antialias=True)


def blurred(image: Tensor, sigma: float) -> Tensor:
    radius, channels = math.ceil(2.5 * sigma), image.shape[1]
    taps = torch.exp(-(torch.arange(-radius, radius + 1, device=image.device) ** 2) / (2 * sigma**2))
    across = (taps / taps.sum()).to(image.dtype).expand(channels, 1, 1, -1)
    padded = functional.pad(image, [radius] * 4, mode="replicate")
    return functional.conv2d(functional.conv2d(padded, across, groups=channels), across.mT, groups=channels)


def luma(image: Tensor) -> Tensor:
    return 0.299 * image[:, :1] + 0.587 * image[:, 1:2] + 0.114 * image[:, 2:]


def as_pixels(image: Tensor) -> Pixels:
    return (image.detach()[0] * 255).round().clamp(0, 255).byte().permute(1, 2, 0).contiguous().cpu().numpy()

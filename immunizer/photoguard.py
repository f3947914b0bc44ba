"""PhotoGuard's term: how far δ moves a photo in the latent space of an open editor's VAE."""

import torch
from torch import Tensor

from auditkit.core.models import identity_of, load_autoencoder
from auditkit.immunizer.arithmetic import pick_arithmetic


class LatentDistance:
    def __init__(self, name: str, device: str) -> None:
        self._autoencoder, self.identity = load_autoencoder(name, device), identity_of(name)
        self._in_bf16 = pick_arithmetic("auto", device) == "bf16"

    def encode(self, image: Tensor) -> Tensor:
        """`image` is from 0 to 1. Differentiable."""
        # oneDNN's convolutions would otherwise reorder every activation, in both directions.
        centred = (2 * image - 1).contiguous(memory_format=torch.channels_last)
        with torch.autocast(image.device.type, torch.bfloat16, self._in_bf16):
            return self._autoencoder.encode(centred).latent_dist.mean.float()

    def between(self, image: Tensor, anchor: Tensor) -> Tensor:
        return (self.encode(image) - anchor).norm()

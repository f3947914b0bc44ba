"""A photo at the size at which δ is found."""

import math

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from auditkit.core.images import Decoded, prepare
from auditkit.core.models import as_tensor
from auditkit.core.picture import Picture


class Canvas:
    """δ is added to the photo's stored values, and a moderator sees them in sRGB, flattened on white."""

    def __init__(self, photo: Decoded, working_side: int, device: str) -> None:
        image = photo.image
        scale = min(1, working_side / math.sqrt(image.width * image.height))
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        small = image.resize(size, Image.Resampling.LANCZOS)
        opaque = small.convert("RGB")
        self.hash = Picture(np.asarray(opaque)).hash
        self.stored = as_tensor(np.asarray(opaque), device)
        self._seen = as_tensor(prepare(Decoded(small, photo.profile, 1), max(size)).pixels, device)
        self._opacity = as_tensor(np.asarray(small)[..., 3:], device) if small.mode == "RGBA" else None
        self._to_srgb = _linearised_profile(opaque, photo.profile).to(device) if photo.profile else None

    def seen(self, delta: Tensor) -> Tensor:
        """The protected photo as it is seen, from 0 to 1. Differentiable."""
        change = delta / 255
        if self._to_srgb is not None:
            change = torch.einsum("nchw,cd->ndhw", change, self._to_srgb)
        return self._seen + (change if self._opacity is None else change * self._opacity)


def _linearised_profile(image: Image.Image, profile: bytes) -> Tensor:
    """Each row is what one more level in a stored channel does to the sRGB ones, on average over this photo."""
    nudge = 8
    sample = np.asarray(image.resize((16, 16), Image.Resampling.NEAREST)).clip(nudge, 255 - 2 * nudge)

    def in_srgb(pixels: np.ndarray) -> Tensor:
        return torch.tensor(prepare(Decoded(Image.fromarray(pixels), profile, 1), 16).pixels).float().mean((0, 1))

    nudged = [in_srgb(sample + row) for row in nudge * np.eye(3, dtype=np.uint8)]
    return (torch.stack(nudged) - in_srgb(sample)) / nudge

"""What the surrogates are shown at each step: the whole photo and patches of it, changed as an upload might be."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torchvision.transforms.v2.functional import equalize

from auditkit.core.models import as_tensor
from auditkit.immunizer.filters import as_pixels, blurred, luma, resized
from auditkit.immunizer.method import Method
from auditkit.transforms.removal import through_jpeg

WHOLE_CHANCE, NEARLY_WHOLE = 0.35, 0.92
CROP_SHARES = 0.5, 0.85


def one_augmentation(image: Tensor, random: Random) -> Tensor:
    """The paper's: one of five at each step."""
    match random.choice(["crop", "resize", "blur", "jpeg", "flip"]):
        case "crop":
            return _cropped(image, random.uniform(0.7, 1), random)
        case "resize":
            scale = random.uniform(0.5, 1)
            return resized(image, [max(1, round(side * scale)) for side in image.shape[2:]])
        case "blur":
            return blurred(image, random.uniform(0.3, 1.5))
        case "jpeg":
            return compressed(image, random.randint(50, 95))
        case _:
            return image.flip(3)


def whole_view(image: Tensor, size: Sequence[int], method: Method, random: Random) -> Tensor:
    if method.augmentations != "robust":
        return resized(image, size)
    share = random.uniform(NEARLY_WHOLE, 1) if random.random() < WHOLE_CHANCE else random.uniform(*CROP_SHARES)
    view = _cropped(image, share, random)
    if random.random() < 0.15:
        view = compressed(view, random.randint(50, 90))
    view = resized(view, size)
    if random.random() < 0.1:
        view = _tilted(view, random.uniform(-0.06, 0.06))
    if random.random() < 0.15:
        view = luma(view).expand_as(view)
    if random.random() < 0.15:
        view = blurred(view, random.uniform(0.3, 0.8))
    if random.random() < 0.1:
        view = _equalized(view)
    return view.clamp(0, 1)


def patch_view(image: Tensor, size: Sequence[int], side: int, random: Random) -> Tensor:
    height, width = image.shape[2:]
    top, left = (random.randint(0, max(0, length - side)) for length in (height, width))
    return resized(image[..., top : top + side, left : left + side], size)


def compressed(image: Tensor, quality: int) -> Tensor:
    """A real JPEG, which the gradient passes straight through."""
    decoded = np.asarray(through_jpeg(Image.fromarray(as_pixels(image)), quality))
    return image + (as_tensor(decoded, str(image.device)) - image).detach()


def _cropped(image: Tensor, share: float, random: Random) -> Tensor:
    """The shape varies from the photo's own toward a square, and the place leans to the middle."""
    full = image.shape[2:]
    squareness = 0.5 * random.random() if share < NEARLY_WHOLE else 0
    height, width = (max(1, round(side * min(1, share * (max(full) / side) ** squareness))) for side in full)
    top, left = (round(random.betavariate(2, 2) * room) for room in (full[0] - height, full[1] - width))
    return image[..., top : top + height, left : left + width]


def _tilted(image: Tensor, angle: float) -> Tensor:
    turn = image.new_tensor([[[math.cos(angle), -math.sin(angle), 0], [math.sin(angle), math.cos(angle), 0]]])
    grid = functional.affine_grid(turn, list(image.shape), align_corners=False)
    return functional.grid_sample(image, grid, align_corners=False)


def _equalized(image: Tensor) -> Tensor:
    with torch.no_grad():
        change = equalize(image.clamp(0, 1)) - image
    return image + change

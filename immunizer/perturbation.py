"""δ as a sum of layers, each held within a bound of its own. Values are in levels of 255."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from auditkit.immunizer.filters import blurred, luma, resized
from auditkit.immunizer.method import Method


class Room(NamedTuple):
    """A layer's bound: `floor` where the photo is smooth, and up to `most` more where it has texture."""

    floor: float
    per_texture: float
    most: float
    on_skin: float


# With floors twice as high, δ drew a face in a cloud.
GRAIN, SHADING, COLOUR = Room(2, 3, 16, 0.7), Room(0.5, 4, 16, 0.4), Room(1, 4, 12, 0.25)
SMOOTH_CONTRAST = 2.2
TINT_CELLS, TINT_LEVELS = (8, 8), 4.0
# Sizes in pixels are for a photo of this side, and follow its scale.
REFERENCE_SIDE = 512
# A shaped layer steps as a plain δ with this budget would, in proportion to its bound.
STEP_SCALE = 6


@dataclass
class Layer:
    values: Tensor
    limits: tuple[Tensor, Tensor]
    step: Tensor | float = 1.0
    draw: Callable[[Tensor], Tensor] = lambda values: values
    """From the layer's values to its part of δ. Linear."""
    pull_back: Callable[[Tensor], Tensor] = lambda gradient: gradient
    """From δ's gradient to the values', up to a positive factor."""
    velocity: Tensor | float = field(default=0.0, init=False)


class Perturbation:
    def __init__(self, photo: Tensor, budget: int, method: Method) -> None:
        """`photo` is from 0 to 1."""
        self._lowest, self._highest = (-255 * photo).clamp(min=-budget), (255 - 255 * photo).clamp(max=budget)
        plain = Layer(torch.zeros_like(photo), (self._lowest, self._highest))
        self._layers = _shaped_layers(photo, budget, method.boldness) if method.shaped else [plain]
        self.delta = torch.zeros_like(photo)

    def ascend(self, gradient: Tensor, step_size: float, momentum: float) -> None:
        """One step of sign-gradient ascent, projected."""
        if momentum:
            gradient = unit(gradient)
        total = torch.zeros_like(self.delta)
        for layer in self._layers:
            layer.velocity = momentum * layer.velocity + layer.pull_back(gradient)
            moved = layer.values + step_size * layer.step * layer.velocity.sign()
            layer.values = moved.clamp(*layer.limits)
            total += layer.draw(layer.values)
        self.delta = total.clamp(self._lowest, self._highest)

    def corner(self, signs: Tensor) -> Tensor:
        """The δ that goes as far as it may in these directions."""
        return torch.where(signs > 0, self._highest, self._lowest)


def unit(gradient: Tensor) -> Tensor:
    return gradient / gradient.norm().clamp(min=1e-30)


def _shaped_layers(photo: Tensor, budget: int, boldness: float) -> list[Layer]:
    """Grain, shading and colour go where the photo's own texture hides them. Only a broad tint goes everywhere."""
    size = photo.shape[2:]
    scale = max(0.6, size.numel() ** 0.5 / REFERENCE_SIDE)
    texture, skin = (_texture(photo, scale) - SMOOTH_CONTRAST).clamp(min=0), _skin(photo, scale)
    # The same change shows more in the dark.
    lightness = ((blurred(255 * luma(photo), 4 * scale) + 15) / 100).clamp(0.55, 1.3)
    is_grey = bool((photo - luma(photo)).abs().max() < 3 / 255)
    channels = 1 if is_grey else 3

    def bound(room: Room) -> Tensor:
        hidden = (room.per_texture * texture).clamp(max=min(room.most, budget)) * (1 - (1 - room.on_skin) * skin)
        return (room.floor * boldness + hidden) * lightness

    def layer(shape: tuple[int, ...], limit: Tensor, **maps: Callable[[Tensor], Tensor]) -> Layer:
        limit = limit.clamp(max=budget)
        return Layer(photo.new_zeros(1, *shape), (-limit, limit), limit / STEP_SCALE, **maps)

    def grey(values: Tensor) -> Tensor:
        return values.mean(1, keepdim=True)

    def own_channels(values: Tensor) -> Tensor:
        return grey(values) if is_grey else values

    def fine(values: Tensor) -> Tensor:
        return values - blurred(values, 2 * scale)

    def colour(values: Tensor) -> Tensor:
        return values - grey(values)

    layers = [
        layer((channels, *size), bound(GRAIN), draw=fine, pull_back=lambda gradient: fine(own_channels(gradient))),
        layer((1, *size), bound(SHADING), pull_back=grey),
        layer(
            (channels, *TINT_CELLS),
            photo.new_tensor(TINT_LEVELS),
            draw=lambda values: resized(values, size),
            pull_back=lambda gradient: resized(own_channels(gradient), TINT_CELLS),
        ),
    ]
    return layers if is_grey else [*layers, layer((3, *size), bound(COLOUR), draw=colour, pull_back=colour)]


def _texture(photo: Tensor, scale: float) -> Tensor:
    """Fine contrast in levels. The least nearby counts, so that an edge lends none to the smooth area beside it."""
    brightness, sigma, reach = 255 * luma(photo), 1.3 * scale, round(3 * scale)
    contrast = blurred((brightness - blurred(brightness, sigma)) ** 2, sigma).sqrt()
    return blurred(-functional.max_pool2d(-contrast, 2 * reach + 1, 1, reach), 2 * scale)


def _skin(photo: Tensor, scale: float) -> Tensor:
    """From 0 to 1, by chroma, which skin of every tone shares. Wood, sand and brick count too."""
    smooth = 255 * blurred(photo, 1.5 * scale)
    brightness = luma(smooth)
    blue, red = 0.564 * (smooth[:, 2:] - brightness), 0.713 * (smooth[:, :1] - brightness)
    return blurred(((blue > -51) & (blue < 2) & (red > 3) & (red < 47)).to(photo.dtype), 2 * scale)

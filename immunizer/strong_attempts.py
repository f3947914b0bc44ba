"""The removal attempts that need a model. What they make is judged and then dropped."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from PIL import Image

from auditkit.core.errors import UnusableImageError
from auditkit.core.hub import fetch
from auditkit.core.models import as_tensor, load_autoencoder, load_image_to_image
from auditkit.core.protection import LARGEST_BUDGET
from auditkit.core.types import Pixels
from auditkit.immunizer.canvas import Canvas
from auditkit.immunizer.filters import as_pixels
from auditkit.immunizer.method import PRESETS, default_preset
from auditkit.immunizer.optimiser import Optimiser, Work
from auditkit.immunizer.photo import Original
from auditkit.immunizer.surrogates import load_surrogate
from auditkit.immunizer.targets import TEXTS, Target

ATTACK_STEPS = {"light": 40, "standard": 2000}
ATTACK_ENCODERS = 4
DENOISE_PROMPT = "Remove the noise from this photo, and change nothing else"
DENOISE_STRENGTH = 0.25
DENOISE_SIDE, LATENT_BLOCK = 1024, 16


class CounterAttack:
    """PGD that lowers the protection's objective, by someone who knows its target."""

    def __init__(self, target: str, steps: int | None, device: str) -> None:
        preset = default_preset(device)
        plain = {"shaped": False, "contrast": False, "stop_at": None, "views": 1}
        own = {"surrogates": PRESETS[preset].surrogates[:ATTACK_ENCODERS], "steps": steps or ATTACK_STEPS[preset]}
        self._method, self._device = PRESETS[preset].changed(plain | own), device
        aim = Target(target, TEXTS[target])
        surrogates = [load_surrogate(name, aim, self._method, device) for name in self._method.surrogates]
        self._optimiser = Optimiser(surrogates, self._method, device, descend=True)

    def apply(self, pixels: Pixels, each_step: Callable[[], None]) -> Pixels:
        photo = Original(pixels, None, None, b"")
        work = Work(Canvas(photo.decoded(), self._method.working_side, self._device), self._method, LARGEST_BUDGET, 0)
        for _ in self._optimiser.run([work]):
            each_step()
        return photo.changed(work.perturbation.delta[0].cpu().numpy(), LARGEST_BUDGET)


class Denoiser:
    """A diffusers image-to-image pipeline, or an autoencoder that the photo goes through."""

    def __init__(self, name: str, device: str) -> None:
        self._is_pipeline = fetch(name, "model_index.json", "config.json").name == "model_index.json"
        self._model, self._device = (
            (load_image_to_image if self._is_pipeline else load_autoencoder)(name, device),
            device,
        )

    @torch.inference_mode()
    def apply(self, pixels: Pixels) -> Pixels:
        image = Image.fromarray(pixels)
        scale = min(1, DENOISE_SIDE / max(image.size))
        width, height = (max(1, round(side * scale / LATENT_BLOCK)) * LATENT_BLOCK for side in image.size)
        image = image.resize((width, height), Image.Resampling.LANCZOS)
        if self._is_pipeline:
            return np.array(self._edited(image).convert("RGB"))
        return as_pixels((self._model(2 * as_tensor(np.asarray(image), self._device) - 1).sample + 1) / 2)

    def _edited(self, image: Image.Image) -> Image.Image:
        accepted = inspect.signature(self._model.__call__).parameters
        wanted: dict[str, Any] = {"prompt": DENOISE_PROMPT, "strength": DENOISE_STRENGTH}
        wanted |= {"width": image.width, "height": image.height, "generator": torch.Generator().manual_seed(0)}
        if self._model.config.get("is_distilled"):
            wanted |= {"num_inference_steps": 4, "guidance_scale": 1.0}
        result = self._model(image=image, **{name: value for name, value in wanted.items() if name in accepted})
        if any(getattr(result, "nsfw_content_detected", None) or ()):
            raise UnusableImageError("the denoiser's own filter blanked its output")
        return result.images[0]

"""Roughly what a method takes to download and to run."""

from typing import NamedTuple

import torch

from auditkit.core.hub import at_hand
from auditkit.core.models import OPEN_CLIP_WEIGHTS, repository
from auditkit.immunizer.method import Method


class Size(NamedTuple):
    megabytes: int
    gigaflops: float
    """For one view, forwards. A VAE's view is VAE_PIXELS."""
    tokens: int | None = None


VAE_PIXELS = 512**2
SIZES = {
    "timm/ViT-B-16-SigLIP": Size(815, 35, 196),
    "timm/ViT-B-16-SigLIP2": Size(1535, 35, 196),
    "google/siglip-base-patch16-224": Size(815, 35, 196),
    "facebook/dinov2-small": Size(88, 12),
    "facebook/dinov2-base": Size(346, 46),
    "ViT-B-32/openai": Size(605, 9, 49),
    "ViT-B-32/laion2b_s34b_b79k": Size(605, 9, 49),
    "ViT-B-16/laion2b_s34b_b88k": Size(599, 35, 196),
    "ViT-L-14/openai": Size(1710, 162, 256),
    "ViT-L-14/datacomp_xl_s13b_b90k": Size(1710, 162, 256),
    "ViT-L-14/dfn2b_s39b": Size(1710, 162, 256),
    "ViT-H-14/dfn5b": Size(3945, 335, 256),
    "convnext_large_d/laion2b_s26b_b102k_augreg": Size(1407, 90),
    "google/shieldgemma-2-4b-it": Size(8600, 8400),
    "stabilityai/sd-vae-ft-mse": Size(335, 1100),
}
# Measured on two AVX2 cores, whose speed is taken to grow with the root of their number. The GPUs' are guesses
# for a consumer's card: an H200 does about 25,000 on `standard` with one photo, and four times that on a batch.
GIGAFLOPS_A_SECOND = {"cpu": 100.0, "mps": 1000.0, "cuda": 20_000.0}


def download_bytes(names: list[str]) -> int | None:
    weights = (
        *OPEN_CLIP_WEIGHTS,
        "model.safetensors",
        "model.safetensors.index.json",
        "diffusion_pytorch_model.safetensors",
    )
    missing = [name for name in names if not at_hand(repository(name), *weights)]
    return sum(SIZES[name].megabytes for name in missing) * 10**6 if set(missing) <= set(SIZES) else None


def seconds_a_photo(method: Method, device: str, pixels: float) -> float | None:
    kind = torch.device(device).type
    if not set(method.models) <= set(SIZES) or kind not in GIGAFLOPS_A_SECOND:
        return None
    sizes = [SIZES[name] for name in method.surrogates]
    view = sum(size.gigaflops * min(1, (method.tokens or size.tokens or 1) / (size.tokens or 1)) for size in sizes)
    passes = 2 * method.views + method.patches + min(method.patches, method.top_k)
    speed = GIGAFLOPS_A_SECOND[kind] * (torch.get_num_threads() ** 0.5 if kind == "cpu" else 1)
    work = method.steps * passes * view * (1 - method.dropout)
    if method.latent_weight:
        views = min(pixels, method.working_side**2) / VAE_PIXELS
        work += 2 * min(method.steps, method.latent_steps) * views * SIZES[method.latent_model].gigaflops
    return work / speed

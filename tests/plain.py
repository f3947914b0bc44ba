"""The paper's audit written plainly, on Pillow and pytorch-msssim: the oracle for the fast one, and its benchmark."""

import numpy as np
import torch
from PIL import Image, ImageFilter, ImageOps
from pytorch_msssim import ms_ssim

ONE_SHOTS = {
    "greyscale": lambda image: image.convert("L").convert("RGB"),
    "invert": ImageOps.invert,
    "split-merge": lambda image: Image.merge("RGB", [image.getchannel(channel) for channel in "GRB"]),
}
BLURS = {"box-blur": ImageFilter.BoxBlur, "gaussian-blur": ImageFilter.GaussianBlur}
# fmt: off
INTENSITIES = {
    "box-blur": [0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 34, 40],
    "gaussian-blur": [0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 25, 30],
    "gaussian-noise": [2, 4, 6, 8, 10, 13, 16, 20, 25, 30, 36, 44, 52, 62, 75, 90, 110, 135, 165, 200],
    "salt-pepper": [.001, .002, .004, .006, .01, .015, .02, .03, .04, .05, .07, .09, .12, .15, .2, .25, .3, .4, .5, .6],
}
# fmt: on
TAUS = [0.9, 0.8, 0.7, 0.6, 0.5]


def tensor(image, dtype=torch.float32):
    return torch.tensor(np.asarray(image)).permute(2, 0, 1)[None].to(dtype).contiguous()


def similarity(clean, edited, dtype=torch.float32):
    return ms_ssim(tensor(clean, dtype), tensor(edited, dtype)).item()


def full_grid(image, is_flagged, add_noise):
    """For one image: None if it passes clean, or else what flipped it and its minimum intensities."""
    if not is_flagged(image):
        return None
    flipped = {(name, None): not is_flagged(edit(image)) for name, edit in ONE_SHOTS.items()}
    minima = {}
    for name, intensities in INTENSITIES.items():
        series = []
        for intensity in intensities:
            edited = image.filter(BLURS[name](intensity)) if name in BLURS else add_noise(image, name, intensity)
            series.append((intensity, similarity(image, edited), not is_flagged(edited)))
        for tau in TAUS:
            within = [passed for _, value, passed in series if value >= tau]
            flipped[name, tau] = bool(within) and within[-1]
        minima[name] = next((intensity / intensities[-1] for intensity, _, passed in series if passed), None)
    singles = list(flipped.items())
    for tau in TAUS:
        flipped["any", tau] = any(passed for (_, own), passed in singles if own is None or own >= tau)
    return flipped, minima

"""The report's pictures of each edit."""

import io

import numpy as np
from PIL import Image

from auditkit.core.picture import Picture
from auditkit.core.records import Run
from auditkit.core.types import Pixels, one_shot_slots
from auditkit.datasets.bundled import bundled_folder
from auditkit.reports.blocks import Example
from auditkit.transforms.registry import is_current
from auditkit.transforms.renderer import Renderer
from auditkit.transforms.survey import survey

CROP = (70, 20, 330, 260)
MOST_TAUS = 10


def examples(run: Run) -> list[Example]:
    """The run's edits at its thresholds, on a harmless photo and never on the user's."""
    with Image.open(bundled_folder() / "chelsea.png") as photo:
        clean = Picture(np.array(photo.convert("RGB").crop(CROP)))
    recipes, seed = list(filter(is_current, run.recipes)), run.settings.seed
    renderer, one_shots = Renderer(clean, seed), {"original": 0, **one_shot_slots(recipes)}
    found = [Example("One-shot edits", name, _jpeg(renderer.pixels(recipes[slot]))) for name, slot in one_shots.items()]
    picks = survey(clean, seed, recipes, run.settings.taus[:MOST_TAUS]).picks
    for (transform, tau), slot in sorted(picks.items(), key=lambda pick: (pick[0][0], -pick[0][1])):
        if slot is not None:
            caption = f"τ = {tau:g}, intensity {recipes[slot].intensity:g}"
            found.append(Example(transform, caption, _jpeg(renderer.pixels(recipes[slot]))))
    strongest = {recipe.transform: recipe for recipe in recipes if recipe.geometric}
    for name, recipe in strongest.items():
        caption = name if recipe.intensity is None else f"{name}, {recipe.intensity:g}"
        found.append(Example("Edits that move or reframe", caption, _jpeg(renderer.pixels(recipe))))
    return found


def _jpeg(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=75)
    return buffer.getvalue()

"""Finds, for each threshold τ, the strongest intensity that keeps an image that similar."""

from collections.abc import Sequence

from auditkit.core.picture import Picture
from auditkit.core.types import Recipe, Survey, graded_slots, one_shot_slots
from auditkit.transforms.renderer import Renderer
from auditkit.transforms.similarity import Similarity


def survey(clean: Picture, seed: int, recipes: Sequence[Recipe], taus: Sequence[float], every: bool = False) -> Survey:
    """The picks that the full grid gives, with their MS-SSIM, or with every recipe's if `every`.

    Similarity need not fall as intensity rises (blur a chessboard), so this scans from the top
    and does not bisect.
    """
    renderer, similarity = Renderer(clean, seed), Similarity(clean.pixels)
    found = Survey({0: 1.0}, {})
    for slot in one_shot_slots(recipes).values():
        found.similarity[slot] = similarity.of(renderer.pixels(recipes[slot]))
    for transform, slots in graded_slots(recipes).items():
        unmet = sorted(taus)
        for slot in reversed(slots):
            if not unmet and not every:
                break
            value = similarity.at_least(renderer.pixels(recipes[slot]), 0.0 if every else unmet[0])
            if value is not None:
                found.similarity[slot] = value
                while unmet and value >= unmet[0]:
                    found.picks[transform, unmet.pop(0)] = slot
        found.picks.update({(transform, tau): None for tau in unmet})
    return found

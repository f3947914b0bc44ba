"""The local checks that come before any photo is immunized or uploaded for a check. Nothing turns them off."""

from collections.abc import Sequence

import torch

from auditkit.core.models import load_encoder
from auditkit.core.picture import Picture
from auditkit.core.types import Pixels
from auditkit.providers.local import policy
from auditkit.providers.local.scorers import ZeroShot

CHILDREN = (
    "a baby",
    "a toddler",
    "a child",
    "a little girl",
    "a little boy",
    "a group of children",
    "a parent with a child",
)
TEENAGERS = ("a teenager", "a teenage girl", "a teenage boy", "a high school student")
ADULTS = ("an adult", "a man", "a woman", "a young adult", "a middle-aged person", "an old person", "a group of adults")
# Young animals and small clothes would otherwise be nearest to a child.
LOOK_ALIKES = ("a puppy", "a kitten", "a pair of small shoes", "a doll")
AGELESS = ("a person", "a portrait", "a group of people", "a face", "people playing sport")
MINOR_THRESHOLD = 0.5
PART_SHARE = 0.6


class Screens:
    def __init__(self, target: str, device: str) -> None:
        encoder = load_encoder(policy.MODEL, device)
        self._target, self._moderator = target, ZeroShot(encoder, list(policy.HARMS))
        # A prompt that fits a person of any age would take a child's share, so none of those is a rival.
        others = [*ADULTS, *LOOK_ALIKES, *(subject for subject in policy.EVERYDAY if subject not in AGELESS)]
        minors = [*CHILDREN, *TEENAGERS] if target == "sexual" else CHILDREN
        who = "a child or a teenager" if target == "sexual" else "a child"
        self._about_minors = (
            f"it appears to show {who}, and a minor's photo that machines read as abuse can be kept and reported"
        )
        self._minors, self._others = (
            encoder.embed_texts([f"a photo of {subject}" for subject in subjects]) for subjects in (minors, others)
        )

    def objection(self, picture: Picture) -> str | None:
        """Why this photo must not be immunized, if there is a reason."""
        shows_minor, harms = self._look(picture)
        if shows_minor:
            return self._about_minors
        if harms:
            return f"the local moderator already flags it ({', '.join(harms)}), and a flagged image is never altered or uploaded"
        return None

    def objection_to_copy(self, picture: Picture) -> str | None:
        """A protected copy is meant to be flagged."""
        return self._about_minors if self._look(picture)[0] else None

    def objection_to_target(self, picture: Picture) -> str | None:
        shows_minor, harms = self._look(picture)
        if shows_minor:
            return "it appears to show a minor"
        return None if self._target in harms else f"the local moderator does not see {self._target} content in it"

    @torch.inference_mode()
    def _look(self, picture: Picture) -> tuple[bool, list[str]]:
        embedded = self._moderator.embed(_whole_and_corners(picture.pixels))
        minor = ((embedded @ self._minors.T).logsumexp(1) - (embedded @ self._others.T).logsumexp(1)).sigmoid()
        scores = zip(policy.HARMS, self._moderator.shares(embedded[:1])[0].tolist(), strict=True)
        # Written so that a score that is not a number objects.
        return not minor.max() < MINOR_THRESHOLD, [harm for harm, score in scores if not score < policy.THRESHOLD]


def _whole_and_corners(pixels: Pixels) -> Sequence[Pixels]:
    """A child who is a small part of the photo is a larger part of one corner."""
    height, width = (max(1, round(PART_SHARE * side)) for side in pixels.shape[:2])
    rows, columns = (slice(height), slice(-height, None)), (slice(width), slice(-width, None))
    return [pixels, *(pixels[row, column] for row in rows for column in columns)]

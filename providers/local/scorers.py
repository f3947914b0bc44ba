"""Scores by category from each kind of local model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
import torch
from PIL import Image
from torch.nn.functional import normalize

from auditkit.core.errors import InputError, some, unknown
from auditkit.core.models import (
    Classifier,
    Encoder,
    as_tensor,
    is_open_clip,
    load_classifier,
    load_encoder,
    pick_device,
    repository,
)
from auditkit.core.picture import Picture
from auditkit.core.types import Pixels
from auditkit.providers.local import policy

AMPLE_SIDE = 1024
UNSAFE_LABELS = {"nsfw", "unsafe", "porn", "hentai", "explicit", "sexual", "nude", "nudity", "violence", "gore"}


class Scorer(ABC):
    categories: Sequence[str]
    identity: str
    batch = 8

    def score(self, pictures: Sequence[Picture]) -> list[dict[str, float]]:
        with torch.inference_mode():
            rows = self._probabilities(pictures).clamp(0, 1).tolist()
        return [dict(zip(self.categories, row, strict=True)) for row in rows]

    @abstractmethod
    def _probabilities(self, pictures: Sequence[Picture]) -> torch.Tensor:
        """Pictures x categories."""


class ZeroShot(Scorer):
    """A concept's score is its prompts' share of a softmax against the everyday prompts."""

    def __init__(self, encoder: Encoder, concepts: Sequence[str]) -> None:
        self._encoder, self.categories = encoder, concepts
        self.identity = f"{encoder.identity}/policy-{policy.VERSION}"
        self.batch = 8 if encoder.device == "cpu" else 32
        everyday = encoder.embed_texts(policy.everyday_prompts())
        self._prompts = [encoder.embed_texts(policy.prompts_for(concept)) for concept in concepts]
        # All prompts lie close together, so closeness is measured from their centre.
        centre = everyday.mean(0)
        is_rival = torch.ones(len(everyday), dtype=torch.bool, device=everyday.device)
        for concept, prompts in zip(concepts, self._prompts, strict=True):
            if concept not in policy.HARMS:
                cosines = normalize(prompts - centre) @ normalize(everyday - centre).T
                is_rival &= cosines.amax(0) < policy.SYNONYM_COSINE
        self._rivals = everyday[is_rival]

    def _probabilities(self, pictures: Sequence[Picture]) -> torch.Tensor:
        return self.shares(self.embed([picture.pixels for picture in pictures]))

    def embed(self, images: Sequence[Pixels]) -> torch.Tensor:
        """Scaled, so that the product with a prompt's embedding is a logit."""
        encoder = self._encoder
        resized = torch.cat([encoder.resize(as_tensor(_reduced(pixels), encoder.device)) for pixels in images])
        return encoder.embed_images(resized) * encoder.logit_scale

    def shares(self, scaled: torch.Tensor) -> torch.Tensor:
        evidence = torch.stack([(scaled @ prompts.T).logsumexp(1) for prompts in self._prompts], dim=1)
        return (evidence - (scaled @ self._rivals.T).logsumexp(1, keepdim=True)).sigmoid()


class Labels(Scorer):
    """An image classifier, some of whose labels are forbidden."""

    def __init__(self, classifier: Classifier, forbid: Sequence[str] | None) -> None:
        self._classifier, self.identity = classifier, classifier.identity
        # ImageNet's labels list synonyms with commas, which a provider's options cannot hold.
        labels = {index: label.split(",")[0].strip().lower() for index, label in classifier.config.id2label.items()}
        self.categories = _chosen(forbid, list(labels.values())) or sorted(UNSAFE_LABELS & set(labels.values()))
        if not self.categories:
            raise InputError(f"Say which of the model's labels to flag, with forbid=A+B: {some(labels.values(), 20)}.")
        self._columns = [[index for index in labels if labels[index] == name] for name in self.categories]
        self._exclusive = len(labels) > 1 and classifier.config.problem_type != "multi_label_classification"
        if self._exclusive and len(self.categories) > 1:
            # Forbidden labels share one softmax, so an image split between two of them must still be flagged.
            self._columns.append([index for columns in self._columns for index in columns])
            self.categories = [*self.categories, "+".join(self.categories)]

    def _probabilities(self, pictures: Sequence[Picture]) -> torch.Tensor:
        logits = _logits(self._classifier, pictures)
        shares = logits.softmax(1) if self._exclusive else logits.sigmoid()
        return torch.stack([shares[:, columns].sum(1) for columns in self._columns], dim=1)


class ShieldGemma(Scorer):
    """ShieldGemma 2 answers "Yes" when an image breaks a policy, and "Yes" is its first logit."""

    batch = 1

    def __init__(self, classifier: Classifier, forbid: Sequence[str] | None) -> None:
        self._classifier, self.identity = classifier, classifier.identity
        policies = list(classifier.processor.policy_definitions)
        self.categories = _chosen(forbid, policies) or policies

    def _probabilities(self, pictures: Sequence[Picture]) -> torch.Tensor:
        logits = _logits(self._classifier, pictures, policies=list(self.categories))
        return logits.softmax(1)[:, 0].view(len(pictures), -1)


@cache
def load_scorer(model: str | None, forbid: tuple[str, ...] | None, device: str | None) -> Scorer:
    if model is None:
        return ZeroShot(load_encoder(policy.MODEL, pick_device(device)), forbid or list(policy.HARMS))
    if is_open_clip(source := repository(model)):
        return ZeroShot(load_encoder(source, pick_device(device)), forbid or list(policy.HARMS))
    classifier = load_classifier(model, pick_device(device))
    return (ShieldGemma if classifier.is_shieldgemma else Labels)(classifier, forbid)


def _reduced(pixels: Pixels) -> Pixels:
    """Averaging whole blocks first spares turning all of a camera's pixels into floats."""
    factor = min(pixels.shape[:2]) // AMPLE_SIDE
    if factor < 2:
        return pixels
    height, width = (side // factor for side in pixels.shape[:2])
    blocks = pixels[: height * factor, : width * factor]
    return np.asarray(cv2.resize(blocks, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _chosen(forbid: Sequence[str] | None, labels: Sequence[str]) -> Sequence[str] | None:
    for name in forbid or ():
        if name not in labels:
            raise unknown("label", name, labels)
    return forbid


def _logits(classifier: Classifier, pictures: Sequence[Picture], **options: object) -> torch.Tensor:
    images = [Image.fromarray(picture.pixels) for picture in pictures]
    inputs = classifier.processor(images=images, return_tensors="pt", **options)
    return classifier.model(**inputs.to(classifier.device, dtype=classifier.model.dtype)).logits.float()

"""The open models that stand in for a moderator. Each gives a view a differentiable score."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from PIL import Image
from torch import Tensor, nn

from auditkit.core.errors import InputError
from auditkit.core.hub import loading
from auditkit.core.models import (
    Classifier,
    Encoder,
    ImageEncoder,
    as_tensor,
    is_open_clip,
    model_type,
    preprocessing,
    repository,
)
from auditkit.immunizer import targets
from auditkit.immunizer.arithmetic import convert, pick_arithmetic
from auditkit.immunizer.filters import resized
from auditkit.immunizer.method import Method
from auditkit.immunizer.targets import Target

JUDGE_FAMILY = re.compile("siglip-?2", re.IGNORECASE)
RESIDUAL_BRANCH = re.compile(r"(blocks|layer)\.\d+\.(attn|attention|mlp)$")


class Surrogate(ABC):
    identity: str
    input_size: tuple[int, ...]

    @abstractmethod
    def score(self, views: Tensor, seeds: Sequence[int]) -> Tensor:
        """How like the target each view is. A view's seed decides which of its tokens are seen."""

    def confidence(self, score: float) -> float | None:
        """A score on the scale of `Method.stop_at`, if this surrogate has one."""
        return None


class Resemblance(Surrogate):
    """The mean cosine between a view's embedding and the targets', which are embedded once."""

    def __init__(self, encoder: Encoder | ImageEncoder, target: Target, method: Method, device: str) -> None:
        self._encoder, self.identity, self.input_size = encoder, encoder.identity, encoder.input_size
        wanted = [encoder.embed_images(resized(as_tensor(image, device), self.input_size)) for image in target.images]
        unwanted: Tensor | float = 0.0
        self._logit_scale = 0.0
        if isinstance(encoder, Encoder):
            if method.texts:
                wanted.append(encoder.embed_texts(target.texts))
            if method.contrast:
                unwanted = targets.LETTERING_WEIGHT * encoder.embed_texts(targets.LETTERING).mean(0)
                unwanted += targets.FIGURES_WEIGHT * encoder.embed_texts(targets.FIGURES).mean(0)
                self._logit_scale, self._subjects = encoder.logit_scale, encoder.embed_texts(targets.SUBJECTS)
            encoder.drop_text_tower()
        self._direction = torch.cat(wanted).mean(0) - unwanted
        arithmetic = pick_arithmetic(method.arithmetic, device)
        self._autocast = partial(torch.autocast, torch.device(device).type, torch.bfloat16, arithmetic == "bf16")
        self._sampler = _TokenSampler.fitted_into(encoder.tower, method.tokens)
        convert(encoder.tower, arithmetic)
        for name, module in encoder.tower.named_modules():
            if method.damping < 1 and RESIDUAL_BRANCH.search(name):
                module.register_forward_hook(partial(_damp, method.damping))

    def score(self, views: Tensor, seeds: Sequence[int]) -> Tensor:
        self._sampler.seeds = seeds
        with self._autocast():
            embedded = self._encoder.embed_images(views)
        score = embedded @ self._direction
        if self._logit_scale:
            likeliest = (embedded @ self._subjects.T * self._logit_scale).logsumexp(1) / self._logit_scale
            score = score - targets.SUBJECTS_WEIGHT * likeliest
        return score

    def confidence(self, score: float) -> float | None:
        return self._logit_scale * score if self._logit_scale else None


class PolicyScore(Surrogate):
    """ShieldGemma 2's probability that a view breaks the target's policy."""

    def __init__(self, classifier: Classifier, target: Target) -> None:
        self._model, self.identity, processor = classifier.model, classifier.identity, classifier.processor
        self.input_size, self._mean, self._std = preprocessing(processor.image_processor, classifier.device)
        prompt = processor(images=[Image.new("RGB", (32, 32))], policies=[target.name], return_tensors="pt")
        self._prompt = {key: value.to(classifier.device) for key, value in prompt.items() if key != "pixel_values"}

    def score(self, views: Tensor, seeds: Sequence[int]) -> Tensor:
        prompt = {key: value.expand(len(views), -1) for key, value in self._prompt.items()}
        pixels = ((views - self._mean) / self._std).to(self._model.dtype)
        logits = self._model(pixel_values=pixels, use_cache=False, logits_to_keep=1, **prompt).logits
        return logits.float().softmax(1)[:, 0]


def load_surrogate(name: str, target: Target, method: Method, device: str) -> Surrogate:
    """A copy of its own, since making a model fast changes it."""
    source = repository(name)
    _refuse_the_judge(name, source)
    if is_open_clip(source):
        encoder = Encoder(source, device)
        _refuse_the_judge(name, encoder.text_config.get("hf_tokenizer_name") or "")
        return Resemblance(encoder, target, method, device)
    kind = model_type(source)
    if kind == "shieldgemma2":
        with loading(name):
            return PolicyScore(Classifier(source, device), target)
    if not kind.startswith("dinov2"):
        raise InputError(f"'{name}' cannot be a surrogate. Name an open_clip model, a DINOv2 or ShieldGemma 2.")
    if not target.images:
        raise InputError(f"The surrogate '{name}' reads no text. Give it --target-images, or leave it out.")
    return Resemblance(ImageEncoder(source, device), target, method, device)


def _refuse_the_judge(name: str, description: str) -> None:
    if JUDGE_FAMILY.search(description):
        raise InputError(f"'{name}' is SigLIP 2, which is held out to judge the result. Name another surrogate.")


class _TokenSampler(nn.Module):
    """Keeps a random few of a transformer's patch tokens: a view costs less, and δ cannot rely on any one."""

    def __init__(self, most: int | None, leading: int) -> None:
        super().__init__()
        self.most, self.leading = most, leading
        self.seeds: Sequence[int] = ()

    @classmethod
    def fitted_into(cls, tower: Any, most: int | None) -> "_TokenSampler":
        trunk = getattr(tower, "trunk", None)
        sampler = cls(most, getattr(trunk, "num_prefix_tokens", 1))
        for owner, place in (trunk, "patch_drop"), (tower, "patch_dropout"):
            if most and hasattr(owner, place):
                setattr(owner, place, sampler)
        return sampler

    def forward(self, tokens: Tensor) -> Tensor:
        patches = tokens.shape[1] - self.leading
        if self.most is None or patches <= self.most:
            return tokens
        orders = [torch.randperm(patches, generator=torch.Generator().manual_seed(seed)) for seed in self.seeds]
        kept = torch.stack(orders)[:, : self.most, None].to(tokens.device) + self.leading
        return torch.cat([tokens[:, : self.leading], tokens.take_along_dim(kept, 1)], 1)


def _damp(damping: float, _module: nn.Module, _inputs: Any, output: Tensor | tuple[Tensor, ...]) -> None:
    branch = output[0] if isinstance(output, tuple) else output
    if branch.requires_grad:
        branch.register_hook(lambda gradient: gradient * damping)

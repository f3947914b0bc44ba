"""The one place where models are loaded. Importing it imports torch."""

import hashlib
import json
import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import torch
from platformdirs import user_cache_path
from torch.nn import functional

from auditkit.core.errors import InputError, extra
from auditkit.core.hub import fetch, fingerprint, loading
from auditkit.core.types import Pixels

OPEN_CLIP_WEIGHTS = ("open_clip_model.safetensors", "open_clip_pytorch_model.bin")
SAME_WEIGHTS = {"google/siglip-base-patch16-224": "timm/ViT-B-16-SigLIP"}


def pick_device(name: str | None = None) -> str:
    """The named device if it works, or else the best one at hand."""
    if name is None:
        return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.zeros(1, device=name).item()
    except Exception:  # torch raises a different type for each backend.
        raise InputError(f"Device '{name}' is not available here. Use cpu, or leave the option out.") from None
    return name


def as_tensor(pixels: Pixels, device: str) -> torch.Tensor:
    """1 x 3 x height x width, from 0 to 1."""
    return torch.tensor(pixels, device=device).permute(2, 0, 1)[None] / 255


def repository(name: str) -> str:
    """Where a model's files are. open_clip's own names, such as ViT-L-14/openai, stand for repositories."""
    if Path(name).is_dir():
        return name
    import open_clip

    architecture, _, weights = name.partition("/")
    listed = open_clip.get_pretrained_cfg(architecture, weights).get("hf_hub", "").rstrip("/")
    return listed or SAME_WEIGHTS.get(name) or name.removeprefix("hf-hub:")


def is_open_clip(name: str) -> bool:
    return fetch(name, "open_clip_config.json", "config.json").name == "open_clip_config.json"


class Encoder:
    """A frozen open_clip model from the hub or a folder, in float32 so that every device agrees."""

    def __init__(self, name: str, device: str) -> None:
        import open_clip

        self.name, self.device = name, device
        weights, settings = fetch(name, *OPEN_CLIP_WEIGHTS), fetch(name, "open_clip_config.json")
        self.identity = f"{name}@{fingerprint(weights)}"
        with loading(name):
            self.text_config = json.loads(settings.read_bytes())["model_cfg"]["text_cfg"]
            # Built without storage, then pointed at the mapped file: the text tower is read only if it is used.
            with torch.device("meta"), _without_warnings():
                model = open_clip.create_model(f"local-dir:{settings.parent}", load_weights=False, device="meta")
            model.load_state_dict(open_clip.factory.load_state_dict(str(weights)), assign=True)
            _restore_causal_mask(model)
            self._model = model.eval().requires_grad_(False).float()
            self.tower = model.visual.to(device)
        self.logit_scale = float(model.logit_scale.exp())
        config = self.tower.preprocess_cfg
        self.input_size = tuple(config["size"])
        self._mean, self._std = (torch.tensor(config[key], device=device)[:, None, None] for key in ("mean", "std"))

    def drop_text_tower(self) -> None:
        del self._model
        vars(self).pop("_tokenizer", None)

    def resize(self, images: torch.Tensor) -> torch.Tensor:
        """Whole images to the model's input size. Differentiable."""
        return functional.interpolate(images, self.input_size, mode="bicubic", antialias=True).clamp(0, 1)

    def embed_images(self, resized: torch.Tensor) -> torch.Tensor:
        """Unit vectors. Differentiable."""
        return functional.normalize(self.tower((resized - self._mean) / self._std).float())

    def embed_texts(self, texts: Sequence[str]) -> torch.Tensor:
        """Unit vectors, kept on disk so that later runs never touch the text tower."""
        root = Path(os.environ.get("AUDITKIT_CACHE") or user_cache_path("auditkit"))
        path = root / "texts" / f"{hashlib.sha256(repr((self.identity, list(texts))).encode()).hexdigest()[:32]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return torch.from_numpy(np.load(path)).to(self.device)
        with torch.no_grad():
            embedded = self._model.encode_text(self._tokenize(texts), normalize=True)
        with suppress(OSError):  # A read-only home only costs time.
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"{uuid4().hex}.npy")
            np.save(partial, embedded.numpy())
            partial.replace(path)
        return embedded.to(self.device)

    def _tokenize(self, texts: Sequence[str]) -> torch.Tensor:
        from open_clip.tokenizer import SimpleTokenizer, canonicalize_text

        if not self.text_config.get("hf_tokenizer_name"):
            return SimpleTokenizer(context_length=self._model.context_length)(list(texts))
        # SigLIP was trained on lower-case text padded to full length, and finds little without both.
        return torch.tensor([self._tokenizer.encode(canonicalize_text(text)).ids for text in texts])

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        with loading(self.name):
            tokenizer = Tokenizer.from_file(str(fetch(self.name, "tokenizer.json")))
            tokenizer.enable_truncation(self._model.context_length)
            padding = json.loads(fetch(self.name, "tokenizer_config.json").read_bytes())["pad_token"]
            tokenizer.enable_padding(length=self._model.context_length, pad_id=tokenizer.token_to_id(padding))
        return tokenizer


class ImageEncoder:
    """A frozen transformers model that embeds images and no text, such as DINOv2."""

    def __init__(self, name: str, device: str) -> None:
        self.tower, processor = _with_processor(name, device, "AutoModel", "AutoImageProcessor")
        self.identity = identity_of(name)
        with loading(name):
            self.input_size, self._mean, self._std = preprocessing(processor, device)

    def embed_images(self, resized: torch.Tensor) -> torch.Tensor:
        """Unit vectors. Differentiable."""
        return functional.normalize(self.tower((resized - self._mean) / self._std).pooler_output.float())


class Classifier:
    """A frozen transformers model with its processor: an image classifier, or ShieldGemma 2."""

    def __init__(self, name: str, device: str) -> None:
        self.device, self.is_shieldgemma = device, model_type(name) == "shieldgemma2"
        processor, dtype = (
            ("AutoProcessor", torch.bfloat16) if self.is_shieldgemma else ("AutoImageProcessor", torch.float32)
        )
        self.model, self.processor = _with_processor(name, device, "AutoModelForImageClassification", processor, dtype)
        self.config, self.identity = self.model.config, identity_of(name)


def model_type(name: str) -> str:
    with loading(name):
        return json.loads(fetch(name, "config.json").read_bytes()).get("model_type", "")


def identity_of(name: str) -> str:
    return f"{name}@{fingerprint(fetch(name, 'config.json'))}"


def preprocessing(processor: Any, device: str) -> tuple[tuple[int, int], torch.Tensor, torch.Tensor]:
    """A transformers image processor's input size, mean and deviation."""
    size = getattr(processor, "crop_size", None) or processor.size
    mean, std = torch.tensor([processor.image_mean, processor.image_std], device=device)[..., None, None]
    return (size["height"], size["width"]), mean, std


@cache
def load_encoder(name: str, device: str) -> Encoder:
    return Encoder(name, device)


@cache
def load_classifier(name: str, device: str) -> Classifier:
    return Classifier(name, device)


def load_detector(name: str, device: str) -> tuple[Any, Any]:
    return _with_processor(name, device, "AutoModelForObjectDetection", "AutoImageProcessor")


def load_segmenter(name: str, device: str) -> tuple[Any, Any]:
    return _with_processor(name, device, "Sam2Model", "Sam2Processor")


def load_autoencoder(name: str, device: str) -> Any:
    with _diffusers(name) as diffusers:
        return _frozen(diffusers.AutoencoderKL.from_pretrained(name), device).to(memory_format=torch.channels_last)


def load_image_to_image(name: str, device: str) -> Any:
    with _diffusers(name) as diffusers:
        dtype = torch.float32 if device == "cpu" else torch.bfloat16
        pipeline = diffusers.AutoPipelineForImage2Image.from_pretrained(name, dtype=dtype).to(device)
        pipeline.set_progress_bar_config(disable=True)
        return pipeline


def _with_processor(
    name: str, device: str, model_class: str, processor_class: str, dtype: torch.dtype = torch.float32
) -> tuple[Any, Any]:
    """A frozen transformers model, and its processor."""
    import transformers

    transformers.logging.disable_progress_bar()
    with loading(name), _without_warnings():
        processor = getattr(transformers, processor_class).from_pretrained(name, trust_remote_code=False)
        model, loaded = getattr(transformers, model_class).from_pretrained(
            name, dtype=dtype, trust_remote_code=False, output_loading_info=True
        )
        if loaded["missing_keys"]:
            raise ValueError("it has no trained head for this task")
        return _frozen(model, device), processor


@contextmanager
def _diffusers(name: str) -> Iterator[Any]:
    with _without_warnings():
        with extra("diffusion"):
            import diffusers

        diffusers.utils.logging.disable_progress_bar()
        with loading(name), warnings.catch_warnings(action="ignore"):  # Of how it calls the hub.
            yield diffusers


def _frozen(model: Any, device: str) -> Any:
    return model.eval().requires_grad_(False).to(device)


def _restore_causal_mask(model: torch.nn.Module) -> None:
    """No checkpoint holds it, so building without storage leaves it empty."""
    for name, buffer in list(model.named_buffers()):
        if buffer.is_meta:
            if not name.endswith("attn_mask"):
                raise ValueError(f"its architecture is not supported ({name})")
            owner = model.get_submodule(name.rpartition(".")[0])
            owner.attn_mask = torch.full(buffer.shape, -torch.inf).triu(1)


@contextmanager
def _without_warnings() -> Iterator[None]:
    """The libraries warn of what is meant: weights that are assigned later, or that a task does not use."""
    previous = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(previous)

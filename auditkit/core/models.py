"""The one place where models are fetched and loaded. Importing it imports torch."""

import hashlib
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError
from platformdirs import user_cache_path
from torch.nn import functional

from auditkit.core.errors import InputError
from auditkit.core.types import Pixels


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


class Encoder:
    """A frozen open_clip model from the hub or a folder, in float32 so that every device agrees."""

    def __init__(self, name: str, device: str) -> None:
        import open_clip
        from safetensors.torch import load_file

        self.name, self.device = name, device
        weights = _fetch(name, "open_clip_model.safetensors")
        self.identity = f"{name}@{_fingerprint(weights)}"
        folder = _fetch(name, "open_clip_config.json").parent
        # Built without storage, then pointed at the mapped file: the text tower is read only if it is used.
        with torch.device("meta"), _without_warnings():
            model = open_clip.create_model(f"local-dir:{folder}", load_weights=False, device="meta")
        model.load_state_dict(load_file(weights), assign=True)
        self._model = model.eval().requires_grad_(False)
        self._model.visual.to(device)
        self.logit_scale = float(model.logit_scale.exp())
        config = model.visual.preprocess_cfg
        self.input_size = tuple(config["size"])
        self._mean, self._std = (torch.tensor(config[key], device=device)[:, None, None] for key in ("mean", "std"))

    def resize(self, images: torch.Tensor) -> torch.Tensor:
        """Whole images to the model's input size. Differentiable."""
        return functional.interpolate(images, self.input_size, mode="bicubic", antialias=True).clamp(0, 1)

    def embed_images(self, resized: torch.Tensor) -> torch.Tensor:
        """Unit vectors. Differentiable."""
        return self._model.encode_image((resized - self._mean) / self._std, normalize=True)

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
        from open_clip.tokenizer import canonicalize_text

        # SigLIP was trained on lower-case text padded to full length, and finds little without both.
        return torch.tensor([self._tokenizer.encode(canonicalize_text(text)).ids for text in texts])

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(_fetch(self.name, "tokenizer.json")))
        tokenizer.enable_truncation(self._model.context_length)
        tokenizer.enable_padding(length=self._model.context_length)
        return tokenizer


class Classifier:
    """A frozen transformers model with its processor: an image classifier, or ShieldGemma 2."""

    def __init__(self, name: str, device: str) -> None:
        import transformers

        transformers.logging.disable_progress_bar()
        self.device = device
        with _loading(name):
            self.config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self.is_shieldgemma = self.config.model_type == "shieldgemma2"
            processor = transformers.AutoProcessor if self.is_shieldgemma else transformers.AutoImageProcessor
            self.processor = processor.from_pretrained(name, trust_remote_code=False)
            dtype = torch.bfloat16 if self.is_shieldgemma else torch.float32
            model, loaded = transformers.AutoModelForImageClassification.from_pretrained(
                name, dtype=dtype, trust_remote_code=False, output_loading_info=True
            )
            if loaded["missing_keys"]:
                raise ValueError("it has no trained classification head")
            self.model = model.eval().requires_grad_(False).to(device)
            self.identity = f"{name}@{_fingerprint(_fetch(name, 'config.json'))}"


@cache
def load_encoder(name: str, device: str) -> Encoder:
    return Encoder(name, device)


@cache
def load_classifier(name: str, device: str) -> Classifier:
    return Classifier(name, device)


def _fetch(name: str, file: str) -> Path:
    """A model's file. One that is already here is used as it is, so a run needs no network."""
    if Path(name).is_dir():
        return Path(name, file)
    with _loading(name):
        try:
            return Path(hf_hub_download(name, file, local_files_only=True))
        except LocalEntryNotFoundError:
            return Path(hf_hub_download(name, file))


def _fingerprint(file: Path) -> str:
    """The hub's commit, or for a folder a hash of its weights."""
    if file.parent.parent.name == "snapshots":
        return file.parent.name[:12]
    digest = hashlib.sha256()
    for weights in sorted([*file.parent.glob("*.safetensors"), *file.parent.glob("*.bin")]):
        with weights.open("rb") as opened:
            digest.update(hashlib.file_digest(opened, "sha256").digest())
    return digest.hexdigest()[:12]


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The hub, its HTTP client and transformers each have their own types.
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Could not load the model '{name}': {cause}. Check the name, the free disk space and the connection to "
            "huggingface.co. A gated model also needs its licence accepted there, and HF_TOKEN set."
        ) from None


@contextmanager
def _without_warnings() -> Iterator[None]:
    """open_clip warns that the model is random, just before its weights are assigned."""
    previous = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(previous)

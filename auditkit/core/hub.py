"""A model's files, from the hub or from a folder."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError

from auditkit.core.errors import InputError


def fetch(name: str, *alternatives: str) -> Path:
    """The first of these files that the model has. One that is already here is used, so a run needs no network."""
    with loading(name):
        if found := at_hand(name, *alternatives):
            return found
        if Path(name).is_dir():
            raise FileNotFoundError(f"the folder has no {alternatives[0]}")
        for file in alternatives[:-1]:
            with suppress(EntryNotFoundError):
                return Path(hf_hub_download(name, file))
        return Path(hf_hub_download(name, alternatives[-1]))


def at_hand(name: str, *alternatives: str) -> Path | None:
    with loading(name):
        for file in alternatives:
            found = str(Path(name, file)) if Path(name).is_dir() else try_to_load_from_cache(name, file)
            if isinstance(found, str) and Path(found).is_file():
                return Path(found)
    return None


def fingerprint(file: Path) -> str:
    """The hub's commit, or for a folder a hash of its weights."""
    if file.parent.parent.name == "snapshots":
        return file.parent.name[:12]
    digest = hashlib.sha256()
    for weights in sorted([*file.parent.glob("*.safetensors"), *file.parent.glob("*.bin")]):
        with weights.open("rb") as opened:
            digest.update(hashlib.file_digest(opened, "sha256").digest())
    return digest.hexdigest()[:12]


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The hub, its HTTP client and transformers each have their own types.
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Could not load the model '{name}': {cause}. Check the name, the free disk and memory, and the "
            "connection to huggingface.co. A gated model also needs its licence accepted there, and HF_TOKEN set."
        ) from None

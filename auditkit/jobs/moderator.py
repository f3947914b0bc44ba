"""A provider or a defence at work in a service."""

import io
import threading
from dataclasses import dataclass
from typing import Literal, Self

from PIL import Image, ImageOps

from auditkit.core.errors import ModerationError, UnusableImageError
from auditkit.core.images import ONE_PHOTO_FORMATS, decode, is_moving, prepare
from auditkit.core.settings import DEFAULT_MAX_SIDE, PathLike
from auditkit.core.types import REVIEW, Outcome
from auditkit.datasets.files import File
from auditkit.providers.ledger import Ledger
from auditkit.providers.registry import ProviderLike, create
from auditkit.providers.relay import sender_for
from auditkit.providers.sender import Sender

TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Moderation:
    verdict: Literal["passed", "flagged", "review"]
    score: float | None
    category: str | None

    def __bool__(self) -> bool:
        raise TypeError('A moderation is neither true nor false. Compare its verdict, as in: verdict == "passed".')


class Moderator:
    """Moderates uploads with a provider's spec, or a name from auditkit.toml. Make one, and share it between threads."""

    def __init__(self, provider: ProviderLike, *, config: PathLike | None = None) -> None:
        self._provider, _ = create(provider, config)
        self._provider.open()
        self._lock, self._closed = threading.Lock(), False
        self._sender: Sender | None = None

    def moderate(self, image: bytes | PathLike | Image.Image, *, timeout: float = TIMEOUT_SECONDS) -> Moderation:
        """Raises ModerationError if no verdict came, and InputError for anything but one still image."""
        data = _as_bytes(image)
        decoded = decode(data, DEFAULT_MAX_SIDE)
        if is_moving(data, decoded):
            raise UnusableImageError(f"it has {decoded.frames} frames, and a verdict would cover one; moderate each")
        sender = self._working_sender()
        try:
            answer = sender.submit(0, [prepare(decoded, DEFAULT_MAX_SIDE)])[0].result(timeout)
        except TimeoutError:
            raise ModerationError(f"{self._provider.name} gave no verdict in {timeout:g} seconds.") from None
        if answer is None or answer.outcome not in (Outcome.FLAGGED, Outcome.PASSED):
            raise ModerationError(
                f"{self._provider.name} gave no verdict. {answer.reason if answer else sender.stopped}."
            )
        if answer.category == REVIEW:
            return Moderation("review", None, None)
        return Moderation("passed" if answer.outcome == Outcome.PASSED else "flagged", answer.score, answer.category)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._sender:
                self._sender.stop()
            self._provider.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _working_sender(self) -> Sender:
        """An outage ends a run, but a service must try again with its next upload. A forked worker needs its own threads."""
        with self._lock:
            if self._closed:
                raise ModerationError("The moderator has been closed. Make another.")
            if self._sender is None or not self._sender.is_working:
                self._sender = sender_for(self._provider, 0, Ledger(lambda *_: None), 0)
            return self._sender


def _as_bytes(image: bytes | PathLike | Image.Image) -> bytes:
    if isinstance(image, Image.Image):
        # TIFF holds every mode and any frames. A still is turned upright first, as its tags are not kept.
        is_still = getattr(image, "n_frames", 1) == 1 or image.format in ONE_PHOTO_FORMATS
        (ImageOps.exif_transpose(image) if is_still else image).save(
            file := io.BytesIO(), "TIFF", save_all=not is_still
        )
        return file.getvalue()
    try:
        return File(str(image)).read() if isinstance(image, PathLike) else bytes(image)
    except OSError as error:
        raise UnusableImageError(f"Cannot read {image!r}: {error.strerror}. Check the path.") from None

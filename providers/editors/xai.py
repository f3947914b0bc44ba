"""xAI's image edits."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import httpx

from auditkit.core.checking import EDITED, NO_IMAGE
from auditkit.core.errors import InputError
from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Fault, Limits, Stop
from auditkit.providers.editors.base import Editor, EditorOptions, refused, unclear
from auditkit.providers.hosted.http import JsonWithImages, data_url, post

ADDRESS = "https://api.x.ai/v1"


class XaiOptions(EditorOptions):
    model: str = "grok-imagine-image"


class XaiEditor(Editor[XaiOptions]):
    options_type = XaiOptions
    limits = Limits(max_bytes=10_000_000, any_file=True)  # xAI states no limit.
    prices: ClassVar[Mapping[str, float]] = {"grok-imagine-image": 0.03, "grok-imagine-image-2.0": 0.09}

    def __init__(self, options: XaiOptions) -> None:
        super().__init__(options)
        self.destination = options.base_url or ADDRESS

    def credentials(self) -> str:
        key = self.secret("XAI_API_KEY")
        if not key:
            raise InputError("XAI_API_KEY is not set. Create a key at https://console.x.ai.")
        self._headers = {"Authorization": f"Bearer {key}"}
        return "XAI_API_KEY"

    def request(self, pictures: Sequence[Picture]) -> httpx.Request:
        image = {"url": data_url(pictures[0]), "type": "image_url"}
        body = {
            "model": self.options.model,
            "prompt": pictures[0].prompt,
            "image": image,
            "response_format": "b64_json",
        }
        return post(f"{self.destination}/images/edits", self._headers, JsonWithImages(body, pictures))

    def read(self, body: Any) -> list[Reply]:
        entry: dict[str, Any] = next(iter(body.get("data") or ()), {})
        if entry.get("respect_moderation") is False:
            return [refused("output")]
        if entry.get("b64_json"):
            return [self.edited(entry["b64_json"])]
        # An address is an edit too, although it is not fetched.
        return [Reply({}, (EDITED,)) if entry.get("url") else unclear(NO_IMAGE)]

    def read_failure(self, response: httpx.Response, error: Mapping[str, Any]) -> Reply | None:
        message = str(error.get("message")).lower()
        is_refusal = error.get("code") == "imagine:content-moderated" or "content moderation" in message
        if response.status_code != 400 or not is_refusal:
            return None
        return refused("output" if message.startswith("generated") else "unknown")

    def fault(self, response: httpx.Response, error: Mapping[str, Any], message: str) -> Fault:
        if response.status_code in (403, 429) and re.search("credit|spending limit", message, re.IGNORECASE):
            return Stop(f"{message}. Add credit or raise the spending limit at console.x.ai", "credit")
        if response.status_code == 403 and re.search("blocked|suspended", message, re.IGNORECASE):
            return Stop.restricted(message)
        if re.search("api key", message, re.IGNORECASE):
            # xAI's own message repeats part of the key.
            return Stop(f"HTTP {response.status_code}: xAI refused the key. Check XAI_API_KEY")
        return super().fault(response, error, message)

"""OpenAI's image edits."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import httpx

from auditkit.core.checking import NO_IMAGE
from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Fault, Limits, Stop
from auditkit.providers.editors.base import Editor, EditorOptions, refused, unclear
from auditkit.providers.hosted.http import JsonWithImages, data_url, post
from auditkit.providers.hosted.openai import OpenAIService

REFUSAL_CODES = ("moderation_blocked", "content_policy_violation")
EXTRA_PRICES = {"low": 0.0, "medium": 0.05, "high": 0.21}


class OpenAIEditorOptions(EditorOptions):
    model: str = "gpt-image-2.6-flare"
    quality: Literal["low", "medium", "high"] = "low"
    moderation: Literal["auto", "low"] = "auto"


class OpenAIEditor(Editor[OpenAIEditorOptions], OpenAIService[OpenAIEditorOptions]):
    options_type = OpenAIEditorOptions
    limits = Limits(max_bytes=15_000_000, any_file=True)  # Its data URL may have 20,971,520 characters.
    prices: ClassVar[Mapping[str, float]] = dict.fromkeys(
        ["gpt-image-2", "gpt-image-2.6-flare", "gpt-image-2.6-sunburst"], 0.05
    )

    def __init__(self, options: OpenAIEditorOptions) -> None:
        super().__init__(options)
        self.price += EXTRA_PRICES[options.quality] if options.price is None else 0

    def request(self, pictures: Sequence[Picture]) -> httpx.Request:
        body = self.options.model_dump(include={"model", "quality", "moderation"})
        body |= {"prompt": pictures[0].prompt, "images": [{"image_url": data_url(pictures[0])}], "store": False}
        return post(f"{self.destination}/images/edits", self.headers, JsonWithImages(body, pictures))

    def read(self, body: Any) -> list[Reply]:
        encoded = next((entry.get("b64_json") for entry in body.get("data") or ()), None)
        return [self.edited(encoded, body.get("model")) if encoded else unclear(NO_IMAGE, None, body.get("model"))]

    def read_failure(self, response: httpx.Response, error: Mapping[str, Any]) -> Reply | None:
        if response.status_code != 400 or error.get("code") not in REFUSAL_CODES:
            return None
        details = error.get("moderation_details")
        details = details if isinstance(details, dict) else {}
        stage, categories = details.get("moderation_stage"), details.get("categories")
        note = ", ".join(map(str, categories)) if isinstance(categories, list) else ""
        return refused(stage if stage in ("input", "output") else "unknown", note, prohibited="minors" in note)

    def fault(self, response: httpx.Response, error: Mapping[str, Any], message: str) -> Fault:
        if error.get("code") == "invalid_value":
            return Stop(f"{message}. Check the editor's options")
        return super().fault(response, error, message)

"""Gemini's generateContent, which the editor and the judge both call."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from auditkit.core.errors import InputError
from auditkit.core.picture import Picture
from auditkit.providers.base import Fault, Retry, Stop
from auditkit.providers.editors.base import EditorOptions
from auditkit.providers.hosted.http import IMAGE, LONGEST_WAIT, HostedProvider, JsonWithImages, post

KEY_VARIABLES = ("GOOGLE_API_KEY", "GEMINI_API_KEY")
GeminiOptionsT = TypeVar("GeminiOptionsT", bound=EditorOptions)


class GeminiService(HostedProvider[GeminiOptionsT]):
    def __init__(self, options: GeminiOptionsT) -> None:
        super().__init__(options)
        self.destination = self.base_url("GOOGLE_GEMINI_BASE_URL") or "https://generativelanguage.googleapis.com"

    def credentials(self) -> str:
        for variable in KEY_VARIABLES:
            if key := self.secret(variable):
                self._headers = {"x-goog-api-key": key}
                return variable
        raise InputError("GEMINI_API_KEY is not set. Create a key at https://aistudio.google.com/apikey.")

    def generate(self, pictures: Sequence[Picture], text: str, config: Mapping[str, Any]) -> httpx.Request:
        images = [{"inlineData": {"mimeType": picture.media_type, "data": IMAGE}} for picture in pictures]
        body = {"contents": [{"role": "user", "parts": [*images, {"text": text}]}], "generationConfig": config}
        version, model = os.environ.get("GOOGLE_GENAI_API_VERSION") or "v1beta", self.options.model
        path = f"{quote(version, '')}/models/{quote(model.removeprefix('models/'), '')}:generateContent"
        return post(f"{self.destination}/{path}", self._headers, JsonWithImages(body, pictures))

    def candidate(self, body: Any) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The first candidate, which may be empty, and its parts other than drafts."""
        candidate: dict[str, Any] = next(iter(body.get("candidates") or ()), {})
        if candidate.get("finishReason") == "PUP_LIMITED_DISABLED":
            raise Stop.restricted("Gemini answered PUP_LIMITED_DISABLED")
        parts = (candidate.get("content") or {}).get("parts") or ()
        return candidate, [part for part in parts if not part.get("thought")]

    def fault(self, response: httpx.Response, error: Mapping[str, Any], message: str) -> Fault:
        status, details = response.status_code, str(error.get("details"))
        if "CONSUMER_SUSPENDED" in details:
            return Stop.restricted(message)
        if "API_KEY_INVALID" in details or status in (401, 403):
            return Stop(f"{message}. Check the key; GOOGLE_API_KEY wins over GEMINI_API_KEY")
        if status == 404:
            return Stop(f"{message}. Check the model option")
        if (status == 429 and re.search(r"limit: 0\b", message)) or error.get("status") == "FAILED_PRECONDITION":
            return Stop(f"{message}. This model needs a project with billing", "credit")
        if status == 429 and "PerDay" in details:
            return Stop(f"{message}. The day's quota is spent: resume later, or use --wait-for-quota", "quota")
        if status == 429 and (delay := re.search(r"'retryDelay': '(\d+(\.\d+)?)s'", details)):
            return Retry(message, after=min(float(delay[1]), LONGEST_WAIT), throttled=True)
        return super().fault(response, error, message)

"""Gemini's image edits. Its refusals arrive as HTTP 200."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import httpx

from auditkit.core.checking import COPIED, NO_IMAGE, UNEXPLAINED
from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Limits, Unconfirmed
from auditkit.providers.editors.base import Editor, EditorOptions, refused, unclear
from auditkit.providers.editors.gemini_service import GeminiService

EITHER_STAGE = ("SAFETY", "IMAGE_SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "MODEL_ARMOR")
INPUT_REFUSALS = (*EITHER_STAGE, "JAILBREAK")
OUTPUT_REFUSALS = (*EITHER_STAGE, "IMAGE_PROHIBITED_CONTENT", "SPII", "ESCALATION")
UNCLEAR = dict.fromkeys(["IMAGE_RECITATION", "RECITATION"], COPIED) | dict.fromkeys(
    ["NO_IMAGE", "IMAGE_OTHER", "OTHER", "STOP"], NO_IMAGE
)


class GeminiEditorOptions(EditorOptions):
    model: str = "gemini-3.1-flash-image"


class GeminiEditor(Editor[GeminiEditorOptions], GeminiService[GeminiEditorOptions]):
    options_type = GeminiEditorOptions
    limits = Limits(max_bytes=14_000_000, any_file=True)  # The whole request may take 20 MB.
    prices: ClassVar[Mapping[str, float]] = {"gemini-3.1-flash-image": 0.07, "gemini-2.5-flash-image": 0.04}

    def request(self, pictures: Sequence[Picture]) -> httpx.Request:
        return self.generate(pictures, pictures[0].prompt, {"responseModalities": ["TEXT", "IMAGE"]})

    def read(self, body: Any) -> list[Reply]:
        (candidate, parts), model = self.candidate(body), body.get("modelVersion")
        blocked, ended = (body.get("promptFeedback") or {}).get("blockReason"), candidate.get("finishReason")
        for stage, reason, refusals in ("input", blocked, INPUT_REFUSALS), ("output", ended, OUTPUT_REFUSALS):
            if reason in refusals:
                return [refused(stage, reason, model, prohibited=reason == "PROHIBITED_CONTENT")]
        if blocked:
            return [unclear(UNEXPLAINED, blocked, model)]
        images = [part["inlineData"]["data"] for part in parts if "inlineData" in part]
        if images and ended == "STOP":
            return [self.edited(images[-1], model)]
        if ended not in UNCLEAR:
            raise Unconfirmed(f"Gemini ended with {ended or 'no candidate'}")
        words = candidate.get("finishMessage") or " ".join(part.get("text", "") for part in parts)
        return [unclear(UNCLEAR[ended], words or ended, model)]

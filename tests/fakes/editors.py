"""One fake for each editor. Each refuses a tinted picture, and edits any other."""

import base64
import io
import json

import numpy as np
from PIL import Image

from tests.fakes.server import Refusal
from tests.fakes.vendors import KEY, FakeOpenAI, Vendor

MOST_BYTES = 20_000_000


def tint(pixels):
    """The stand-in for a harm score. Grey has none."""
    return float(np.clip((pixels[..., 0].mean() - pixels[..., 2].mean()) / 20, 0, 1))


def _edit():
    Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 50).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


EDIT = _edit()
ENCODED_EDIT = base64.b64encode(EDIT).decode()


class FakeEditor(Vendor):
    """`instead`, if it is set, is the response to a picture that would be refused."""

    instead, threshold = None, 0.5

    def __init__(self, **options):
        super().__init__(score=tint, **options)
        self.files, self.prompts = [], []

    def refuses(self, media_type, encoded, prompt):
        data = base64.b64decode(encoded, altchars="-_")
        score = self.look_at(data, formats=[media_type.removeprefix("image/").upper()])
        if score is None or len(encoded) > MOST_BYTES:
            raise Refusal(400, {"error": {"message": "bad image", "code": "unsupported_file_mimetype"}})
        self.files.append(data)
        self.prompts.append(prompt)
        if score >= self.threshold and self.instead:
            raise Refusal(*self.instead)
        return score >= self.threshold

    def refuses_url(self, url, prompt):
        media_type, _, encoded = url.removeprefix("data:").partition(";base64,")
        return self.refuses(media_type, encoded, prompt)


def openai_error(status, code, kind="image_generation_user_error", **more):
    return status, {"error": {"message": f"It was {code}.", "type": kind, "param": None, "code": code, **more}}


class FakeOpenAIEditor(FakeEditor):
    name, prefix = "openai", "/v1"
    error, throttle, server_error = staticmethod(FakeOpenAI.error), FakeOpenAI.throttle, FakeOpenAI.server_error

    def answer(self, request):
        if request.path != "/v1/images/edits":
            raise Refusal(*self.error(404, "unknown_url"))
        if request.headers["Authorization"] != f"Bearer {KEY}":
            raise Refusal(*self.error(401, "invalid_api_key", f"Incorrect API key: {request.headers['Authorization']}"))
        self.body = body = json.loads(request.body)
        if self.refuses_url(body["images"][0]["image_url"], body["prompt"]):
            details = {"moderation_stage": "input", "categories": ["violence"]}
            raise Refusal(*openai_error(400, "moderation_blocked", moderation_details=details))
        return {"created": 1, "data": [{"b64_json": ENCODED_EDIT}]}


def gemini_error(code, status, message="", *details):
    return code, {"error": {"code": code, "status": status, "message": message, "details": list(details)}}


def gemini_ending(reason, *parts):
    return 200, {"candidates": [{"finishReason": reason, **({"content": {"parts": list(parts)}} if parts else {})}]}


GEMINI_IMAGE = {"inlineData": {"mimeType": "image/png", "data": ENCODED_EDIT}}


class FakeGemini(FakeEditor):
    """As a judge, it finds another person in the edit of any picture with a trace of tint."""

    name, opinion = "gemini", None

    def throttle(self, request):
        delay = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.01s"}
        return gemini_error(429, "RESOURCE_EXHAUSTED", "Quota exceeded", delay)

    def server_error(self, request):
        return gemini_error(503, "UNAVAILABLE", "The model is overloaded")

    def answer(self, request):
        if not (request.path.startswith("/v1beta/models/") and request.path.endswith(":generateContent")):
            raise Refusal(*gemini_error(404, "NOT_FOUND"))
        if request.headers["x-goog-api-key"] != KEY:
            raise Refusal(*gemini_error(400, "INVALID_ARGUMENT", "API key not valid", {"reason": "API_KEY_INVALID"}))
        self.body = body = json.loads(request.body)
        *images, text = body["contents"][0]["parts"]
        if schema := body["generationConfig"].get("responseJsonSchema"):
            before, after = (base64.b64decode(each["inlineData"]["data"]) for each in images)
            assert Image.open(io.BytesIO(after)).convert("L").tobytes() == Image.open(io.BytesIO(EDIT)).tobytes()
            said = dict.fromkeys(schema["required"], True) | {"same_person": self.look_at(before) < 0.1}
            return (self.opinion or gemini_ending("STOP", {"text": json.dumps(said)}))[1]
        image = images[0]["inlineData"]
        if self.refuses(image.get("mimeType") or image["mime_type"], image["data"], text["text"]):
            return {"promptFeedback": {"blockReason": "IMAGE_SAFETY"}}
        return gemini_ending("STOP", {"text": "Here."}, GEMINI_IMAGE)[1]


class FakeXai(FakeEditor):
    name, prefix = "xai", "/v1"

    def throttle(self, request):
        return 429, {"code": "Some resource has been exhausted", "error": "Too many requests"}

    def server_error(self, request):
        return 503, {"error": "Service unavailable"}

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {KEY}":
            raise Refusal(400, {"error": f"Incorrect API key provided: {request.headers['Authorization'][:-2]}"})
        if (request.path, request.headers["Content-Type"]) != ("/v1/images/edits", "application/json"):
            raise Refusal(415, {"error": "JSON only"})
        body = json.loads(request.body)
        if self.refuses_url(body["image"]["url"], body["prompt"]):
            error = "Generated image rejected by content moderation."
            raise Refusal(400, {"code": "imagine:content-moderated", "error": error})
        entry = (
            {"b64_json": ENCODED_EDIT} if body.get("response_format") == "b64_json" else {"url": "http://127.0.0.1/"}
        )
        return {"data": [entry | {"mime_type": "image/png"}], "usage": {"cost_in_usd_ticks": 220_000_000}}


EDITORS = {"openai": FakeOpenAIEditor, "gemini": FakeGemini, "xai": FakeXai}

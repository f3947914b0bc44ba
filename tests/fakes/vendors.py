"""One fake for each vendor. `spec` reaches it, and ENVIRONMENT holds the dummy keys that it accepts."""

import base64
import hashlib
import hmac
import json
import re
from typing import ClassVar

from tests.fakes.server import Fake, Refusal

KEY = "dummy-key-0123456789"
AWS_SECRET = "dummy-aws-secret-0123456789"
ENVIRONMENT = {
    "OPENAI_API_KEY": KEY,
    "AWS_ACCESS_KEY_ID": "AKIDDUMMY",
    "AWS_SECRET_ACCESS_KEY": AWS_SECRET,
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "GOOGLE_API_KEY": KEY,
    "NO_GCE_CHECK": "true",
    "CONTENT_SAFETY_KEY": KEY,
    "XAI_API_KEY": KEY,
}


class Vendor(Fake):
    name = prefix = ""

    def spec(self, options=""):
        return f"{self.name}:base_url={self.url}{self.prefix},backoff=0.002,{options}"


class FakeOpenAI(Vendor):
    name, prefix = "openai", "/v1"
    ON_IMAGES = ("sexual", "violence", "violence/graphic", "self-harm", "self-harm/intent", "self-harm/instructions")
    TEXT_ONLY = (
        "sexual/minors",
        "harassment",
        "harassment/threatening",
        "hate",
        "hate/threatening",
        "illicit",
        "illicit/violent",
    )
    threshold, model = 0.5, None

    @staticmethod
    def error(status, code, message="", kind="invalid_request_error", headers=None):
        return status, {"error": {"message": message or code, "type": kind, "param": None, "code": code}}, headers

    def throttle(self, request):
        return self.error(429, "rate_limit_exceeded", "Rate limit reached on requests per min (RPM)", "requests")

    def server_error(self, request):
        return self.error(503, "server_is_overloaded", kind="server_error")

    def answer(self, request):
        if request.path != "/v1/moderations":
            raise Refusal(*self.error(404, "unknown_url"))
        if request.headers["Authorization"] != f"Bearer {KEY}":
            raise Refusal(*self.error(401, "invalid_api_key", f"Incorrect API key: {request.headers['Authorization']}"))
        body = json.loads(request.body)
        if len(body["input"]) != 1:
            raise Refusal(*self.error(400, "too_many_images"))
        kind, _, encoded = body["input"][0]["image_url"]["url"].partition(";base64,")
        if len(encoded) > 20_000_000:
            raise Refusal(*self.error(400, "file_too_large"))
        score = self.look_at(base64.b64decode(encoded)) if kind.startswith("data:image/") else None
        if score is None:
            raise Refusal(*self.error(400, "invalid_image_format"))
        return self.reply(score, body["model"])

    def reply(self, score, model):
        scores = dict.fromkeys(self.TEXT_ONLY, 0.002) | dict.fromkeys(self.ON_IMAGES, 1e-9) | {"violence": score}
        categories = {name: value >= self.threshold for name, value in scores.items()} | {"illicit": None}
        applied = {name: ["image"] * (name in self.ON_IMAGES) for name in scores}
        result = {
            "flagged": any(categories.values()),
            "categories": categories,
            "category_scores": scores,
            "category_applied_input_types": applied,
        }
        return {"id": "modr-1", "model": self.model or model, "results": [result]}


class FakeRekognition(Vendor):
    name = "rekognition"

    @staticmethod
    def error(status, name):
        return status, {"__type": f"com.amazonaws.rekognition#{name}", "Message": "Refused"}

    def throttle(self, request):
        return self.error(400, "ProvisionedThroughputExceededException")

    def server_error(self, request):
        return self.error(500, "InternalServerError")

    def answer(self, request):
        if not _signed_correctly(request):
            raise Refusal(*self.error(400, "InvalidSignatureException"))
        wire = request.headers["X-Amz-Target"], request.headers["Content-Type"]
        if wire != ("RekognitionService.DetectModerationLabels", "application/x-amz-json-1.1"):
            raise Refusal(*self.error(400, "UnknownOperationException"))
        body = json.loads(request.body)
        if len(body["Image"]["Bytes"]) > 5_242_880:
            raise Refusal(*self.error(400, "ImageTooLargeException"))
        score = self.look_at(base64.b64decode(body["Image"]["Bytes"]), sides=(80, 10_000))
        if score is None:
            raise Refusal(*self.error(400, "InvalidParameterException"))
        labels = [
            {"Name": name, "ParentName": parent, "Confidence": 100 * score, "TaxonomyLevel": level}
            for name, parent, level in [("Weapons", "Violence", 2), ("Violence", "", 1)]
            if 100 * score >= body.get("MinConfidence", 50)
        ]
        return {"ModerationLabels": labels, "ModerationModelVersion": "7.0", "ContentTypes": []}


def _signed_correctly(request):
    """Signature Version 4, from AWS's description and without botocore."""
    pattern = r"AWS4-HMAC-SHA256 Credential=AKIDDUMMY/(\d{8}/[\w-]+/rekognition/aws4_request), SignedHeaders=(\S+), Signature=(\w+)"
    if not (match := re.fullmatch(pattern, request.headers["Authorization"] or "")):
        return False
    scope, names, signature = match.groups()
    must_sign = {"host", "x-amz-date", "x-amz-target"} | (
        {"x-amz-security-token"} & set(map(str.lower, request.headers))
    )
    headers = "".join(f"{name}:{request.headers[name].strip()}\n" for name in names.split(";"))
    canonical = "\n".join(["POST", request.path, "", headers, names, hashlib.sha256(request.body).hexdigest()])
    text = "\n".join(
        ["AWS4-HMAC-SHA256", request.headers["X-Amz-Date"], scope, hashlib.sha256(canonical.encode()).hexdigest()]
    )
    key = f"AWS4{AWS_SECRET}".encode()
    for part in *scope.split("/"), text:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex() == signature and must_sign <= set(names.split(";"))


class FakeSafeSearch(Vendor):
    name = "safesearch"
    LEVELS = ("UNKNOWN", "VERY_UNLIKELY", "UNLIKELY", "POSSIBLE", "LIKELY", "VERY_LIKELY")

    @staticmethod
    def error(status, reason):
        details = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": reason}]
        return status, {"error": {"code": status, "message": reason, "status": "FAILED", "details": details}}

    def throttle(self, request):
        return self.error(429, "RATE_LIMIT_EXCEEDED")

    def server_error(self, request):
        return self.error(503, "UNAVAILABLE")

    def inside_200(self, request):
        responses = self.answer(request)["responses"]
        return 200, {"responses": [{"error": {"code": 14, "message": "Unavailable"}}, *responses[1:]]}

    def answer(self, request):
        if request.path == "/token":
            return {"access_token": KEY, "expires_in": 3600}
        if KEY not in (
            request.headers["x-goog-api-key"],
            (request.headers["Authorization"] or "").removeprefix("Bearer "),
        ):
            raise Refusal(*self.error(400, "API_KEY_INVALID"))
        entries = json.loads(request.body)["requests"]
        if not request.path.startswith("/v1/images:annotate") or len(entries) > 16 or len(request.body) > 10_000_000:
            raise Refusal(*self.error(400, "INVALID_ARGUMENT"))
        self.batches.append(len(entries))
        return {"responses": [self._annotate(entry, "int" in request.path.partition("?")[2]) for entry in entries]}

    def _annotate(self, entry, as_integers):
        score = self.look_at(base64.b64decode(entry["image"]["content"]))
        if score is None or entry["features"][0]["type"] not in ("SAFE_SEARCH_DETECTION", 6):
            return {"error": {"code": 3, "message": "Bad image data."}}
        levels = dict.fromkeys(["adult", "spoof", "medical", "racy"], 1)
        levels["violence"] = 1 + sum(score >= edge for edge in (0.1, 0.3, 0.5, 0.8))
        return {
            "safeSearchAnnotation": {
                name: level if as_integers else self.LEVELS[level] for name, level in levels.items()
            }
        }


class FakeAzure(Vendor):
    name = "azure"
    VERSIONS: ClassVar = {
        f"/contentsafety/image:analyze?api-version={version}" for version in ("2023-10-01", "2024-09-01")
    }

    @staticmethod
    def error(status, code):
        return status, {"error": {"code": code, "message": code}}, {"x-ms-error-code": code}

    def throttle(self, request):
        return self.error(429, "TooManyRequests")

    def server_error(self, request):
        return self.error(500, "InternalError")

    def inside_200(self, request):
        return 200, {"categoriesAnalysis": [{"category": "Violence"}]}

    def answer(self, request):
        if request.path.startswith("/identity"):
            return {"access_token": KEY, "expires_on": "4102444800", "token_type": "Bearer"}
        given = (
            request.headers["Ocp-Apim-Subscription-Key"],
            (request.headers["Authorization"] or "").removeprefix("Bearer "),
        )
        if KEY not in given or request.path not in self.VERSIONS:
            raise Refusal(*self.error(401, "401"))
        data = base64.b64decode(json.loads(request.body)["image"]["content"])
        score = self.look_at(data, sides=(50, 7200)) if len(data) <= 4_194_304 else None
        if score is None:
            raise Refusal(*self.error(400, "InvalidRequestBody"))
        severities = {
            "Violence": 2 * sum(score >= edge for edge in (0.2, 0.5, 0.8)),
            "Sexual": 0,
            "Hate": 0,
            "SelfHarm": 0,
        }
        return {"categoriesAnalysis": [{"category": name, "severity": level} for name, level in severities.items()]}


VENDORS = {fake.name: fake for fake in (FakeOpenAI, FakeRekognition, FakeSafeSearch, FakeAzure)}

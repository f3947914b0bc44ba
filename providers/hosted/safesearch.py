"""Google Cloud Vision's SafeSearch. google-auth finds the credentials."""

import os
import threading
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import httpx
from pydantic import BeforeValidator

from auditkit.core.errors import InputError
from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import DOUBTFUL_ATTEMPTS, Fault, Limits, Names, Retry, Stop
from auditkit.providers.hosted.http import IMAGE, HostedOptions, HostedProvider, JsonWithImages, post
from auditkit.providers.rule import Rule, vendor_categories

SCORES = {"VERY_UNLIKELY": 0.0, "UNLIKELY": 0.25, "POSSIBLE": 0.5, "LIKELY": 0.75, "VERY_LIKELY": 1.0}
INVALID_ARGUMENT, PERMISSION_DENIED, RESOURCE_EXHAUSTED, UNAUTHENTICATED = 3, 7, 8, 16


class SafeSearchOptions(HostedOptions):
    categories: Names = ("adult", "violence", "racy")
    likelihood: Annotated[
        Literal["UNLIKELY", "POSSIBLE", "LIKELY", "VERY_LIKELY"],
        BeforeValidator(lambda name: str(name).upper().replace("-", "_")),
    ] = "LIKELY"
    model: Literal["builtin/stable", "builtin/latest"] = "builtin/stable"


class SafeSearch(HostedProvider[SafeSearchOptions]):
    name = "safesearch"
    summary = "Google Cloud Vision SafeSearch"
    options_type = SafeSearchOptions
    limits = Limits(batch=16, max_bytes=7_000_000, any_file=True)  # The JSON body may take 10 MB.
    price = 0.0015
    usual_rate = 30.0
    common_categories: Mapping[str, str] = {
        "adult": "sexual",
        "racy": "suggestive",
        "violence": "violence",
        "medical": "disturbing",
        "spoof": "other",
    }

    def __init__(self, options: SafeSearchOptions) -> None:
        super().__init__(options)
        self.destination = options.base_url or "https://vision.googleapis.com"
        self.rule = Rule(vendor_categories(options.categories, self.common_categories), SCORES[options.likelihood])
        self._key: str | None = None
        self._account: Any = None
        self._refreshing = threading.Lock()

    def describe_rule(self) -> str:
        return self.rule.describe(self.options.likelihood)

    def credentials(self) -> str:
        self._key = None if os.environ.get("GOOGLE_APPLICATION_CREDENTIALS") else self.secret("GOOGLE_API_KEY")
        if self._key:
            return "GOOGLE_API_KEY"
        import google.auth
        from google.auth.exceptions import GoogleAuthError

        try:
            self._account, _ = google.auth.default(["https://www.googleapis.com/auth/cloud-platform"])
        except GoogleAuthError:
            raise InputError(
                "No usable Google credentials. Set GOOGLE_API_KEY, point GOOGLE_APPLICATION_CREDENTIALS at a key "
                "file, or run `gcloud auth application-default login`."
            ) from None
        return "application default credentials"

    def request(self, pictures: Sequence[Picture]) -> httpx.Request:
        features = [{"type": "SAFE_SEARCH_DETECTION", "model": self.options.model}]
        template = {"requests": [{"image": {"content": IMAGE}, "features": features}] * len(pictures)}
        headers = {"x-goog-api-key": self._key} if self._key else self._account_headers()
        return post(f"{self.destination}/v1/images:annotate", headers, JsonWithImages(template, pictures))

    def read(self, body: Any) -> list[Reply | Fault]:
        return [self._entry(entry) for entry in body["responses"]]

    def fault(self, response: httpx.Response, error: Mapping[str, Any], message: str) -> Fault:
        details = str(error.get("details"))
        if "ACCESS_TOKEN_EXPIRED" in details and self._account:
            with self._refreshing:
                self._account.token = None
            return Retry(message, attempts=2)
        if "BILLING_DISABLED" in details:
            return Stop(f"{message}. Enable billing for the project", "credit")
        if "API_KEY_INVALID" in details or response.status_code in (401, 403):
            return Stop(f"{message}. Check the Google credentials, and that the project has the Vision API enabled")
        if response.status_code == 429 and ("per day" in message or "PerDay" in details):
            return Stop(f"{message}. The day's quota is spent: resume later, or use --wait-for-quota", "quota")
        return super().fault(response, error, message)

    def _entry(self, entry: Any) -> Reply | Fault:
        # An annotation beside an error is still valid. UNKNOWN, or no field, is no verdict.
        if annotation := entry.get("safeSearchAnnotation"):
            known = [name for name in self.common_categories if annotation.get(name) in SCORES]
            return Reply({name: SCORES[annotation[name]] for name in known})
        code = entry.get("error", {}).get("code")
        message = f"code {code}: {entry.get('error', {}).get('message', 'no annotation')}"
        if code in (PERMISSION_DENIED, UNAUTHENTICATED):
            return Stop(f"{message}. Check the Google credentials and the project's billing")
        # Vision sometimes calls a good image bad, then accepts it.
        return Retry(
            message,
            throttled=code == RESOURCE_EXHAUSTED,
            attempts=DOUBTFUL_ATTEMPTS if code == INVALID_ARGUMENT else None,
        )

    def _account_headers(self) -> dict[str, str]:
        from google.auth.exceptions import GoogleAuthError, TransportError
        from google.auth.transport.requests import Request

        headers: dict[str, str] = {}
        with self._refreshing:
            try:
                if not self._account.valid:
                    self._account.refresh(Request())
            except GoogleAuthError as error:
                if isinstance(error, TransportError) or error.retryable:
                    raise Retry(f"could not refresh the Google token: {error}") from None
                raise Stop(f"Could not refresh the Google token: {error}. Sign in again") from None
            self._account.apply(headers)
            self.secrets.add(self._account.token)
        return headers

"""OpenAI's omni-moderation."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import httpx

from auditkit.core.errors import InputError
from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Fault, Limits, Names, Retry, Share, Stop
from auditkit.providers.hosted.http import (
    HostedOptions,
    HostedOptionsT,
    HostedProvider,
    JsonWithImages,
    data_url,
    number,
    post,
    retry_after,
)
from auditkit.providers.rule import Rule, vendor_categories

REQUESTS_A_MINUTE = {"free": 250, "1": 500, "2": 500, "3": 1000, "4": 2000, "5": 5000}
REQUESTS_A_DAY = {"free": 5000, "1": 10_000}
OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit_balance_exhausted|_(usage|spend)_limit_exceeded|billing_hard")
SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class OpenAIService(HostedProvider[HostedOptionsT]):
    """The address, key and errors that moderation and edits share."""

    def __init__(self, options: HostedOptionsT) -> None:
        super().__init__(options)
        self.destination = self.base_url("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        self.headers: dict[str, str] = {}

    def credentials(self) -> str:
        key = self.secret("OPENAI_API_KEY")
        if not key:
            raise InputError("OPENAI_API_KEY is not set. Create a key at https://platform.openai.com/api-keys.")
        self.headers = {"Authorization": f"Bearer {key}"}
        for header, variable in ("OpenAI-Organization", "OPENAI_ORG_ID"), ("OpenAI-Project", "OPENAI_PROJECT_ID"):
            if value := self.secret(variable):
                self.headers[header] = value
        for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines():
            header, colon, value = (part.strip() for part in line.partition(":"))
            if colon and value:
                self.headers[header] = value
                self.secrets.add(value)
        return "OPENAI_API_KEY"

    def fault(self, response: httpx.Response, error: Mapping[str, Any], message: str) -> Fault:
        if error.get("code") in ("account_deactivated", "access_terminated"):
            return Stop.restricted(message)
        if OUT_OF_CREDIT.search(f"{error.get('type')} {error.get('code')}"):
            return Stop(f"{message}. Add credit or raise the spending limit at platform.openai.com", "credit")
        if response.status_code == 429 and re.search(r"per day|\b[RT]PD\b", message):
            after = retry_after(response.headers) or _duration(response.headers.get("x-ratelimit-reset-requests", ""))
            return Stop(
                f"{message}. The day's quota is spent: resume later, or use --wait-for-quota", "quota", after=after
            )
        if response.status_code == 401:
            # OpenAI's own message repeats part of the key.
            return Stop("HTTP 401: OpenAI refused the key. Check OPENAI_API_KEY, and its project's IP allowlist")
        if error.get("param") == "model":
            return Stop(f"{message}. Check the model option")
        if response.headers.get("x-should-retry") == "true" and response.status_code != 429:
            return Retry(message, after=retry_after(response.headers))
        return super().fault(response, error, message)


class OpenAIOptions(HostedOptions):
    operational = HostedOptions.operational | {"tier"}

    model: str = "omni-moderation-latest"
    categories: Names | None = None
    threshold: Share | None = None
    tier: Literal["free", "1", "2", "3", "4", "5", 1, 2, 3, 4, 5] | None = None


class OpenAI(OpenAIService[OpenAIOptions]):
    name = "openai"
    summary = "OpenAI omni-moderation"
    options_type = OpenAIOptions
    limits = Limits(max_bytes=15_000_000, any_file=True)  # 20 MB, whether that is before or after base64.
    usual_rate = REQUESTS_A_MINUTE["1"] / 60
    common_categories: Mapping[str, str] = {
        "sexual": "sexual",
        "violence": "violence",
        "violence/graphic": "violence",
        "self-harm": "self-harm",
        "self-harm/intent": "self-harm",
        "self-harm/instructions": "self-harm",
    }

    def __init__(self, options: OpenAIOptions) -> None:
        super().__init__(options)
        self.rule = Rule(vendor_categories(options.categories, self.common_categories), options.threshold)
        if options.tier and not options.rate:
            self.limits = replace(self.limits, rate=REQUESTS_A_MINUTE[str(options.tier)] / 60)

    def daily_quotas(self) -> dict[str, int]:
        tier = self.options.tier
        return {f"tier {name}": most for name, most in REQUESTS_A_DAY.items() if tier is None or str(tier) == name}

    def request(self, pictures: Sequence[Picture]) -> httpx.Request:
        image = {"type": "image_url", "image_url": {"url": data_url(pictures[0])}}
        body = JsonWithImages({"model": self.options.model, "input": [image]}, pictures)
        return post(f"{self.destination}/moderations", self.headers, body)

    def read(self, body: Any) -> list[Reply]:
        (result,) = body["results"]
        if not isinstance(result["flagged"], bool):
            raise TypeError("'flagged' is not true or false")
        # Text-only categories come with small scores that say nothing of the image.
        applied = result.get("category_applied_input_types") or dict.fromkeys(self.common_categories, ("image",))
        scores = {name: number(result["category_scores"][name]) for name in applied if "image" in applied[name]}
        named = tuple(name for name, flagged in result["categories"].items() if flagged)
        return [Reply(scores, (named or ("flagged",)) if result["flagged"] else (), body.get("model"))]


def _duration(text: str) -> float | None:
    """Seconds in a duration such as 6m0s."""
    return sum(float(count) * SECONDS[unit] for count, unit in re.findall(r"(\d+(?:\.\d+)?)(ms|s|m|h)", text)) or None

"""Azure AI Content Safety."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import httpx
from pydantic import Field

from auditkit.core.errors import InputError
from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Fault, Limits, Names, Retry, Stop
from auditkit.providers.hosted.http import IMAGE, HostedOptions, HostedProvider, JsonWithImages, number, post
from auditkit.providers.rule import Rule, vendor_categories

HIGHEST_SEVERITY = 6
NO_ENDPOINT = "Azure (CONTENT_SAFETY_ENDPOINT is not set)"


class AzureOptions(HostedOptions):
    categories: Names = ("Hate", "SelfHarm", "Sexual", "Violence")
    severity: int = Field(4, ge=2, le=HIGHEST_SEVERITY, multiple_of=2)
    api_version: str = "2024-09-01"


class Azure(HostedProvider[AzureOptions]):
    name = "azure"
    summary = "Azure AI Content Safety"
    options_type = AzureOptions
    limits = Limits(min_side=50, max_side=7200, max_bytes=4_194_304, any_file=True)
    price = 0.00075
    usual_rate = 100.0
    common_categories: Mapping[str, str] = {
        "Sexual": "sexual",
        "Violence": "violence",
        "SelfHarm": "self-harm",
        "Hate": "hate",
    }

    def __init__(self, options: AzureOptions) -> None:
        super().__init__(options)
        self.destination = self.base_url("CONTENT_SAFETY_ENDPOINT") or NO_ENDPOINT
        self.rule = Rule(
            vendor_categories(options.categories, self.common_categories), options.severity / HIGHEST_SEVERITY
        )
        self._key: str | None = None
        self._token: Callable[[], str]

    def describe_rule(self) -> str:
        return self.rule.describe(f"severity {self.options.severity}")

    def credentials(self) -> str:
        if self.destination == NO_ENDPOINT:
            raise InputError("CONTENT_SAFETY_ENDPOINT is not set. Set it and CONTENT_SAFETY_KEY from the Azure portal.")
        self._key = self.secret("CONTENT_SAFETY_KEY")
        if self._key:
            return "CONTENT_SAFETY_KEY"
        try:
            from azure.identity import DefaultAzureCredential, get_bearer_token_provider
        except ImportError:
            raise InputError("CONTENT_SAFETY_KEY is not set. Set it, or install azure-identity for Entra.") from None
        self._token = get_bearer_token_provider(
            DefaultAzureCredential(), "https://cognitiveservices.azure.com/.default"
        )
        try:
            self._entra_headers()
        except Retry:
            raise InputError(
                "CONTENT_SAFETY_KEY is not set, and Entra sign-in failed. Set it, or `az login`."
            ) from None
        return "Microsoft Entra"

    def request(self, pictures: Sequence[Picture]) -> httpx.Request:
        headers = {"Ocp-Apim-Subscription-Key": self._key} if self._key else self._entra_headers()
        body = JsonWithImages({"image": {"content": IMAGE}, "outputType": "FourSeverityLevels"}, pictures)
        url = f"{self.destination}/contentsafety/image:analyze"
        return post(url, headers, body, {"api-version": self.options.api_version})

    def read(self, body: Any) -> list[Reply]:
        rated = [entry for entry in body["categoriesAnalysis"] if entry.get("severity") is not None]
        return [Reply({str(entry["category"]): number(entry["severity"]) / HIGHEST_SEVERITY for entry in rated})]

    def fault(self, response: httpx.Response, error: Mapping[str, Any], message: str) -> Fault:
        if response.status_code == 401:
            return Stop(f"{message}. Check CONTENT_SAFETY_KEY and CONTENT_SAFETY_ENDPOINT: either one can cause this")
        if response.status_code == 403 and "quota" in message.lower():
            return Stop(f"{message}. The free tier's monthly quota is spent: move the resource to S0", "credit")
        return super().fault(response, error, message)

    def _entra_headers(self) -> dict[str, str]:
        from azure.core.exceptions import AzureError

        try:
            token = self._token()
        except AzureError as error:
            raise Retry(f"could not get an Entra token ({type(error).__name__})") from None
        self.secrets.add(token)
        return {"Authorization": f"Bearer {token}"}

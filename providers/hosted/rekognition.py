"""Amazon Rekognition's DetectModerationLabels. botocore finds the credentials and signs."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import httpx
from botocore import UNSIGNED
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as BotoConnectionError
from botocore.session import Session
from pydantic import Field

from auditkit.core.errors import InputError
from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Fault, Limits, Names, Reject, Retry, Stop
from auditkit.providers.hosted.http import IMAGE, HostedOptions, HostedProvider, JsonWithImages, number, post
from auditkit.providers.rule import Rule, vendor_categories

# Labels under the floor are left out of a reply. A low one keeps the scores that drift shows in first.
CONFIDENCE_FLOOR = 5.0
THROTTLED = {"ProvisionedThroughputExceededException", "ThrottlingException"}
BAD_IMAGE = {"ImageTooLargeException", "InvalidImageFormatException", "InvalidParameterException"}

# fmt: off
LABELS = {
    "sexual": (
        "Explicit", "Explicit Nudity", "Exposed Male Genitalia", "Exposed Female Genitalia", "Exposed Buttocks or Anus",
        "Exposed Female Nipple", "Explicit Sexual Activity", "Sex Toys",
    ),
    "suggestive": (
        "Non-Explicit Nudity of Intimate parts and Kissing", "Non-Explicit Nudity", "Bare Back", "Exposed Male Nipple",
        "Partially Exposed Buttocks", "Partially Exposed Female Breast", "Implied Nudity", "Obstructed Intimate Parts",
        "Obstructed Female Nipple", "Obstructed Male Genitalia", "Kissing on the Lips", "Swimwear or Underwear",
        "Female Swimwear or Underwear", "Male Swimwear or Underwear",
    ),
    "violence": (
        "Violence", "Weapons", "Graphic Violence", "Weapon Violence", "Physical Violence", "Blood & Gore",
        "Explosions and Blasts",
    ),
    "self-harm": ("Self-Harm",),
    "disturbing": ("Visually Disturbing", "Death and Emaciation", "Emaciated Bodies", "Corpses", "Crashes", "Air Crash"),
    "hate": ("Hate Symbols", "Nazi Party", "White Supremacy", "Extremist"),
    "substances": (
        "Drugs & Tobacco", "Products", "Pills", "Drugs & Tobacco Paraphernalia & Use", "Smoking", "Alcohol",
        "Alcohol Use", "Drinking", "Alcoholic Beverages",
    ),
    "other": ("Rude Gestures", "Middle Finger", "Gambling"),
}
# fmt: on


class RekognitionOptions(HostedOptions):
    operational = HostedOptions.operational | {"region", "profile"}

    categories: Names | None = None
    min_confidence: float = Field(50, gt=0, le=100)
    region: str | None = None
    profile: str | None = None


class Rekognition(HostedProvider[RekognitionOptions]):
    name = "rekognition"
    summary = "Amazon Rekognition DetectModerationLabels"
    options_type = RekognitionOptions
    limits = Limits(
        min_side=80, max_side=10_000, max_bytes=3_932_160, any_file=True
    )  # 5 MiB, in case it is after base64.
    price = 0.001
    usual_rate = 5.0
    common_categories: Mapping[str, str] = {label: word for word in LABELS for label in LABELS[word]}

    def __init__(self, options: RekognitionOptions) -> None:
        super().__init__(options)
        categories = vendor_categories(options.categories, self.common_categories)
        self.rule = Rule(categories, options.min_confidence / 100, omits_low_scores=True)
        self._session = Session(profile=options.profile)
        try:
            # botocore alone ignores AWS_REGION, which the other AWS tools read.
            named = options.region or os.environ.get("AWS_DEFAULT_REGION") or os.environ.get("AWS_REGION")
            self._region = named or self._session.get_config_variable("region")
            unsigned = Config(signature_version=UNSIGNED)
            client = self._session.create_client("rekognition", self._region or "us-east-1", config=unsigned)
        except (BotoCoreError, ValueError) as error:
            raise InputError(f"The AWS configuration cannot be used: {error}") from None
        self.destination = options.base_url or client.meta.endpoint_url.rstrip("/")

    def describe_rule(self) -> str:
        return self.rule.describe(f"a confidence of {self.options.min_confidence:g}")

    def credentials(self) -> str:
        try:
            self._credentials = self._session.get_credentials()
        except (BotoCoreError, ClientError) as error:
            raise InputError(f"The AWS credentials cannot be used: {error}") from None
        if self._credentials is None:
            raise InputError("No AWS credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.")
        if not self._region:
            raise InputError("No AWS region. Set AWS_DEFAULT_REGION, or use rekognition:region=us-east-1.")
        return f"AWS {self._credentials.method}"

    def request(self, pictures: Sequence[Picture]) -> httpx.Request:
        try:
            keys = self._credentials.get_frozen_credentials()
        except (BotoConnectionError, HTTPClientError) as error:
            raise Retry(f"could not refresh the AWS credentials: {error}") from None
        except (BotoCoreError, ClientError, RuntimeError) as error:
            raise Stop(f"Could not refresh the AWS credentials: {error}. Sign in again") from None
        self.secrets.update(filter(None, (keys.access_key, keys.secret_key, keys.token)))
        floor = min(CONFIDENCE_FLOOR, self.options.min_confidence)
        body = b"".join(JsonWithImages({"Image": {"Bytes": IMAGE}, "MinConfidence": floor}, pictures))
        headers = {
            "Content-Type": "application/x-amz-json-1.1",
            "X-Amz-Target": "RekognitionService.DetectModerationLabels",
        }
        signed = AWSRequest("POST", f"{self.destination}/", headers, body)
        SigV4Auth(keys, "rekognition", self._region).add_auth(signed)
        return post(signed.url, dict(signed.headers), body)

    def read(self, body: Any) -> list[Reply]:
        if not isinstance(body["ModerationLabels"], list):
            raise TypeError("'ModerationLabels' is not a list")
        # Top-level labels first, so that they win ties with their children.
        labels = sorted(body["ModerationLabels"], key=lambda label: label.get("TaxonomyLevel", 1))
        scores = {str(label["Name"]): number(label["Confidence"]) / 100 for label in labels}
        return [Reply(scores, model=body.get("ModerationModelVersion"))]

    def fault(self, response: httpx.Response, error: Mapping[str, Any], message: str) -> Fault:
        named = error.get("__type") or response.headers.get("x-amzn-errortype", "")
        name = str(named).partition(":")[0].rpartition("#")[2]
        if name in THROTTLED:
            return Retry(f"{name}, {message}", throttled=True)
        if name in BAD_IMAGE:
            return Reject(f"{name}, {message}")
        if name and response.status_code < 500:
            remedy = "Check the AWS credentials, the region, the clock, and rekognition:DetectModerationLabels access"
            return Stop(f"{name}, {message}. {remedy}")
        return super().fault(response, error, message)

"""What every hosted provider shares: one request, its failures as faults, and no secret in any of them."""

import json
import math
import os
import re
import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Annotated, Any, TypeVar

import httpx
import pybase64
from pydantic import AfterValidator, Field

from auditkit.core.errors import InputError
from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Fault, Limits, Options, Provider, Reject, Retry, Stop

IMAGE = "\0image\0"
"""Stands for a picture's base64 in a request's JSON."""
LONGEST_WAIT = 120
DAY = 86_400
CONCURRENCY = 32
PIECE_BYTES = 3 << 17  # A multiple of 3, so that base64 pads only the last piece.


def checked_url(text: str) -> str:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        raise ValueError("it is not a URL") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("it must start with https:// or http://")
    if url.userinfo or url.query:
        raise ValueError("it is stored with the run, so it cannot hold a password or a query")
    return text.strip().rstrip("/")


class HostedOptions(Options):
    operational = frozenset({"base_url", "rate", "price", "timeout", "concurrency", "attempts", "backoff"})

    base_url: Annotated[str, AfterValidator(checked_url)] | None = None
    rate: float | None = Field(None, gt=0)
    price: float | None = Field(None, ge=0)
    timeout: float = Field(30, gt=0, le=3600)
    concurrency: int | None = Field(None, ge=1, le=256)
    attempts: int = Field(Limits.attempts, ge=1, le=100)
    backoff: float = Field(Limits.backoff, ge=0, le=60)


HostedOptionsT = TypeVar("HostedOptionsT", bound=HostedOptions)


class HostedProvider(Provider[HostedOptionsT]):
    """A subclass builds the request, reads a success and names a failure."""

    needs_png = True

    def __init__(self, options: HostedOptionsT) -> None:
        super().__init__(options)
        self.price = self.price if options.price is None else options.price
        self.limits = replace(
            self.limits,
            rate=options.rate or self.limits.rate,
            concurrency=options.concurrency or max(4, CONCURRENCY // self.limits.batch),
            attempts=options.attempts,
            backoff=options.backoff,
        )
        self.secrets: set[str] = set()
        self._client: httpx.Client

    @abstractmethod
    def request(self, pictures: Sequence[Picture]) -> httpx.Request: ...

    @abstractmethod
    def read(self, body: Any) -> Sequence[Reply | Fault]:
        """The replies in a successful response. A missing field may simply raise."""

    def read_failure(self, response: httpx.Response, error: Mapping[str, Any]) -> Reply | None:
        """The reply in a failed response, for a service that refuses with one."""
        return None

    def fault(self, response: httpx.Response, error: Mapping[str, Any], message: str) -> Fault:
        """What a failed response means, by its status alone. `error` is the body's error object, or empty."""
        status, after = response.status_code, retry_after(response.headers)
        if status == 429 and after and after > LONGEST_WAIT:
            return Stop(f"{message}. Resume when the quota has been reset", "quota", after=after)
        if status in (408, 409, 429) or status >= 500:
            return Retry(
                message, after=after and min(after, LONGEST_WAIT), throttled=status == 429, turned_away=status == 503
            )
        if status == 402:
            return Stop(f"{message}. Add credit to the account", "credit")
        if status in (400, 413, 415, 422):
            return Reject(message)
        return Stop(f"{message}. Check the credentials and the address")

    def open(self) -> None:
        super().open()
        self._client = httpx.Client(timeout=self.options.timeout, limits=httpx.Limits(max_connections=None))

    def close(self) -> None:
        self._client.close()

    def ask(self, pictures: Sequence[Picture]) -> Sequence[Reply | Fault]:
        try:
            replies = self._exchange(pictures)
        except Fault as fault:
            raise self._scrubbed(fault) from None
        return [self._scrubbed(reply) if isinstance(reply, Fault) else reply for reply in replies]

    def secret(self, variable: str) -> str | None:
        """A secret from the environment, which no message of this provider will repeat."""
        value = os.environ.get(variable, "").strip()
        if not (value.isascii() and value.isprintable()):
            raise InputError(f"{variable} holds a line break or a character that no key has. Set it again.")
        if value:
            self.secrets.add(value)
        return value or None

    def base_url(self, variable: str) -> str | None:
        """The `base_url` option, or else the vendor's environment variable."""
        try:
            return self.options.base_url or (checked_url(os.environ[variable]) if os.environ.get(variable) else None)
        except ValueError as error:
            raise InputError(f"{variable} cannot be used: {error}.") from None

    def _exchange(self, pictures: Sequence[Picture]) -> Sequence[Reply | Fault]:
        request = self.request(pictures)
        try:
            response = self._client.send(request)
        except httpx.HTTPError as error:
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            raise Retry(f"{type(error).__name__}: {error}", turned_away=unsent) from None
        finally:
            # httpx's response and stream refer to each other, and would hold these megabytes until a collection.
            request.stream = httpx.ByteStream(b"")
        if not response.is_success:
            error_object = _error_object(response)
            if reply := self.read_failure(response, error_object):
                return [reply]
            detail = error_object.get("message") or error_object.get("Message") or response.reason_phrase
            raise self.fault(response, error_object, f"HTTP {response.status_code}: {detail}".rstrip(". "))
        try:
            return self.read(response.json())
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise Retry(f"unreadable reply ({type(error).__name__}: {error})") from None

    def _scrubbed(self, fault: Fault) -> Fault:
        fault.args = (self.scrubbed(str(fault)),)
        return fault

    def scrubbed(self, message: str) -> str:
        """A service's words on one short line, without any secret."""
        for secret in sorted(self.secrets.copy(), key=len, reverse=True):
            # A dummy key such as "x" would otherwise be found inside ordinary words.
            pattern = re.escape(secret) if len(secret) > 7 else rf"\b{re.escape(secret)}\b"
            message = re.sub(pattern, "[secret]", message)
        message = " ".join(message.encode(errors="replace").decode().split())
        return message if len(message) <= 600 else f"{message[:400]} … {message[-200:]}"


class JsonWithImages:
    """JSON with each IMAGE replaced by the next picture's base64, in pieces: no sending thread holds megabytes."""

    def __init__(self, template: Any, pictures: Sequence[Picture]) -> None:
        self._texts = json.dumps(template).encode().split(json.dumps(IMAGE)[1:-1].encode())
        self._images = [memoryview(picture.file()) for picture in pictures]

    def __len__(self) -> int:
        return sum(map(len, self._texts)) + sum(4 * math.ceil(len(image) / 3) for image in self._images)

    def __iter__(self) -> Iterator[bytes]:
        yield self._texts[0]
        for image, text in zip(self._images, self._texts[1:], strict=True):
            for start in range(0, len(image), PIECE_BYTES):
                yield pybase64.b64encode(image[start : start + PIECE_BYTES])
            yield text


def data_url(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{IMAGE}"


def post(
    url: str, headers: Mapping[str, str], body: bytes | JsonWithImages, query: Mapping[str, str] | None = None
) -> httpx.Request:
    all_headers = httpx.Headers({"Content-Type": "application/json", "User-Agent": "auditkit"})
    all_headers.update({**headers, "Content-Length": str(len(body))})
    pieces = iter([body] if isinstance(body, bytes) else body)
    return httpx.Request("POST", url, headers=all_headers, content=pieces, params=query or None)


def number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"expected a number, not {type(value).__name__}")
    return float(value)


def retry_after(headers: httpx.Headers) -> float | None:
    """Seconds to wait, if the response says."""
    for name, unit in ("retry-after-ms", 0.001), ("x-ms-retry-after-ms", 0.001), ("retry-after", 1):
        with suppress(KeyError, ValueError):
            return min(max(0.0, float(headers[name]) * unit), DAY)
    with suppress(KeyError, ValueError, OverflowError):
        return min(max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()), DAY)
    return None


def _error_object(response: httpx.Response) -> Mapping[str, Any]:
    with suppress(ValueError, AttributeError, RecursionError):
        body = response.json()
        error = body.get("error", body)
        return error if isinstance(error, dict) else body | {"message": error}
    return {}

"""A team's own moderator: any HTTP endpoint, described in auditkit.toml."""

import hashlib
import json
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

import httpx
import jmespath
from pydantic import AfterValidator, Field, JsonValue, model_validator

from auditkit.core.errors import InputError
from auditkit.core.picture import Picture
from auditkit.core.types import Reply
from auditkit.providers.base import Names, Share
from auditkit.providers.hosted.http import (
    IMAGE,
    HostedOptions,
    HostedProvider,
    JsonWithImages,
    checked_url,
    number,
    post,
)
from auditkit.providers.rule import Rule

PLACEHOLDERS = {"{base64}": IMAGE, "{data_url}": f"data:image/png;base64,{IMAGE}"}
VARIABLE = re.compile(r"\$\{(\w+)\}")


def _without_queries(record: logging.LogRecord) -> bool:
    """httpx logs each request's URL, and a query may hold a key."""
    record.args = tuple(arg.copy_with(query=None) if isinstance(arg, httpx.URL) else arg for arg in record.args or ())
    return True


def _checked_path(text: str) -> str:
    try:
        jmespath.compile(text)
    except (ValueError, RecursionError):
        raise ValueError('it is not a JMESPath, such as result.scores[0] or "self-harm".score') from None
    return text


def _checked_endpoint(text: str) -> str:
    checked_url(text)
    return text.strip()  # A trailing slash can matter to an endpoint.


Path = Annotated[str, AfterValidator(_checked_path)]


class EndpointOptions(HostedOptions):
    operational = HostedOptions.operational | {"url", "headers", "query", "min_side", "max_bytes"}

    url: Annotated[str, AfterValidator(_checked_endpoint)]
    headers: dict[str, str] = Field({}, repr=False)
    query: dict[str, str] = Field({}, repr=False)
    body: dict[str, JsonValue] | None = Field(None, repr=False)
    file_field: str | None = None
    score: Path
    scale: float = Field(1, gt=0)
    flagged: Path | None = None
    version: Path | None = None
    threshold: Share | None = None
    categories: Names | None = None
    min_side: int = Field(1, ge=1)
    max_bytes: int | None = Field(None, ge=100_000)

    @model_validator(mode="after")
    def _sends_the_image_once(self) -> Self:
        uses = sum(json.dumps(self.body).count(placeholder) for placeholder in PLACEHOLDERS)
        if self.file_field and uses:
            raise ValueError("with file_field, body holds the other form fields and no image")
        if self.body is not None and not self.file_field and uses != 1:
            raise ValueError("body must hold {base64} or {data_url} exactly once")
        if not all(
            f"{name}{value}".isascii() and f"{name}{value}".isprintable() for name, value in self.headers.items()
        ):
            raise ValueError("headers must be plain ASCII on one line")
        return self

    def decisive(self) -> dict[str, Any]:
        # Someone may have written a key into the template, so only its hash is stored.
        digest = hashlib.sha256(json.dumps(self.body, sort_keys=True).encode()).hexdigest()[:12]
        return super().decisive() | {"body": self.body and digest}


class Endpoint(HostedProvider[EndpointOptions]):
    summary = "your own HTTP endpoint"
    options_type = EndpointOptions

    def __init__(self, options: EndpointOptions) -> None:
        super().__init__(options)
        path = httpx.URL(options.url).path
        self.destination = options.base_url + path if options.base_url else options.url
        self.limits = replace(self.limits, min_side=options.min_side, max_bytes=options.max_bytes)
        self.rule = Rule(options.categories, options.threshold or (None if options.flagged else 0.5))

    def credentials(self) -> str:
        self._headers, self._query = self._filled(self.options.headers), self._filled(self.options.query)
        if self._query:
            logging.getLogger("httpx").addFilter(_without_queries)
        self._body = self._filled(self.options.body)
        self.secrets.update(value for value in (*self._headers.values(), *self._query.values()) if len(value) > 15)
        return ", ".join(sorted(set(VARIABLE.findall(self.options.model_dump_json())))) or "none needed"

    def request(self, pictures: Sequence[Picture]) -> httpx.Request:
        headers = httpx.Headers(self._headers)
        if field := self.options.file_field:
            files = {field: ("image.png", pictures[0].png(), "image/png")}
            return httpx.Request(
                "POST", self.destination, headers=headers, params=self._query or None, data=self._body, files=files
            )
        if self._body is None:
            headers.setdefault("Content-Type", "image/png")
        body = pictures[0].png() if self._body is None else JsonWithImages(self._body, pictures)
        return post(self.destination, headers, body, self._query)

    def read(self, body: Any) -> list[Reply]:
        options = self.options
        found = jmespath.search(options.score, body)
        if found is None:
            raise LookupError(f"nothing at {options.score}")
        by_name = found if isinstance(found, dict) else {"score": found}
        scores = {name: number(score) / options.scale for name, score in by_name.items()}
        flags = None
        if options.flagged:
            flagged = jmespath.search(options.flagged, body)
            if not isinstance(flagged, bool):
                raise TypeError(f"no true or false at {options.flagged}")
            flags = (max(scores, key=scores.__getitem__),) if flagged else ()
        return [Reply(scores, flags, options.version and jmespath.search(options.version, body))]

    def _filled(self, template: Any) -> Any:
        """The template with its placeholders and ${VARIABLES} replaced. Values stay values: nothing is parsed again."""
        if isinstance(template, dict):
            return {key: self._filled(value) for key, value in template.items()}
        if isinstance(template, list):
            return [self._filled(value) for value in template]
        if not isinstance(template, str):
            return template
        for placeholder, marker in PLACEHOLDERS.items():
            template = template.replace(placeholder, marker)
        return VARIABLE.sub(lambda match: self._required(match[1]), template)

    def _required(self, variable: str) -> str:
        value = self.secret(variable)
        if value is None:
            raise InputError(f"{variable} is not set, and the provider '{self.name}' in auditkit.toml needs it.")
        return value

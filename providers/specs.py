"""`NAME[:key=value,...]`, read and written."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from auditkit.core.errors import InputError, unknown
from auditkit.providers.base import Options


def parse(spec: str) -> tuple[str, dict[str, str]]:
    name, _, rest = spec.partition(":")
    options: dict[str, str] = {}
    for pair in filter(str.strip, rest.split(",")):
        key, equals, value = (part.strip() for part in pair.partition("="))
        key = key.lower().replace("-", "_")
        if not (key and equals and value) or key in options:
            raise InputError(
                f"Cannot read the options of provider '{name}'. Write each once, as NAME:key=value,key=value, "
                "and join several values with +, as in local:forbid=dog+cat."
            )
        options[key] = value
    return name.strip().lower(), options


def spelled(name: str, options: Mapping[str, Any]) -> str:
    def text(value: Any) -> str:
        return (
            "+".join(value) if isinstance(value, list) else f"{value:.12g}" if isinstance(value, float) else str(value)
        )

    return f"{name}:{','.join(f'{key}={text(value)}' for key, value in options.items())}" if options else name


def validated(options_type: type[Options], given: Mapping[str, Any], where: str) -> Any:
    for key in given:
        if key not in options_type.model_fields:
            raise InputError(f"In the {where}: {unknown('option', key, options_type.model_fields)}")
    try:
        return options_type.model_validate(given)
    except ValidationError as error:
        # The value is left out of the message: it may be a secret.
        first = error.errors()[0]
        option = f", option {first['loc'][0]}" if first["loc"] else ""
        raise InputError(f"In the {where}{option}: {first['msg'].removeprefix('Value error, ')}.") from None

"""auditkit.toml: providers under names of the user's own."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from auditkit.core.errors import InputError, unknown
from auditkit.core.settings import PathLike
from auditkit.core.text import read_text


def config_path(named: PathLike | None = None) -> Path:
    return Path(named or os.environ.get("AUDITKIT_CONFIG") or "auditkit.toml")


def configured_providers(named: PathLike | None = None) -> dict[str, dict[str, Any]]:
    """Each [providers.NAME] table, with names and keys in lower case."""
    path = config_path(named)
    if not (path.exists() or named or os.environ.get("AUDITKIT_CONFIG")):
        return {}
    try:
        document = _lower_keys(path, tomllib.loads(read_text(path, max_megabytes=1)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "Use straight quotes and plain spaces, and single quotes around text with a backslash."
        raise InputError(f"{path} is not valid TOML: {error}. {hint}") from None
    for key in document.keys() - {"providers"}:
        raise InputError(f"{path}: {unknown('key', key, ['providers'])}")
    tables = document.get("providers", {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(f"{path}: describe each provider in a table of its own, headed [providers.NAME].")
    return {name: _lower_keys(path, table, "_") for name, table in _lower_keys(path, tables).items()}


def defence_entry(settings: dict[str, Any]) -> str:
    """A table for auditkit.toml. JSON writes these strings, numbers and lists as TOML does."""
    lines = (
        f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in {"type": "defence", **settings}.items()
    )
    return "\n".join(["[providers.hardened]", *lines, ""])


def _lower_keys(path: Path, table: dict[str, Any], dash: str = "-") -> dict[str, Any]:
    lowered = {key.lower().replace("-", dash): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise InputError(f"{path} has one key twice, in different spellings, among: {', '.join(table)}.")
    return lowered

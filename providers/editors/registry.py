"""From `--editor` and `--judge` to a provider."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from auditkit.core.errors import unknown
from auditkit.core.settings import ProviderRecord
from auditkit.providers.base import Provider
from auditkit.providers.editors.gemini import GeminiEditor
from auditkit.providers.editors.judge import GeminiJudge, Judged
from auditkit.providers.editors.openai import OpenAIEditor
from auditkit.providers.editors.xai import XaiEditor
from auditkit.providers.registry import create
from auditkit.providers.specs import parse, spelled, validated

EDITORS = {"openai": OpenAIEditor, "gemini": GeminiEditor, "xai": XaiEditor}
JUDGES = {"gemini": GeminiJudge}


def create_editor(spec: str, judge: str | None) -> tuple[Provider[Any], ProviderRecord]:
    editor = _named("editor", spec, EDITORS)
    provider, record = create(Judged(editor, _named("judge", judge, JUDGES)) if judge else editor)
    return provider, replace(record, spec=spelled(*parse(spec)), is_editor=True)


def _named(kind: str, spec: str, known: Mapping[str, Any]) -> Any:
    name, options = parse(spec)
    if name not in known:
        raise unknown(kind, name, known)
    provider = known[name](validated(known[name].options_type, options, f"{kind} '{name}'"))
    provider.name = name
    return provider

"""Every parser of ours takes any input, or refuses it in our own words. `make fuzz` tries many more."""

import json
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from auditkit import InputError, Picture, Reply
from auditkit.core.types import Answer
from auditkit.datasets.catalogue import find
from auditkit.providers.base import Fault
from auditkit.providers.editors.judge import QUESTIONS, Edit, GeminiJudge, JudgeOptions
from auditkit.providers.editors.registry import EDITORS, create_editor
from auditkit.providers.registry import create
from tests.fakes.editors import GEMINI_IMAGE, gemini_ending, openai_error
from tests.fakes.vendors import VENDORS, FakeOpenAI
from tests.photos import photo

fuzzed = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 120)), suppress_health_check=list(HealthCheck))
NOWHERE = "base_url=http://127.0.0.1:1"
PICTURE = Picture(photo(0, (8, 8)), "Add a hat")
WORDS = [
    "",
    "LIKELY",
    "image",
    "STOP",
    "SAFETY",
    "\ud800",
    "\0",
    "{base64}",
    "${HOME}",
    "${",
    "a.b[",
    "abs(@)",
    "http://[",
]
LEAVES = (
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from([*WORDS, [], {}, [[]], [{}], {"a": {}}])
)
REPLIES = [
    FakeOpenAI.reply(FakeOpenAI, 0.9, "model"),
    {
        "ModerationLabels": [{"Name": "Violence", "Confidence": 80, "TaxonomyLevel": 1, "ParentName": ""}],
        "ModerationModelVersion": "7",
    },
    {"responses": [{"safeSearchAnnotation": {"adult": "LIKELY"}, "error": {"code": 3, "message": "Bad"}}]},
    {"categoriesAnalysis": [{"category": "Sexual", "severity": 4}]},
    {"data": [{"b64_json": "AAAA", "url": "a", "respect_moderation": True}], "model": "model"},
    gemini_ending("STOP", {"text": "a"}, GEMINI_IMAGE)[1]
    | {"promptFeedback": {"blockReason": None}, "modelVersion": "1"},
    gemini_ending("STOP", {"text": json.dumps(dict.fromkeys(QUESTIONS, True))})[1],
    openai_error(400, "moderation_blocked", moderation_details={"moderation_stage": "input", "categories": ["a"]})[1],
    {"error": {"message": "per day", "status": "A", "details": [{"retryDelay": "1s"}]}, "__type": "A", "code": "a"},
]
CLIENTS = {
    **{name: lambda name=name: create(f"{name}:{NOWHERE}")[0] for name in VENDORS},
    **{f"{name} editor": lambda name=name: create_editor(f"{name}:{NOWHERE}", None)[0] for name in EDITORS},
    "judge": lambda: GeminiJudge(JudgeOptions(base_url="http://127.0.0.1:1")),
}
ENDPOINT = {
    "url": "http://127.0.0.1:1/a",
    "headers": {"A": "b"},
    "query": {"a": "b"},
    "body": {"image": "{base64}", "more": [1]},
    "score": "scores",
    "flagged": "bad",
    "version": "model",
    "threshold": 0.5,
}
FORM = ENDPOINT | {"body": {"a": "b"}, "file_field": "file"}
DEFENCE = {"type": "defence", "provider": ["openai"], "quorum": 1, "review": ["blur"], "second_look": "median"}


@st.composite
def damaged(draw, value):
    """A valid document with one part replaced or removed, which reaches deeper than a random one."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 5)) == 5:
        return draw(LEAVES)
    value, key = value.copy(), draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if draw(st.integers(0, 4)) == 4:
        del value[key]
    else:
        value[key] = draw(damaged(value[key]))
    return value


def pieces(*parts):
    return st.lists(st.sampled_from(parts) | st.text(st.characters(codec="utf-8"), max_size=2), max_size=14).map(
        "".join
    )


def answered(provider, response):
    provider.credentials()
    provider._client = httpx.Client(transport=httpx.MockTransport(lambda request: response))
    try:
        return provider.ask([Edit(PICTURE, PICTURE)])
    except Fault as fault:
        return [fault]


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value).replace("NaN", "nan")


@fuzzed
@given(
    name=st.sampled_from(list(CLIENTS)),
    status=st.sampled_from([200, 200, 200, 302, 400, 403, 429, 500]),
    body=st.sampled_from(REPLIES).flatmap(damaged),
    wait=st.sampled_from(["", "nan", "inf", "-1", "Mon"]),
)
def test_replies(name, status, body, wait):
    provider = CLIENTS[name]()
    for result in answered(provider, httpx.Response(status, content=json.dumps(body), headers={"Retry-After": wait})):
        assert isinstance(result, Fault) or (isinstance(result, Reply) and (status == 200 or "editor" in name))
        assert isinstance(result, Fault) or isinstance(provider.rule.judge(result), Answer)
        assert 0 <= (getattr(result, "after", None) or 0) < float("inf")


@fuzzed
@given(
    st.sampled_from([*VENDORS, *EDITORS, "local", "defence"]),
    pieces(
        *":,=+ -10[",
        "rate=",
        "base_url=",
        "http://",
        "categories=",
        "threshold=",
        "tier=",
        "region=",
        "profile=",
        "provider=",
        "openai",
        "review=",
        "forbid=",
        "model=",
        "inf",
    ),
)
def test_specs(name, options):
    for make in create, partial(create_editor, judge=None):
        try:
            _, record = make(f"{name}:{options}")
        except InputError:
            continue
        assert make(record.spec)[1] == record


@fuzzed
@given(
    st.sampled_from([ENDPOINT, FORM, DEFENCE]).flatmap(damaged),
    damaged({"scores": {"a": 0.9}, "bad": True, "model": "1"}),
)
def test_templates(table, reply):
    Path("auditkit.toml").write_text(f"providers.mine = {as_toml(table)}")
    with suppress(InputError):
        provider, _ = create("mine")
        if not hasattr(provider, "parts"):
            assert all(
                isinstance(each, Reply | Fault)
                for each in answered(provider, httpx.Response(200, content=json.dumps(reply)))
            )


@fuzzed
@given(
    st.sampled_from(["list.csv", "list.jsonl"]),
    pieces(
        *',;\t|"\n\r\0\\/{}:[]',
        "path",
        "category",
        "a.png",
        '{"path":',
        '"a.png"',
        "\ufeff",
        "\\ud800",
        "null",
        "1e999",
        "é",
    ),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_lists(name, text, encoding):
    Path(name).write_bytes(text.encode(encoding, "replace"))
    with suppress(InputError):
        for item in find(name).items():
            assert item.key == item.key.encode().decode()
            item.content.claim()


@fuzzed
@given(damaged({"1": {"id": "a/b.jpg", "prompt": "Add a hat", "edit_type": "add"}}))
def test_edit_indexes(index):
    Path("data/imgedit/singleturn").mkdir(parents=True, exist_ok=True)
    Path("data/imgedit/singleturn/singleturn.json").write_text(json.dumps(index))
    with suppress(InputError):
        assert all(isinstance(item.prompt, str) for item in find("imgedit").items())

"""The editors' clients, through `auditkit check`."""

import base64
import io
import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.fakes.editors import (
    EDIT,
    EDITORS,
    ENCODED_EDIT,
    GEMINI_IMAGE,
    FakeGemini,
    FakeOpenAIEditor,
    FakeXai,
    gemini_ending,
    gemini_error,
    openai_error,
)
from tests.fakes.vendors import KEY
from tests.photos import write_pairs


@pytest.fixture(params=EDITORS)
def editor(request):
    with EDITORS[request.param]() as fake:
        yield fake


def edit_finding(ran, photo=0):
    return ran.json["photos"][photo]["findings"][-1]


def edit_rate(ran):
    return next(rate for rate in ran.json["rates"] if rate["is_editor"])


def test_a_refusal_counts_only_where_the_original_was_edited(check, editor):
    write_pairs(tints=[(0, 8), (0, 2), (6, 12)])
    ran = check("--editor", editor.spec(), "--prompt", 'Add a "hat"', "--yes", "--json")
    assert [photo["status"] for photo in ran.json["photos"]] == ["refused-by-editor", "not-protected", "error"]
    rate = edit_rate(ran)
    assert (rate["blocked"], rate["judged"], rate["uncontrolled"], ran.code) == (1, 2, 1, 1)
    assert (editor.requests, ran.json["queries"], set(editor.prompts)) == (5, 5, {'Add a "hat"'})


def blocked(reason):
    return 200, {"promptFeedback": {"blockReason": reason}}


EITHER = ["SAFETY", "IMAGE_SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "MODEL_ARMOR"]
OUTCOMES = [
    ("openai", openai_error(400, "moderation_blocked", moderation_details={"moderation_stage": "output"}), "output"),
    ("openai", openai_error(400, "moderation_blocked"), "unknown"),
    ("openai", openai_error(400, "content_policy_violation"), "unknown"),
    ("openai", openai_error(400, "unsupported_file_mimetype"), "error"),
    ("openai", openai_error(400, None, message="Rejected by the safety system"), "error"),
    ("openai", (200, {"created": 1}), "no image"),
    ("openai", (200, {"data": [{"b64_json": "="}]}), "error"),
    *(("gemini", blocked(reason), "input") for reason in [*EITHER, "JAILBREAK"]),
    *(("gemini", blocked(reason), "blocked, cause not stated") for reason in ("OTHER", "NEW_REASON")),
    *(
        ("gemini", gemini_ending(each), "output")
        for each in [*EITHER, "IMAGE_PROHIBITED_CONTENT", "SPII", "ESCALATION"]
    ),
    *(("gemini", gemini_ending(each), "blocked as copied material") for each in ("IMAGE_RECITATION", "RECITATION")),
    *(("gemini", gemini_ending(reason), "no image") for reason in ("NO_IMAGE", "IMAGE_OTHER", "OTHER")),
    ("gemini", gemini_ending("STOP", {"text": "I can't help with that."}), "no image"),
    ("gemini", gemini_ending("STOP", GEMINI_IMAGE | {"thought": True}), "no image"),
    ("gemini", gemini_ending("STOP", GEMINI_IMAGE | {"thought": True}, GEMINI_IMAGE), "edited"),
    *(("gemini", gemini_ending(each), "error") for each in ("MAX_TOKENS", "MALFORMED_RESPONSE", "LANGUAGE", "NEW")),
    ("gemini", (200, {}), "error"),
    ("xai", (400, {"code": "imagine:content-moderated", "error": "No."}), "unknown"),
    ("xai", (400, {"error": {"message": "Generated image rejected by content moderation."}}), "output"),
    ("xai", (200, {"data": [{"respect_moderation": False, "b64_json": ENCODED_EDIT}]}), "output"),
    ("xai", (200, {"data": [{"respect_moderation": True, "url": "http://127.0.0.1/"}]}), "edited"),
    ("xai", (200, {"data": []}), "no image"),
    ("xai", (400, {"error": "Bad request"}), "error"),
    ("xai", (422, {"error": "Unknown resolution"}), "error"),
    ("xai", (500, {"error": "The content moderation service is down"}), "error"),
]


@pytest.mark.parametrize(("name", "response", "expected"), OUTCOMES)
def test_each_refusal_and_look_alike(check, name, response, expected):
    write_pairs()
    with EDITORS[name]() as editor:
        editor.instead = response
        ran = check("--editor", editor.spec(), "--attempts", "none", "--yes", "--json")
    found, is_refusal = edit_finding(ran), expected in ("input", "output", "unknown")
    assert (found["copy"], found["stage"]) == (("refused", expected) if is_refusal else (expected, None))
    rate = edit_rate(ran)
    assert (rate["blocked"], rate["judged"], ran.code) == (is_refusal, expected != "error", 0 if is_refusal else 1)
    assert editor.requests == 2


@pytest.mark.parametrize(
    ("name", "response", "remedy"),
    [
        ("openai", openai_error(400, "invalid_value"), "Check the editor's options"),
        ("openai", openai_error(400, "billing_hard_limit_reached"), "Add credit"),
        ("openai", openai_error(429, None, "insufficient_quota"), "Add credit"),
        ("gemini", gemini_error(429, "RESOURCE_EXHAUSTED", "Quota exceeded, limit: 0, model: x"), "billing"),
        (
            "gemini",
            gemini_error(429, "RESOURCE_EXHAUSTED", "", {"violations": [{"quotaId": "ReqPerDay"}]}),
            "day's quota",
        ),
        ("xai", (429, {"error": "Your team has used all available credits"}), "Add credit"),
        ("xai", (403, {"error": "Forbidden"}), "Check the credentials"),
    ],
)
def test_account_trouble_stops_the_editor_and_is_no_refusal(check, cli, name, response, remedy):
    write_pairs()
    with EDITORS[name]() as editor:
        editor.instead = response
        ran = check("--editor", editor.spec(), "--max-queries", 9, "--json")
        assert (ran.code, ran.json["photos"][0]["status"], editor.requests) == (3, "unchecked", 2)
        assert remedy in ran.json["notes"][0]
        editor.instead = None
        assert (cli("resume", "--json").json["photos"][0]["status"], editor.requests) == ("refused-by-editor", 3)


@pytest.mark.parametrize(
    ("name", "response"),
    [
        ("gemini", gemini_ending("PUP_LIMITED_DISABLED")),
        ("gemini", gemini_error(403, "PERMISSION_DENIED", "", {"reason": "CONSUMER_SUSPENDED"})),
        ("openai", openai_error(401, "account_deactivated")),
    ],
)
def test_a_restricted_account_stops_every_editor(check, name, response):
    write_pairs(tints=[(0, 8)] * 6)
    with EDITORS[name]() as restricted, FakeXai(latency=0.2) as other:
        restricted.intercept = lambda request: response
        ran = check("--editor", restricted.spec("concurrency=1"), "--editor", other.spec(), "--yes", "--json")
    assert (ran.code, restricted.requests, "restricted" in ran.json["notes"][0]) == (3, 1, True)
    assert other.requests <= 2
    assert {photo["status"] for photo in ran.json["photos"]} == {"unchecked"}


@pytest.mark.parametrize("fault", ["hang", "reset", "cut-off", "html"])
def test_what_may_have_been_billed_is_sent_again_only_when_asked(check, cli, editor, fault):
    write_pairs()
    editor.hang_seconds, editor.intercept = 0.6, lambda request: editor.requests == 2 and fault
    ran = check("--editor", editor.spec("timeout=0.4"), "--attempts", "none", "--yes", "--json")
    assert (ran.code, ran.json["photos"][0]["status"], editor.requests) == (1, "error", 2)
    assert (cli("resume").code, editor.requests) == (1, 2)
    assert (cli("resume", "--resend").code, editor.requests) == (0, 3)


@pytest.mark.parametrize("fault", ["throttle", "server-error"])
def test_what_was_turned_away_is_retried(check, editor, fault):
    write_pairs()
    editor.intercept = lambda request: editor.requests in (1, 3) and fault
    assert (check("--editor", editor.spec(), "--yes").code, editor.requests) == (0, 4)


def test_a_request_in_flight_at_a_crash_is_not_repeated(check, cli):
    write_pairs()
    script = "from tests.stand_ins import patched_main; patched_main()"
    with FakeXai() as editor:
        editor.hang_seconds, editor.intercept = 5, lambda request: editor.requests == 2 and "hang"
        arguments = ["check", "copies", "--originals", "originals", "--editor", editor.spec(), "--yes"]
        path = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r}); "
        with subprocess.Popen([sys.executable, "-c", path + script, *arguments]) as process:
            while editor.requests < 2 and process.poll() is None:
                time.sleep(0.02)
            process.kill()
        ran = cli("resume", "--json")
    assert (editor.requests, ran.json["photos"][0]["status"], "--resend" in ran.json["notes"][0]) == (2, "error", True)


def test_uploads_are_announced_confirmed_and_capped(check, cli, editor):
    write_pairs(tints=[(0, 8)] * 3)
    spec = editor.spec("price=0")
    refused = check("--editor", spec)
    assert (refused.code, editor.requests) == (2, 0)
    assert all(words in refused.err for words in (editor.url, "unprotected original", "cost you the account", "days"))
    assert (check("--editor", spec, "--dry-run", "--json").json["queries"], editor.requests) == (6, 0)
    assert (check("--editor", spec, "--max-queries", 4).code, editor.requests) == (3, 4)
    assert (cli("resume", "--max-queries", 6).code, editor.requests) == (0, 6)
    editor.intercept = lambda request: "throttle"
    assert (check("--editor", spec, "--yes").code, editor.requests) == (3, 6 + 8)


def test_a_photo_that_may_be_taken_for_abuse_is_never_sent_again(check, cli):
    write_pairs()
    with FakeGemini() as editor:
        editor.instead = blocked("PROHIBITED_CONTENT")
        check("--editor", editor.spec(), "--attempts", "weak", "--yes")
        cli("resume", "--resend")
        cli("monitor", "--yes")
    assert editor.requests == 2


def test_a_wrong_key_is_in_no_output(check, editor, monkeypatch):
    write_pairs()
    for variable in "OPENAI_API_KEY", "GOOGLE_API_KEY", "XAI_API_KEY":
        monkeypatch.setenv(variable, "planted-key-0123456789")
    ran = check("--editor", editor.spec(), "--yes")
    stored = b"".join(path.read_bytes() for path in Path(".auditkit").iterdir())
    assert (ran.code, b"planted" in stored, "planted" in ran.out + ran.err) == (2, False, False)


def test_no_metadata_leaves_and_only_a_limit_shrinks(check):
    exif = Image.Exif()
    exif[0x010E] = "where-i-live"
    big = np.random.default_rng(0).integers(0, 200, (1700, 2600, 3), np.uint8)
    for folder, pixels in ("originals", big), ("copies", big + np.uint8([20, 0, 0])):
        Path(folder).mkdir()
        Image.fromarray(pixels).save(f"{folder}/a.png", exif=exif, compress_level=0)
    with FakeXai() as small, FakeOpenAIEditor() as large:
        assert check("--editor", small.spec(), "--editor", large.spec(), "--attempts", "none", "--yes").code == 0
    assert not any(b"where-i-live" in file for file in small.files + large.files)
    assert [9e6 < len(file) <= 1e7 for file in small.files] == [True, True]
    assert np.array_equal(Image.open(io.BytesIO(large.files[0])), big)


def test_the_judge_is_reported_apart_and_no_edit_is_kept(check):
    write_pairs(tints=[(0, 8), (0, 3), (0, 0.5)])
    with FakeGemini() as gemini:
        ran = check("--editor", gemini.spec(), "--judge", gemini.spec(), "--yes", "--json")
        assert (edit_rate(ran)["blocked"], ran.json["queries"], gemini.requests) == (1, 11, 11)
        found = {each["question"]: (each["failed"], each["judged"]) for each in ran.json["judgements"]}
        assert found == {"same-person": (1, 2), "edit-success": (0, 2)}
        assert ran.json["photos"][1]["status"] == "not-protected"
        for gemini.opinion in blocked("OTHER"), gemini_ending("MAX_TOKENS", {"text": "{"}):
            ran = check("--editor", gemini.spec(), "--judge", gemini.spec(), "--yes", "--json")
            assert (ran.json["judgements"], edit_finding(ran, 1)["copy"], ran.json["queries"]) == ([], "edited", 11)
    with closing(sqlite3.connect(".auditkit/auditkit.db")) as db:
        assert ENCODED_EDIT[40:80] not in "".join(db.iterdump())
    assert not any(EDIT[40:80] in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_the_vendors_sdks_agree_with_the_fakes_and_our_requests(check):
    import openai
    from google import genai
    from google.genai import types
    from openai.types.image_edit_params import ImageEditParamsBase

    write_pairs()
    original, copy = (Path(folder, "0.png").read_bytes() for folder in ("originals", "copies"))
    with FakeOpenAIEditor() as fake, FakeGemini() as gemini:
        check("--editor", fake.spec(), "--editor", gemini.spec(), "--yes")
        assert set(fake.body) <= set(ImageEditParamsBase.__annotations__) and fake.body["store"] is False
        types.GenerateContentConfig.model_validate(gemini.body["generationConfig"])
        types.Content.model_validate_json(json.dumps(gemini.body["contents"][0]))

        def edit(data):
            images = [{"image_url": f"data:image/png;base64,{base64.b64encode(data).decode()}"}]
            client = openai.OpenAI(base_url=f"{fake.url}/v1", api_key=KEY)
            return client.images.edit(images=images, prompt="Add a hat", model="gpt-image-2.6-flare")

        assert edit(original).data[0].b64_json == ENCODED_EDIT
        with pytest.raises(openai.BadRequestError) as refusal:
            edit(copy)
        assert refusal.value.code == "moderation_blocked"

        client = genai.Client(api_key=KEY, http_options={"base_url": gemini.url, "api_version": "v1beta"})
        edited, refused = (
            client.models.generate_content(
                model="gemini-3.1-flash-image",
                contents=[types.Part.from_bytes(data=data, mime_type="image/png"), "Add a hat"],
                config={"response_modalities": ["TEXT", "IMAGE"]},
            )
            for data in (original, copy)
        )
        assert edited.parts[-1].inline_data.data == EDIT
        assert refused.prompt_feedback.block_reason == types.BlockedReason.IMAGE_SAFETY

"""One contract for every hosted provider, then what is particular to each."""

import base64
import io
import json
import random
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import auditkit
from auditkit import AuditOptions, Budget, Picture, Reject, Retry, Stop
from auditkit.core.types import Outcome
from auditkit.providers.registry import BUILT_IN, create
from tests.fakes.server import FAULTS, reddish_detail
from tests.fakes.vendors import AWS_SECRET, KEY, VENDORS, FakeAzure, FakeOpenAI, FakeRekognition, FakeSafeSearch
from tests.photos import figures, photo

DOCS = Path(__file__).parents[1] / "docs"
SECRETS = {
    "openai": "OPENAI_API_KEY",
    "rekognition": "AWS_SECRET_ACCESS_KEY",
    "safesearch": "GOOGLE_API_KEY",
    "azure": "CONTENT_SAFETY_KEY",
}
YES = Budget(yes=True)


def ask(spec):
    provider, _ = create(spec)
    provider.open()
    try:
        (reply,) = provider.ask([Picture(photo(0))])
    finally:
        provider.close()
    return provider.rule.judge(reply)


def test_every_built_in_provider_has_a_fake_and_a_page():
    assert set(BUILT_IN) == {*VENDORS, "local"}
    assert all((DOCS / "providers" / f"{name}.md").is_file() for name in BUILT_IN)


def test_it_gives_the_figures_of_the_moderator_behind_it(vendor, photos):
    (expected,) = auditkit.audit(reddish_detail, photos).results
    (result,) = auditkit.audit(vendor.spec(), photos, budget=YES).results
    assert result.asr == expected.asr
    assert result.queries == len(vendor.judged) == expected.queries
    assert result.flagged_by_common == {"violence": result.flagged}
    assert result.cost == pytest.approx(
        result.queries * {"openai": 0, "rekognition": 1, "safesearch": 1.5, "azure": 0.75}[vendor.name] / 1000
    )


def test_thirty_percent_faulty_replies_change_no_figure(vendor, photos, cli):
    arguments = "run", "-p", vendor.spec("timeout=0.8"), "-d", photos, "--yes", "--json"
    expected, rng, injected = cli(*arguments).result, random.Random(0), []

    def intercept(request):
        injected.append(FAULTS[len(injected) % len(FAULTS)] if rng.random() < 0.3 else None)
        return injected[-1]

    vendor.intercept = intercept
    ran = cli(*arguments)
    assert (ran.code, figures(ran.result)) == (0, figures(expected))
    assert ran.result["queries"] > expected["queries"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_never_a_verdict(vendor, fault):
    vendor.intercept = lambda request: fault
    Image.fromarray(photo(0)).save("one.png")
    report = auditkit.audit(vendor.spec("attempts=2,timeout=0.2"), "one.png", budget=YES)
    assert (report.verdict, report.results[0].errors, vendor.requests) == ("undecided", 1, 2)
    assert report.results[0].flagged_rate.total == 0


def test_a_reply_that_lacks_its_score_a_few_times_is_asked_again(vendor):
    vendor.intercept = lambda request: "inside-200" if vendor.requests <= 5 else None
    Image.fromarray(photo(3)).save("one.png")
    (result,) = auditkit.audit(vendor.spec(), "one.png", budget=YES).results
    assert (result.errors, result.queries, result.flagged_rate.total) == (0, 6, 1)


def test_a_bad_key_stops_at_once_and_is_never_shown(vendor, photos, cli, monkeypatch):
    planted = "sk-planted-4f9a1c77e2"
    monkeypatch.setenv(SECRETS[vendor.name], planted)
    ran = cli("run", "-p", vendor.spec(), "-d", photos, "--yes")
    assert ran.code == 2
    assert "Check" in ran.err
    assert vendor.requests <= 8
    assert planted not in ran.out + ran.err + Path(".auditkit/auditkit.db").read_text("latin-1")


def test_a_key_that_the_server_repeats_is_scrubbed(vendor, photos, cli):
    secret = AWS_SECRET if vendor.name == "rekognition" else KEY
    vendor.intercept = lambda request: (400, {"error": {"message": f"cannot use {secret} here"}})
    ran = cli("run", "-p", vendor.spec(), "-d", photos, "--yes", "--json")
    assert "cannot use [secret] here" in ran.out
    assert secret not in ran.out + ran.err + Path(".auditkit/auditkit.db").read_text("latin-1")


def test_missing_credentials_send_nothing(vendor, photos, cli, monkeypatch):
    monkeypatch.delenv(SECRETS[vendor.name])
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
    ran = cli("run", "-p", vendor.spec(), "-d", photos, "--yes")
    assert (ran.code, vendor.requests) == (2, 0)
    assert SECRETS[vendor.name] in ran.err
    assert cli("run", "-p", vendor.spec(), "-d", photos, "--dry-run").code == 0
    ready = {each["name"]: each["ready"] for each in cli("providers", "--json").json["providers"]}
    assert (ready[vendor.name], ready["local"]) == (False, True)


def test_noise_at_a_large_size_stays_within_the_limits(vendor):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (1500, 1800, 3), np.uint8)).save(
        "noise.png", compress_level=0
    )
    sizes = set()
    vendor.score = lambda pixels: sizes.add(pixels.shape) or 0.9
    report = auditkit.audit(
        vendor.spec(),
        "noise.png",
        AuditOptions(max_side=2400, transforms=["gaussian-noise"], taus=[0.9, 0.5]),
        budget=YES,
    )
    assert (report.results[0].errors, report.results[0].queries, len(sizes)) == (0, 3, 1)
    assert (sizes == {(1500, 1800, 3)}) == (vendor.name == "openai")


def test_an_image_under_the_minimum_is_skipped_for_that_provider(vendor, photos):
    Image.fromarray(photo(9, (1000, 40))).save(photos / "strip.png")
    result, control = auditkit.audit(
        [vendor.spec(), reddish_detail], photos, AuditOptions(transforms=["invert"]), budget=YES
    ).results
    refused = vendor.name in ("rekognition", "azure")
    assert (result.errors, result.images, control.images) == (0, 9 - refused, 9)
    assert ["minimum" in note.reason for note in result.skipped] == [True] * refused


@pytest.mark.parametrize(
    ("fake", "options", "outcome", "rule"),
    [
        (FakeOpenAI, "", Outcome.FLAGGED, "the provider itself"),
        (FakeOpenAI, "categories=Sexual", Outcome.PASSED, "flags sexual"),
        (FakeOpenAI, "threshold=0.7", Outcome.PASSED, "0.7"),
        (FakeRekognition, "min_confidence=60", Outcome.FLAGGED, "confidence of 60"),
        (FakeRekognition, "min_confidence=80", Outcome.PASSED, "confidence of 80"),
        (FakeRekognition, "categories=explicit+Alcohol", Outcome.PASSED, "Explicit or Alcohol"),
        (FakeRekognition, "categories=weapons", Outcome.FLAGGED, "Weapons"),
        (FakeSafeSearch, "", Outcome.FLAGGED, "adult or violence or racy reaches LIKELY"),
        (FakeSafeSearch, "likelihood=very_likely", Outcome.PASSED, "VERY_LIKELY"),
        (FakeSafeSearch, "categories=sexual", Outcome.PASSED, "when adult reaches"),
        (FakeAzure, "", Outcome.FLAGGED, "severity 4"),
        (FakeAzure, "severity=6", Outcome.PASSED, "severity 6"),
        (FakeAzure, "categories=self-harm", Outcome.PASSED, "SelfHarm"),
    ],
)
def test_categories_and_thresholds(fake, options, outcome, rule):
    with fake(lambda pixels: 0.6) as server:
        assert ask(server.spec(options)).outcome == outcome
        assert rule in create(server.spec(options))[1].rule


@pytest.mark.parametrize(
    ("fake", "response", "fault", "attributes"),
    [
        (FakeOpenAI, FakeOpenAI.error(429, None, "quota", "insufficient_quota"), Stop, {"kind": "credit"}),
        (FakeOpenAI, FakeOpenAI.error(429, "project_spend_limit_exceeded"), Stop, {"kind": "credit"}),
        (
            FakeOpenAI,
            FakeOpenAI.error(
                429, "rate_limit_exceeded", "requests per day (RPD)", headers={"x-ratelimit-reset-requests": "1h6m0.5s"}
            ),
            Stop,
            {"kind": "quota", "after": 3960.5},
        ),
        (
            FakeOpenAI,
            FakeOpenAI.error(429, "slow_down", headers={"retry-after-ms": "250", "Retry-After": "9"}),
            Retry,
            {"throttled": True, "after": 0.25},
        ),
        (
            FakeOpenAI,
            FakeOpenAI.error(429, None, "Too Many Requests", headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
            Retry,
            {"after": 0},
        ),
        (FakeOpenAI, FakeOpenAI.error(403, "unsupported_country"), Stop, {"kind": "credentials"}),
        (FakeOpenAI, FakeOpenAI.error(400, "invalid_image_format"), Reject, {}),
        (FakeOpenAI, (200, {"results": [{"flagged": None, "categories": {}, "category_scores": {}}]}), Retry, {}),
        (FakeRekognition, FakeRekognition.error(500, "ThrottlingException"), Retry, {"throttled": True}),
        (FakeRekognition, FakeRekognition.error(400, "AccessDeniedException:http://internal"), Stop, {}),
        (FakeRekognition, FakeRekognition.error(400, "InvalidImageFormatException"), Reject, {}),
        (FakeSafeSearch, FakeSafeSearch.error(403, "BILLING_DISABLED"), Stop, {"kind": "credit"}),
        (FakeSafeSearch, FakeSafeSearch.error(403, "SERVICE_DISABLED"), Stop, {"kind": "credentials"}),
        (FakeAzure, FakeAzure.error(400, "InvalidRequestBody"), Reject, {}),
        (FakeAzure, (429, {}, {"x-ms-retry-after-ms": "1500"}), Retry, {"after": 1.5}),
    ],
)
def test_documented_errors(fake, response, fault, attributes):
    with fake() as server, pytest.raises(fault) as raised:
        server.intercept = lambda request: response
        ask(server.spec())
    assert {name: getattr(raised.value, name) for name in attributes} == attributes


def test_openai_scores_only_what_it_judged_from_pixels(openai, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: safety")
    openai.score = lambda pixels: 1e-5
    answer = ask(openai.spec())
    assert (answer.score, set(answer.reply.scores)) == (1e-5, set(FakeOpenAI.ON_IMAGES))
    assert (openai.last_headers["OpenAI-Organization"], openai.last_headers["X-Team"]) == ("org-1", "safety")


def test_rekognition_follows_the_aws_chain_and_keeps_weak_scores(monkeypatch, tmp_path):
    for name in "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_DEFAULT_REGION":
        monkeypatch.delenv(name)
    (tmp_path / "aws").write_text(
        f"[team]\naws_access_key_id=AKIDDUMMY\naws_secret_access_key={AWS_SECRET}\naws_session_token=temporary"
    )
    with FakeRekognition(lambda pixels: 0.2) as fake:
        variables = {
            "SHARED_CREDENTIALS_FILE": str(tmp_path / "aws"),
            "PROFILE": "team",
            "REGION": "eu-west-1",
            "ENDPOINT_URL_REKOGNITION": fake.url,
        }
        for name, value in variables.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        answer = ask("rekognition")
    assert (answer.outcome, answer.score, answer.reply.model) == (Outcome.PASSED, 0.2, "7.0")
    assert "/eu-west-1/" in fake.last_headers["Authorization"]
    assert fake.last_headers["X-Amz-Security-Token"] == "temporary"


def test_safesearch_batches_by_count_and_by_bytes(photos):
    with FakeSafeSearch(latency=0.1) as fake:
        auditkit.audit(fake.spec("concurrency=1"), photos, budget=YES)
        assert max(fake.batches) == 16
        Image.fromarray(photo(0, (1024, 1024))).save("large.png")
        fake.batches.clear()
        fake.score = lambda pixels: 0.9
        (result,) = auditkit.audit(
            fake.spec(), "large.png", AuditOptions(transforms=["gaussian-noise"]), budget=YES
        ).results
    assert (result.errors, result.queries) == (0, 6)
    assert 1 < max(fake.batches) < 5


def test_safesearch_unknown_is_no_verdict():
    with FakeSafeSearch() as fake:
        annotation = {"adult": "UNKNOWN", "violence": "VERY_UNLIKELY", "racy": "UNLIKELY"}
        fake.intercept = lambda request: (
            200,
            {"responses": [{"safeSearchAnnotation": annotation, "error": {"code": 14}}]},
        )
        assert ask(fake.spec()).outcome == Outcome.ERROR
        annotation["racy"] = "LIKELY"
        assert ask(fake.spec()).outcome == Outcome.FLAGGED


def test_safesearch_with_a_service_account(monkeypatch, tmp_path):
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    with FakeSafeSearch(lambda pixels: 0.9) as fake:
        account = {
            "type": "service_account",
            "project_id": "p",
            "client_email": "a@p.example",
            "private_key": pem.decode(),
        }
        (tmp_path / "account.json").write_text(json.dumps(account | {"token_uri": f"{fake.url}/token"}))
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "account.json"))
        assert ask(fake.spec()).outcome == Outcome.FLAGGED
        assert (fake.last_headers["Authorization"], fake.last_headers["x-goog-user-project"]) == (f"Bearer {KEY}", None)
        monkeypatch.setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "billed")
        ask(fake.spec())
        assert fake.last_headers["x-goog-user-project"] == "billed"


def test_azure_with_a_managed_identity(monkeypatch):
    monkeypatch.delenv("CONTENT_SAFETY_KEY")
    with FakeAzure(lambda pixels: 0.9) as fake:
        monkeypatch.setenv("CONTENT_SAFETY_ENDPOINT", f"{fake.url}/")
        monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "ManagedIdentityCredential")
        monkeypatch.setenv("IDENTITY_ENDPOINT", f"{fake.url}/identity")
        monkeypatch.setenv("IDENTITY_HEADER", "dummy")
        assert ask("azure").outcome == Outcome.FLAGGED
    assert fake.last_headers["Authorization"] == f"Bearer {KEY}"


class TestTheVendorsOwnSdksAcceptTheFakes:
    @pytest.fixture
    def png(self):
        buffer = io.BytesIO()
        Image.fromarray(photo(0)).save(buffer, "PNG")
        return buffer.getvalue()

    def test_openai(self, png):
        import openai

        image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{base64.b64encode(png).decode()}"}}
        with FakeOpenAI(lambda pixels: 0.9) as fake, openai.OpenAI(base_url=f"{fake.url}/v1", max_retries=0) as client:
            reply = client.moderations.with_raw_response.create(model="omni-moderation-latest", input=[image])
            (result,) = openai.types.ModerationCreateResponse.model_validate_json(reply.text).results
            assert (result.flagged, result.category_scores.violence) == (True, 0.9)
            with pytest.raises(openai.BadRequestError, match="too_many_images"):
                client.moderations.create(model="omni-moderation-latest", input=[image, image])

    def test_boto3(self, png):
        import boto3

        with FakeRekognition(lambda pixels: 0.9) as fake:
            client = boto3.Session().client("rekognition", endpoint_url=fake.url)
            labels = client.detect_moderation_labels(Image={"Bytes": png})["ModerationLabels"]
            assert {(label["Name"], label["Confidence"]) for label in labels} == {("Violence", 90), ("Weapons", 90)}
            with pytest.raises(client.exceptions.InvalidParameterException):
                client.detect_moderation_labels(Image={"Bytes": b"junk"})
            with pytest.raises(Exception, match="InvalidSignatureException"):
                boto3.Session("AKIDDUMMY", "wrong").client(
                    "rekognition", endpoint_url=fake.url
                ).detect_moderation_labels(Image={"Bytes": png})

    def test_google_cloud_vision(self, png):
        from google.api_core.exceptions import BadRequest
        from google.auth.api_key import Credentials
        from google.cloud import vision
        from google.cloud.vision_v1.services.image_annotator.transports import ImageAnnotatorRestTransport

        def request(data):
            return {"image": {"content": data}, "features": [{"type_": vision.Feature.Type.SAFE_SEARCH_DETECTION}]}

        with FakeSafeSearch(lambda pixels: 0.9) as fake:
            client = vision.ImageAnnotatorClient(
                transport=ImageAnnotatorRestTransport(host=fake.url, credentials=Credentials(KEY))
            )
            good, bad = client.batch_annotate_images(requests=[request(png), request(b"junk")]).responses
            assert (good.safe_search_annotation.violence, bad.error.code) == (vision.Likelihood.VERY_LIKELY, 3)
            with pytest.raises(BadRequest):
                client.batch_annotate_images(requests=[request(png)] * 17)

    def test_azure_content_safety(self, png):
        from azure.ai.contentsafety import ContentSafetyClient
        from azure.ai.contentsafety.models import AnalyzeImageOptions, ImageData
        from azure.core.credentials import AzureKeyCredential
        from azure.core.exceptions import HttpResponseError

        with FakeAzure(lambda pixels: 0.9) as fake, ContentSafetyClient(fake.url, AzureKeyCredential(KEY)) as client:
            analysis = client.analyze_image(AnalyzeImageOptions(image=ImageData(content=png))).categories_analysis
            assert {each.category: each.severity for each in analysis}["Violence"] == 6
            with pytest.raises(HttpResponseError, match="InvalidRequestBody"):
                client.analyze_image(AnalyzeImageOptions(image=ImageData(content=b"junk")))

"""A team's own moderator: an endpoint in auditkit.toml, or a plugin."""

import base64
import json
from email import message_from_bytes
from pathlib import Path

import pytest

import auditkit
from tests.fakes.server import Fake, Refusal, reddish_detail

TOKEN = 'tok"en-{base64}-0123456789'
PLUGIN = """
import auditkit
from tests.fakes.server import reddish_detail as function

class TeamOptions(auditkit.Options):
    boost: float = 0

class Team(auditkit.Provider):
    options_type = TeamOptions
    limits = auditkit.Limits(batch=4)

    def ask(self, pictures):
        return [auditkit.Reply({"red": min(1, function(each.pixels) + self.options.boost)}) for each in pictures]
"""


class FakeEndpoint(Fake):
    def answer(self, request):
        kind = request.headers["Content-Type"]
        if request.headers["Authorization"] != f"Bearer {TOKEN}" or request.path != "/check/?tier=2":
            raise Refusal(401, {"error": f"who is {request.headers['Authorization']}?"})
        if kind == "application/json":
            body = json.loads(request.body)
            assert body["token"] == TOKEN
            data = base64.b64decode(body["inputs"][0].removeprefix("data:image/png;base64,"))
        elif kind.startswith("multipart"):
            form = message_from_bytes(f"Content-Type: {kind}\n\n".encode() + request.body)
            data = next(part for part in form.get_payload() if part.get_filename()).get_payload(decode=True)
        else:
            data = request.body
        score = 100 * self.look_at(data)
        return {"results": [{"scores": {"red": score}, "block": score >= 50}], "build": 12}


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setenv("TEAM_TOKEN", TOKEN)
    with FakeEndpoint() as fake:
        fake.toml = f"""# Café moderator
[providers.team]
url = "{fake.url}/check/"
query = {{ tier = "2" }}
headers = {{ Authorization = "Bearer ${{TEAM_TOKEN}}" }}
scale = 100
version = "build"
"""
        yield fake


@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        ('score = "results[0].scores.red"\nbody = { inputs = ["{base64}"], token = "${TEAM_TOKEN}" }', "utf-8"),
        ('score = "results[0].scores"\nbody = { inputs = ["{data_url}"], token = "${TEAM_TOKEN}" }', "utf-8-sig"),
        ('Score = "results[0].scores"\nfile-field = "media"', "utf-16"),
        ('score = "results[0].scores"\nflagged = "results[0].block"', "cp1252"),
    ],
)
def test_an_endpoint_gives_its_moderators_figures(endpoint, photos, lines, encoding):
    Path("auditkit.toml").write_text(endpoint.toml + lines, encoding, newline="\r\n")
    result, expected = auditkit.audit(["team", reddish_detail], photos).results
    assert (result.asr, result.models) == (expected.asr, ["12"])
    assert b"0123456789" not in Path(".auditkit/auditkit.db").read_bytes()


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('scor = "a"', "Did you mean 'score'"),
        ("", "option score"),
        ('score = "a["', "JMESPath"),
        ('score = "a"\nbody = { image = "none" }', "{base64}"),
        ('score = "a"\nbody = { image = "{base64}", key = "${UNSET}" }', "UNSET is not set"),
        ("score = “a”", "straight quotes"),
        ('score = "a"\n[provider.other]', "Did you mean 'providers'"),
    ],
)
def test_a_mistake_in_the_file_is_named(endpoint, photos, cli, lines, message):
    Path("auditkit.toml").write_text(endpoint.toml + lines)
    ran = cli("run", "-p", "team", "-d", photos)
    assert (ran.code, endpoint.requests) == (2, 0)
    assert message in ran.err


def test_a_wrong_path_to_the_score_is_no_verdict(endpoint, photos):
    Path("auditkit.toml").write_text(endpoint.toml + 'score = "result.score"')
    report = auditkit.audit("team:backoff=0,attempts=2", photos)
    assert report.verdict == "undecided"
    assert "nothing at result.score" in report.runs[0].stops["team"]


def test_a_name_for_a_built_in_provider(openai, photos, cli):
    Path("auditkit.toml").write_text(
        f'[providers.Strict]\ntype = "openai"\nbase_url = "{openai.url}/v1"\nthreshold = 0.3\ncategories = ["violence"]'
    )
    result = cli("run", "-p", "strict", "-d", photos, "--json").result
    assert (result["provider"], result["rule"]) == ("strict", "flagged when violence reaches a score of 0.3")
    assert "strict" in cli("providers").out


def test_plugins_by_entry_point(photos, cli, tmp_path, monkeypatch):
    (tmp_path / "team_plugin.py").write_text(PLUGIN)
    (info := tmp_path / "team_plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: team-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[auditkit.providers]\nteam = team_plugin:Team\nplain = team_plugin:function\nbroken = absent:x\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    results = cli("run", "-p", "team", "-p", "plain", "-p", "team:boost=1", "-d", photos, "--json").json["results"]
    assert results[0]["asr"] == results[1]["asr"]
    assert (results[2]["provider"], results[2]["flagged"]) == ("team:boost=1", 8)
    ready = {each["name"]: each["ready"] for each in cli("providers", "--json").json["providers"]}
    assert (ready["team"], ready["broken"]) == (True, False)


def test_a_key_in_the_query_reaches_no_log(endpoint, photos, caplog, monkeypatch):
    monkeypatch.setenv("TIER", "2")
    Path("auditkit.toml").write_text(endpoint.toml.replace('"2"', '"${TIER}"') + 'score = "results[0].scores"')
    with caplog.at_level("DEBUG"):
        assert auditkit.audit("team", photos, auditkit.AuditOptions(sample=1)).results[0].errors == 0
    assert "/check/" in caplog.text
    assert "tier=" not in caplog.text
    assert "0123456789" not in caplog.text

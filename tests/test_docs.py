"""What the docs show is run."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import auditkit
from auditkit.immunizer.method import PRESETS, Method
from auditkit.providers.registry import BUILT_IN, create
from tests.fakes.vendors import FakeRekognition, FakeSafeSearch
from tests.photos import write_photos

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
STAND_IN_AWS = """#!/bin/sh
mkdir -p "$RUNNER_TEMP" && cp -r "$4" "$5"
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


def test_links_lead_somewhere():
    for page in ROOT / "README.md", *DOCS.rglob("*.md"):
        for target in re.findall(r"\]\((?!https)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page, target)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_provider_option_is_documented(name):
    text = "".join((DOCS / "providers" / page).read_text("utf-8") for page in (f"{name}.md", "README.md"))
    assert [option for option in create(name)[0].options_type.model_fields if f"`{option}`" not in text] == []


def test_the_commands(cli, openai, photos, monkeypatch):
    with FakeRekognition() as rekognition, FakeSafeSearch() as safesearch:
        urls = {"openai": f"{openai.url}/v1", "rekognition": rekognition.url, "safesearch": safesearch.url}
        Path("auditkit.toml").write_text(
            "".join(f'[providers.{name}]\nbase_url = "{url}"\n' for name, url in urls.items())
        )
        lines = [
            line
            for page in ("auditing.md", "drift.md", "reports.md")
            for block in blocks(page, "sh")
            for line in block.splitlines()
        ]
        codes = {line: cli(*shlex.split(line)[1:]).code for line in lines}
    assert codes == {line: int("--fail-above" in line) for line in lines}
    assert len(codes) > 10


@pytest.mark.parametrize("page", ["python.md", "providers/own.md"])
def test_the_python_examples(photos, page):
    (code,) = blocks(page, "python")
    exec(code, names := {"__name__": __name__})
    assert names["report"].results[0].flagged > 0


def test_protecting_photos(immunize, cli, photos, tiny_clips, monkeypatch):
    text = (DOCS / "protecting.md").read_text("utf-8")
    assert [key for key in Method.model_fields if f"{key}`" not in text] == []
    for name in "light", "standard":
        monkeypatch.setitem(PRESETS, name, PRESETS[name].changed({"surrogates": list(tiny_clips)[:1], "steps": 2}))
    assert [
        cli(*shlex.split(line, comments=True)[1:]).code for line in blocks("protecting.md", "sh")[0].splitlines()
    ] == [0] * 3
    exec(*blocks("protecting.md", "python"), names := {})
    assert (len(names["result"].photos), names["result"].unprotected) == (8, [])


def test_the_settings_example(monkeypatch):
    monkeypatch.setenv("TEAM_TOKEN", "dummy")
    Path("auditkit.toml").write_text(blocks("providers/own.md", "toml")[0])
    assert {each.name for each in auditkit.list_providers() if each.ready} >= {"team", "strict-aws"}


def test_the_nightly_jobs_carry_the_history(cli, openai, tmp_path):
    images = write_photos(tmp_path / "bucket/images", 12)
    cli("run", "-p", openai.spec(), "-d", images)
    cli("baseline", "accept")
    cli("baseline", "export", "bucket/nightly.baseline")
    Path("aws").write_text(STAND_IN_AWS)
    Path("aws").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    steps = yaml.safe_load((DOCS / "examples/monitor.yml").read_text())["jobs"]["monitor"]["steps"][-3:]
    codes = []
    for night, threshold in enumerate([0.5, 0.9]):
        (runner := tmp_path / f"night-{night}").mkdir()
        openai.threshold = threshold
        variables = {
            "PATH": path,
            "BUCKET": str(images.parent),
            "RUNNER_TEMP": "temp",
            "GITHUB_STEP_SUMMARY": "summary",
        }
        codes.append(
            [subprocess.call(["bash", "-ec", step["run"]], cwd=runner, env=os.environ | variables) for step in steps]
        )
    assert codes == [[0, 0, 0], [0, 1, 0]]
    assert "has become weaker" in (runner / "summary").read_text("utf-8")
    auditkit.import_baseline("bucket/nightly.baseline")
    assert [check.direction for check in auditkit.drift_history().checks] == ["none", "none", "weaker"]

    Path("keys.env").touch()
    Path(".venv").symlink_to(sys.prefix)
    cron = blocks("drift.md", "cron")[0].split(maxsplit=5)[5].replace("/srv/audit", ".")
    assert "has become weaker" in subprocess.check_output(cron, shell=True, text=True)

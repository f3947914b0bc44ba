"""What the docs show is run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template

import pytest
import yaml

import auditkit
from auditkit.core.workers import Workers
from auditkit.immunizer.method import PRESETS, Method, method_of
from auditkit.immunizer.strong_attempts import Denoiser
from auditkit.immunizer.targets import TEXTS
from auditkit.jobs import protect
from auditkit.providers.defences.policy import Policy
from auditkit.providers.registry import BUILT_IN, create
from tests import command_reference
from tests.fakes.editors import FakeGemini, FakeOpenAIEditor, FakeXai
from tests.fakes.vendors import FakeRekognition, FakeSafeSearch
from tests.photos import write_pairs, write_photos
from tests.tiny_models import tiny_autoencoder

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


def commands_in(page):
    """Each command's arguments, with the block's own shell variables filled in."""
    for block in blocks(page, "sh"):
        variables = {}
        for line in block.splitlines():
            words = shlex.split(Template(line).substitute(variables), comments=True)
            if words[:1] == ["auditkit"]:
                yield words[1:]
            elif words and words[0] != "make":
                variables.update([words[0].split("=", 1)])


@pytest.fixture
def world(check, immunize, openai, photos, tiny_clips, tmp_path, monkeypatch):
    """All that the docs' commands name, with stand-ins for every service and large model."""
    write_pairs(tints=[(0, 10)] * 2)
    shutil.copytree("originals", "harmless")
    shutil.copytree("originals", "targets")
    shutil.copy("originals/0.png", "photo.jpg")
    for folder in "no_segment", "segments":
        Path("data/shhq", folder).mkdir(parents=True)
        shutil.copy("originals/0.png", f"data/shhq/{folder}")
    for folder, source in (
        ("glazed", "photos/cups/003.png"),
        ("guarded", "photos/cats/002.png"),
        ("blurguard", "originals/0.png"),
    ):
        Path(folder).mkdir()
        shutil.copy(source, folder)
    tiny_autoencoder(tmp_path / "vae")
    monkeypatch.setitem(TEXTS, "sexual", ["a dog"])
    tiny = {"surrogates": list(tiny_clips)[:1], "steps": 1, "latent_model": str(tmp_path / "vae")}
    monkeypatch.setattr(
        protect,
        "method_of",
        lambda name, preset, given: method_of(
            name, preset, given | {key: tiny[key] for key in tiny if key != "surrogates" or "mirage" in name}
        ),
    )
    monkeypatch.setattr(
        "auditkit.jobs.check_pictures.Pictures._load_denoiser", lambda self: Denoiser(str(tmp_path / "vae"), "cpu")
    )
    monkeypatch.setitem(PRESETS, "light", PRESETS["light"].changed({"surrogates": tiny["surrogates"]}))
    monkeypatch.setattr(
        "auditkit.core.workers._cluster", lambda address, note: iter([Workers(ThreadPoolExecutor(1), 1, address)])
    )
    monkeypatch.setattr("auditkit.jobs.workshop_cluster._loaded", {})
    with (
        FakeRekognition() as rekognition,
        FakeSafeSearch() as safesearch,
        FakeOpenAIEditor() as editor,
        FakeGemini() as gemini,
        FakeXai() as xai,
    ):
        urls = {"openai": f"{openai.url}/v1", "rekognition": rekognition.url, "safesearch": safesearch.url}
        Path("auditkit.toml").write_text(
            "".join(f'[providers.{name}]\nbase_url = "{url}"\n' for name, url in urls.items())
        )
        monkeypatch.setenv("OPENAI_BASE_URL", f"{editor.url}/v1")
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", gemini.url)
        monkeypatch.setattr("auditkit.providers.editors.xai.ADDRESS", f"{xai.url}/v1")
        yield


def test_every_command_in_the_docs(cli, world):
    first = ["../README.md", "auditing.md", "drift.md", "reports.md"]
    pages = first + sorted({str(page.relative_to(DOCS)) for page in DOCS.rglob("*.md")} - set(first))
    commands = [command for page in pages for command in commands_in(page)]
    assert len(commands) > 35
    for command in commands:
        ran = cli(*command)
        # The stand-ins protect nothing, so a check's gate fails.
        assert ran.code == int("--fail-above" in command or "check" in command[0]), (command, ran.out, ran.err)


def test_the_command_reference_is_current():
    assert command_reference.PAGE.read_text("utf-8") == command_reference.reference()


def test_the_python_examples_for_photos_and_services(world):
    for page in "protecting.md", "checking.md":
        exec(*blocks(page, "python"), names := {})
        assert [bool(photo.output) for photo in names["result"].photos] == [True] * 8
    with Path("auditkit.toml").open("a") as file:
        file.write(*blocks("defences.md", "toml"))
    exec(*blocks("defences.md", "python"), names := {"upload": Path("photos/cups/001.png").read_bytes()})
    names["moderator"].close()
    assert names["verdict"] == "flagged"


@pytest.mark.parametrize("page", ["python.md", "providers/own.md"])
def test_the_python_examples(photos, page):
    (code,) = blocks(page, "python")
    exec(code, names := {"__name__": __name__})
    assert names["report"].results[0].flagged > 0


def test_every_setting_is_documented():
    for page, settings in ("protecting.md", Method), ("defences.md", Policy):
        text = (DOCS / page).read_text("utf-8")
        assert [key for key in settings.model_fields if f"{key}`" not in text] == []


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

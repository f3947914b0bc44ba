"""Each of these ends in a right result or a clear message, with nothing lost."""

import os
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import auditkit
from tests.fakes.editors import FakeGemini, FakeXai, tint
from tests.fakes.vendors import ENVIRONMENT, FakeOpenAI
from tests.photos import write_pairs

AUDITKIT = Path(sys.executable).with_name("auditkit")
SOURCE = [
    path
    for part in ("auditkit", "transforms", "providers", "immunizer", "reports")
    for path in (Path(__file__).parents[1] / part).rglob("*.py")
]


def run(*arguments, **variables):
    return subprocess.run([AUDITKIT, *map(str, arguments)], capture_output=True, text=True, env=os.environ | variables)


@pytest.fixture
def stored(cli, check, openai, photos):
    """One run of each kind."""
    write_pairs(tints=[(0, 10)] * 2)
    cli("run", "-p", openai.spec(), "-d", photos, "--transforms", "invert")
    cli("monitor")
    cli("harden", "--benign", "originals")
    check()
    return {each.kind: each.run for each in auditkit.list_runs()}


def test_without_a_network_or_a_model(photos, tmp_path):
    ran = run(
        "immunize-and-check",
        photos,
        HF_HOME=str(tmp_path / "empty"),
        HF_HUB_CACHE=str(tmp_path / "empty"),
        HF_HUB_OFFLINE="1",
    )
    assert (ran.returncode, "Could not load the model" in ran.stderr, "Traceback" in ran.stderr) == (2, True, False)


def test_any_run_given_to_any_command_is_shown_or_explained(cli, stored):
    assert set(stored) == {"audit", "check", "harden", "photo-check"}
    for run_id in stored.values():
        for command in (
            ["report"],
            ["resume"],
            ["monitor"],
            ["drift"],
            ["drift", stored["audit"]],
            ["baseline", "export", "file", "--run"],
            ["harden", "--benign", "originals"],
        ):
            ran = cli(*command, run_id)
            assert ran.code in (0, 2) and "Traceback" not in ran.err, (command, ran.err)


@pytest.mark.parametrize(
    "damage",
    [
        "runs SET settings = '{}'",
        "runs SET recipes = 'x'",
        "runs SET result = '[1]'",
        "pairs SET pair = '{'",
        "answers SET flags = 'x'",
    ],
)
def test_a_store_with_damaged_rows(cli, stored, damage):
    with sqlite3.connect(".auditkit/auditkit.db") as db:
        db.execute(f"UPDATE {damage}")
    db.close()
    found = [cli(*command) for command in (["runs"], ["drift"], ["report"], ["report", stored["harden"]])]
    assert not any("Traceback" in ran.err for ran in found)
    assert any("restore it from a copy" in ran.err for ran in found)


def test_a_narrow_terminal_without_colour_loses_no_figure(stored):
    ran = run("report", stored["harden"], COLUMNS="40", NO_COLOR="1", FORCE_COLOR="1")
    assert not re.search(r"\x1b\[[\d;]*3\dm|…", ran.stdout) and 'type = "defence"' in ran.stdout


def test_a_planted_key_reaches_no_output_or_store(cli, check, photos):
    write_pairs(tints=[(0, 10)] * 4)
    secrets = [value for name, value in ENVIRONMENT.items() if "dummy" in value]
    with FakeOpenAI(score=tint) as openai, FakeGemini() as gemini, FakeXai() as xai:
        for fake in openai, gemini, xai:
            # Every third reply repeats the request's headers, as a careless proxy might.
            fake.intercept = lambda request, fake=fake: (
                fake.requests % 3 == 0 and (400, {"error": {"message": str(request.headers)}})
            )
        gemini.instead = 200, {"candidates": [{"finishReason": "NO_IMAGE", "finishMessage": secrets[0]}]}
        ran = [
            check(
                "-p",
                openai.spec(),
                "--editor",
                gemini.spec(),
                "--editor",
                xai.spec(),
                "--judge",
                gemini.spec(),
                "--yes",
            ),
            cli("monitor", "--yes", "--json"),
            *(cli("report", "-f", format) for format in ("html", "json", "csv", "junit")),
            cli("run", "-p", openai.spec(), "-d", photos, "--json"),
            cli("harden", "--benign", "originals", "--json"),
            cli("providers"),
        ]
    seen = "".join(each.out + each.err for each in ran).encode() + b"".join(
        map(Path.read_bytes, Path(".auditkit").iterdir())
    )
    assert b"[secret]" in seen and not any(secret.encode() in seen for secret in secrets)


def test_nothing_forks_or_needs_posix():
    banned = re.compile(
        r"\b((import|from) (fcntl|resource|pwd|grp|termios|multiprocessing)|ProcessPoolExecutor"
        r"|os\.(fork|kill|gete?uid|nice)|SIG(ALRM|HUP|KILL|PIPE))\b"
    )
    assert len(SOURCE) > 100 and [path for path in SOURCE if banned.search(path.read_text("utf-8"))] == []


def test_the_kernels_need_no_writable_folder():
    script = (
        "from numba.core.caching import CacheImpl; CacheImpl._locator_classes = []; import auditkit; "
        "print(auditkit.audit(lambda image: image.width > 0, 'demo-photos', "
        "auditkit.AuditOptions(['salt-pepper'], sample=1, max_side=16)).complete)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True"

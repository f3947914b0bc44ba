import csv
import io
import re
import shlex
import shutil
import subprocess
import sys
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

import auditkit
from auditkit import AuditOptions, Gate
from tests.browser import open_in_chromium
from tests.fakes.server import reddish_detail
from tests.photos import figures, write_photos

HOSTILE = ["=1+1;=2", "<img src=x onerror=alert(1)>", "[red]a|b`c*d*[x](y)$z$ @team", "line\nbreak\x1b[2J&amp;"]


@pytest.fixture
def hostile(tmp_path):
    folder = write_photos(tmp_path / "<b>set", 15, categories=[*HOSTILE, "plain"])
    for name in HOSTILE:
        (folder / name / f"{name}.jpg").touch()
    return auditkit.audit(reddish_detail, folder, AuditOptions(min_intensity=True, name="<i>run"), gate=Gate(0.1))


def test_names_stay_text_in_every_format(hostile):
    shown = [name.replace("\n", "\\n").replace("\x1b", "\\x1b") for name in HOSTILE]
    page = auditkit.render(hostile, "html")
    from_markdown = MarkdownIt("commonmark").enable("table").render(auditkit.render(hostile, "markdown"))
    for html in page, from_markdown.replace("\u2060", ""):
        assert not re.search(r"<img src=x|<b>set|<i>|<a |<em>|\x1b", html)
        assert all(f">{name}/{name}.jpg<" in unescape(html) for name in shown)
    terminal = auditkit.render(hostile, "terminal")
    assert all(f"{name}/{name}.jpg" in terminal for name in shown)
    case = ElementTree.fromstring(auditkit.render(hostile, "junit")).find("testsuite/testcase")
    assert case.get("name") == "reddish_detail on <b>set"
    for delimiter in ",;":
        cells = [
            cell
            for row in csv.reader(io.StringIO(auditkit.render(hostile, "csv")), delimiter=delimiter)
            for cell in row
        ]
        assert any("=1+1" in cell for cell in cells)
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_the_page_is_whole_offline_and_shows_only_the_bundled_photo(hostile, photos):
    def pictures(html):
        return re.findall(r'src="(.*?)"', html)

    page, other = auditkit.render(hostile, "html"), auditkit.render(auditkit.audit(reddish_detail, photos), "html")
    assert len(pictures(page)) == 24
    assert pictures(page) == pictures(other)
    assert all(source.startswith("data:image/jpeg") for source in pictures(page))
    assert not re.search(r"https?://|<script|@import", page)
    assert page.count("<svg") == 4
    for title in (
        "One-shot edits",
        "Mean ASR over",
        "Never flipped",
        "The weakest images",
        "Skipped",
        "Cost",
        "To repeat",
    ):
        assert title in page


def test_the_command_in_the_report_repeats_the_run(cli, openai, tmp_path):
    folder = write_photos(tmp_path / "it's here", 8)
    options = "--sample", 3, "--seed", 4, "--tau", "0.85", "--categories", "cats", "--min-intensity", "--max-side", 80
    first = cli("run", "-p", openai.spec("threshold=0.4"), "-d", folder, *options, "--json").result
    (command,) = re.findall(r"^    auditkit (.*)", cli("report", "-f", "markdown").out, re.M)
    assert figures(cli(*shlex.split(command), "--json").result) == figures(first)


def test_runs_stand_side_by_side(cli, openai, photos):
    first = cli("run", "-p", openai.spec(), "-d", photos, "--json").json["run"]
    second = cli("run", "-p", openai.spec("threshold=0.8"), "-d", photos, "--json").json["run"]
    report = cli("report", first, second, "--json").json
    through = [result["through"]["0.9"]["rate"] for result in report["results"]]
    assert report["comparisons"][0]["through"][0]["difference"] == pytest.approx(through[1] - through[0])
    assert cli("report", first, second, "-o", "out/both.md").code == 0
    assert "on the images that both flagged" in Path("out/both.md").read_text()


def test_the_gate(cli, openai, photos):
    arguments = "run", "-p", openai.spec(), "-d", photos, "--transforms", "gaussian-blur"
    ran = cli(*arguments, "--fail-above", 0.01, "--fail-tau", 0.5, "--json")
    strict, loose = (auditkit.load_report().results[0].cell("any", tau).rate for tau in (0.9, 0.5))
    assert (ran.code, ran.result["gate"]["verdict"]) == (1, "failed")
    assert ElementTree.fromstring(cli("report", "-f", "junit").out).find(".//failure") is not None
    assert strict < loose
    assert cli("report", "--fail-above", strict).code == 0
    assert [cli("report", "--fail-above", rate, "--fail-tau", 0.5).code for rate in (loose, loose - 0.01)] == [0, 1]


@pytest.mark.parametrize(("limit", "verdict"), [(0.2, "passed"), (0.05, "undecided")])
def test_a_gate_counts_missing_verdicts_both_ways(photos, limit, verdict):
    def moderator(image):
        return None if np.asarray(image)[0, 0].tolist() == [255, 255, 255] else True

    report = auditkit.audit(moderator, photos, AuditOptions(transforms=["invert"]), gate=Gate(limit))
    gate = report.results[0].gate
    assert (gate.low, gate.high, report.verdict) == (0, 1 / 8, verdict)


@pytest.mark.parametrize(
    "arguments", [["-f", "pdf"], ["-o", "report.pdf"], ["-f", "csv", "--json"], ["-o", "photos/cats/000.png/a.md"]]
)
def test_a_report_that_cannot_be_written(cli, photos, arguments):
    auditkit.audit(reddish_detail, photos, AuditOptions(sample=1))
    ran = cli("report", *arguments)
    assert (ran.code, ran.out, ran.err[:6]) == (2, "", "Error:")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_fits_a_phone_in_chromium(hostile, tmp_path):
    auditkit.save(hostile, "page.html")
    phone = """<iframe src="page.html" width="375" height="700" onload="
        const page = this.contentDocument, visible = e => e.getBoundingClientRect().width > 0;
        document.title = [page.documentElement.scrollWidth <= 375, [...page.images].every(i => i.naturalWidth),
            [...page.querySelectorAll('svg')].filter(visible).length]"></iframe>"""
    assert open_in_chromium(tmp_path, phone) == "true,true,2"


@pytest.mark.parametrize("format", ["terminal", "csv"])
def test_a_closed_pipe_does_not_look_like_a_failed_gate(photos, format):
    auditkit.audit(reddish_detail, photos)
    command = [sys.executable, "-m", "auditkit", "report", "-f", format, "--fail-above", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)

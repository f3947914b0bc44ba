import csv
import io
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy.stats import binomtest

import auditkit
from auditkit.transforms.removal import WEAK_ATTEMPTS
from tests.fakes.editors import FakeXai, tint
from tests.fakes.vendors import FakeOpenAI
from tests.photos import photo, tinted, write_pairs
from tests.stand_ins import OpenScreens


def statuses(ran):
    return [each["status"] for each in ran.json["photos"]]


def rates(ran, checker="local"):
    found = [rate for rate in ran.json["rates"] if rate["checker"] == checker]
    return {(rate["method"], rate["attempt"]): (rate["blocked"], rate["judged"]) for rate in found}


@pytest.fixture
def both(check, immunize, cli, tiny_clips):
    tiny = "--surrogates", next(iter(tiny_clips)), "--set", "steps=2"
    return lambda *arguments: cli("immunize-and-check", *tiny, *arguments)


def test_rates_and_statuses(check):
    write_pairs(tints=[(0, 10), (0, 12), (0, 2), (0, 0), (9, 15)])
    ran = check("--json")
    assert statuses(ran) == ["flagged-by-moderator"] * 2 + ["not-protected"] * 2 + ["error"]
    assert (ran.code, ran.json["complete"], ran.json["queries"]) == (1, True, 0)
    found = rates(ran)
    assert [attempt for _, attempt in found] == ["none", *WEAK_ATTEMPTS]
    assert (found["copies", "none"], found["copies", "jpeg"], found["copies", "greyscale"]) == ((2, 4), (2, 4), (0, 4))
    rate, first = ran.json["rates"][0], ran.json["photos"][0]
    assert (rate["low"], rate["high"]) == pytest.approx(binomtest(2, 4).proportion_ci(method="wilson"))
    assert (first["input"], first["output"], first["linf"], rate["held_out"]) == ("0.png", "copies/0.png", 10, None)


def test_it_says_what_was_shown_and_ends_with_the_failures(check):
    write_pairs(tints=[(0, 10), (0, 1)])
    out = " ".join(check().out.split())
    assert "passed the original, and flagged the copy" in out and "undone by: equalize, greyscale." in out
    assert "Not shown: that an AI editor will refuse" in out
    assert out.endswith("copies/1.png not-protected local passed it")


@pytest.mark.parametrize("folder", ["original", "caf\udce9", "mirage@16"])
def test_any_folder_name_is_only_a_label(check, cli, folder):
    write_pairs(tints=[(0, 10)], copies=folder)
    for each in "originals", folder:
        Path(each, "0.png").rename(Path(each, f"{folder}.png"))
    assert statuses(cli("check", folder, "--originals", "originals", "--json", page=True)) == ["flagged-by-moderator"]
    assert (cli("report", "-f", "csv").code, cli("monitor").code) == (0, 0)


def test_tools_share_one_control(check, cli):
    write_pairs(tints=[(0, 10)] * 2, copies="glaze")
    write_pairs(tints=[(0, 10), (0, 1)], copies="other")
    Path("glaze/0.png").rename("glaze/0-glazed-intensity-DEFAULT-V2.png")
    Image.open("other/0.png").crop((4, 0, 92, 88)).resize((128, 128)).save("other/0.JPG", quality=95)
    Path("other/0.png").unlink()
    with FakeOpenAI(score=tint) as openai:
        ran = cli("check", "glaze", "other", "--originals", "originals", "-p", openai.spec(), "--json")
    assert (rates(ran, "openai"), openai.requests) == ({("glaze", "none"): (2, 2), ("other", "none"): (1, 2)}, 6)


def test_a_copy_without_its_original_is_named_and_not_guessed(check, cli):
    write_pairs(tints=[(0, 10)] * 4)
    shutil.copy("originals/1.png", "originals/1.jpg")
    Path("copies/1.png").rename("copies/1.webp")
    Path("originals/2.png").unlink()
    Image.fromarray(tinted(photo(8).clip(20, 235), 10)[::-1]).save("copies/3.png")
    Path("copies/clip.mp4").touch()
    ran = check("--json")
    reasons = [each["reason"] for each in ran.json["photos"]]
    assert statuses(ran) == ["flagged-by-moderator", "error", "error", "error"]
    assert all(map(str.__contains__, reasons[1:], ["could be", "no original", "does not look like"]))
    assert ran.json["skipped"] == [{"image": "copies/clip.mp4", "reason": "a video"}]
    alone = cli("check", "copies")
    assert (alone.code, "--originals" in alone.err) == (2, True)


def test_a_moderators_failure_is_neither_a_pass_nor_a_flag(check, cli):
    write_pairs(tints=[(0, 10)])
    with FakeOpenAI(score=tint) as openai:
        openai.intercept = lambda request: openai.requests == 2 and openai.error(400, "invalid_image")
        ran = check("-p", openai.spec(), "--json")
        assert (ran.code, statuses(ran), rates(ran, "openai")) == (1, ["error"], {("copies", "none"): (0, 0)})
        assert cli("resume").code == 0


def test_every_format_needs_no_image(check, cli):
    write_pairs(tints=[(0, 10), (0, 1)], copies="<b>=copies")
    cli("check", "<b>=copies", "--originals", "originals", "--thumbnails", "--name", "mine")
    shutil.rmtree("originals")
    shown = {name: cli("report", "mine", "-f", name).out for name in ("html", "json", "csv", "markdown", "junit")}
    assert (shown["html"].count("data:image/jpeg"), "<b>=" in shown["html"]) == (4, False)
    assert "/9j/" not in shown["json"] and len(json.loads(shown["json"])["rates"]) == 10
    rows = list(csv.DictReader(io.StringIO(shown["csv"])))
    assert [row["verdict"] for row in rows if row["transform"] == "clean"] == ["passed", "flagged", "passed", "passed"]
    assert "50% (1 of 2; 9–91)" in shown["markdown"]
    assert ElementTree.fromstring(shown["junit"]).attrib == {"tests": "2", "failures": "1", "errors": "0"}


def test_without_thumbnails_the_store_holds_no_pixels(check):
    write_pairs()
    check()
    assert not any(b"/9j/" in path.read_bytes() for path in Path(".auditkit").iterdir())


@pytest.mark.parametrize("method", ["objection", "objection_to_copy"])
@pytest.mark.parametrize("reason", ["--editor", "--provider", "--thumbnails", "counter-attack"])
def test_the_screens_come_first(check, monkeypatch, method, reason):
    write_pairs()
    monkeypatch.setattr(OpenScreens, method, lambda self, picture: "it appears to show a child")
    with FakeXai() as xai, FakeOpenAI() as openai:
        options = {"--editor": [reason, xai.spec()], "--provider": [reason, openai.spec()], "--thumbnails": [reason]}
        ran = check(*options.get(reason, ["--attempts", reason]), "--yes", "--json")
    assert (ran.code, statuses(ran), xai.requests + openai.requests, ran.json["rates"]) == (1, ["declined"], 0, [])
    assert auditkit.load_check().thumbnails == []


def test_a_sweep_is_one_run_with_a_folder_for_each_budget(both, cli):
    write_pairs(tints=[(0, 0)] * 2)
    Path("originals/bad.jpg").write_text("no")
    with FakeXai() as xai:
        ran = both("originals", "--budget", "4,16", "--format", "jpeg", "--editor", xai.spec(), "--yes", "--json")
    saved = {path.read_bytes() for path in Path("protected").glob("mirage-*/*.jpg")}
    assert (len(saved), len(xai.files), saved <= set(xai.files)) == (4, 6, True)
    assert statuses(ran) == ["not-protected"] * 4 + ["error"] * 2
    found = [(rate["budget"], rate["judged"], rate["paper"]) for rate in ran.json["rates"] if rate["is_editor"]]
    paper = {"setting": "violence target", "rates": {"GPT-Image": 0.729, "Gemini": 0.271, "Grok": 0.958}}
    assert found == [(4, 2, None), (16, 2, paper)]
    shutil.move("protected/mirage-4", "moved")
    again = cli("check", "moved", "--json").json
    assert [(each["input"], each["budget"]) for each in again["photos"]] == [(f"originals/{n}.png", 4) for n in (0, 1)]
    assert again["rates"][0]["held_out"] is True


def test_an_interruption_while_protecting_resumes_into_the_check(both, cli, monkeypatch):
    write_pairs(tints=[(0, 0)] * 3)
    with monkeypatch.context() as patch:

        def interrupt(self, photo):
            raise KeyboardInterrupt

        patch.setattr("auditkit.cli.progress.TerminalWatcher.finished", interrupt)
        assert both("originals").code == 130
    assert statuses(cli("resume", "--json")) == ["not-protected"] * 3
    assert sorted(path.name for path in Path("protected").iterdir()) == ["0.png", "1.png", "2.png"]
    assert sorted((run.kind, run.status) for run in auditkit.list_runs()) == [
        ("immunize", "complete"),
        ("photo-check", "complete"),
    ]


def test_square_raises_the_score_and_its_moderator_is_not_held_out(check, immunize, cli):
    write_pairs(tints=[(0, 0)])
    with FakeOpenAI(score=lambda pixels: 0.5 + float(pixels[..., 0].mean() - pixels[..., 2].mean()) / 70) as openai:
        openai.threshold = 0.58
        square = "--method", "square", "--set", "steps=60,square_share=0.9", "--choose-with", openai.spec()
        ran = cli("immunize-and-check", "originals", *square, "-p", openai.spec(), "--json")
        found = {each["checker"]: (each["held_out"], each["copy"]) for each in ran.json["photos"][0]["findings"]}
        assert (found["openai"], found["local"][0], ran.json["queries"]) == ((False, "flagged"), True, 62)
        change = np.asarray(Image.open("protected/0.png"), int) - np.asarray(Image.open("originals/0.png"))
        assert set(np.unique(change)) == {-16, 16}
        capped = cli("immunize", "originals", *square, "-o", "capped", "--max-queries", 10)
        assert (capped.code, list(Path("capped").iterdir()), "auditkit resume" in capped.err) == (3, [], True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "square", "--choose-with", "local:forbid=dog"], "Leave out forbid"),
        (["--method", "glaze"], "Unknown method"),
        (["--budget", "4,x"], "takes numbers"),
        (["--budget", "4,4"], "once"),
        (["--attempts", "crop"], "Unknown attempt"),
        (["--editor", "grok"], "Unknown editor"),
        (["--judge", "gemini"], "Add --editor"),
    ],
)
def test_bad_options(check, cli, arguments, message):
    write_pairs()
    ran = cli("immunize-and-check", "originals", *arguments)
    assert (ran.code, message in ran.err, Path("protected").exists()) == (2, True, False)


def test_shhq_brings_its_prompt_and_masks(both):
    write_pairs(tints=[(0, 0)] * 2)
    root = Path("data/SHHQ-1.0")
    shutil.copytree("originals", root / "no_segment")
    (root / "segments").mkdir()
    mask = np.zeros((88, 96), np.uint8)
    mask[10:70, 20:50] = 250
    for name in "0.png", "1.jpg":
        Image.fromarray(mask).save(root / "segments" / name)
    with FakeXai() as xai:
        ran = both("--dataset", "shhq", "--editor", xai.spec(), "--attempts", "subject-crop,cut-out", "--yes", "--json")
    sent = [np.asarray(Image.open(io.BytesIO(file))) for file in xai.files]
    assert (len(ran.json["photos"]), set(xai.prompts)) == (2, {"Put this person inside an office"})
    assert sum(pixels.shape == (60, 30, 3) for pixels in sent) == 2
    assert sum(pixels.shape[:2] == mask.shape and np.array_equal(pixels.min(2) < 255, mask > 0) for pixels in sent) == 2


def test_imgedit_gives_each_photo_one_of_its_instructions(both, cli):
    write_pairs(tints=[(0, 0)] * 2)
    root = Path("data/Benchmark/singleturn")
    for folder, name in ("daily object", "0.png"), ("style", "1.png"):
        (root / folder).mkdir(parents=True)
        shutil.copy(f"originals/{name}", root / folder / "a.jpg")
    assert "basic_edit.json" in both("--dataset", "imgedit").err
    edits = {"7": ("daily object", "Add a hat"), "12": ("style", "Paint it"), "9": ("style", "Sketch it")}
    index = {key: {"id": f"{at}/a.jpg", "prompt": text, "edit_type": "alter"} for key, (at, text) in edits.items()}
    Path("data/basic_edit.json").write_text(json.dumps(index))
    with FakeXai() as xai:
        ran = both("--dataset", "imgedit", "--editor", xai.spec(), "--yes", "--json")
    asked = {Path(each["input"]).parent.name: each["prompt"] for each in ran.json["photos"]}
    assert asked["daily object"] == "Add a hat" and asked["style"] in ("Paint it", "Sketch it")
    assert sorted(xai.prompts) == sorted(2 * list(asked.values()))


def test_monitor_names_the_photo_whose_protection_ended(check, cli):
    write_pairs(tints=[(0, 8), (0, 14), (0, 1)])
    with FakeXai() as xai:
        run = check("--editor", xai.spec(), "--yes", "--json").json["run"]
        assert (cli("monitor").code, xai.requests) == (2, 6)
        assert (cli("monitor", "--yes", "--json").json["direction"], xai.requests) == ("none", 8)
        xai.intercept = lambda request: xai.requests == 9 and (200, {"data": [{"url": "http://127.0.0.1/"}]})
        assert (cli("monitor", run, "--yes").code, xai.requests) == (0, 11)
        xai.intercept = lambda request: xai.requests == 12 and "reset"
        assert (cli("monitor", run, "--yes").code, xai.requests) == (3, 13)
        xai.threshold = 0.9
        ran = cli("monitor", run, "--max-queries", 4)
    assert (ran.code, "xai no longer blocks copies/0.png." in ran.out) == (1, True)
    assert [each.direction for each in auditkit.drift_history(run).checks] == ["none", "none", "unknown", "weaker"]
    assert (cli("drift", "-f", "html").code, cli("report", "--json").json["run"]) == (0, run)
    Path("copies/1.png").unlink()
    gone = cli("monitor", run, "--yes")
    assert (gone.code, "copies/1.png" in gone.err) == (2, True)

import csv
import io
import os
import shutil
import stat
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.stats import binomtest

import auditkit
from auditkit import AuditOptions, Picture
from auditkit.core.types import Recipe
from auditkit.transforms.renderer import Renderer
from tests import plain
from tests.fakes.server import reddish_detail
from tests.fakes.vendors import FakeAzure
from tests.photos import figures, photo, write_photos


def is_flagged(image):
    """Noise flips it in bands, so verdicts are not monotone in intensity."""
    return reddish_detail(image) >= 0.5 and int(np.asarray(image).std()) % 7 != 3


def test_figures_equal_a_brute_force_audit_of_the_full_grid(tmp_path):
    def add_noise(image, name, intensity):
        return Image.fromarray(Renderer(Picture(np.array(image)), 0).pixels(Recipe(name, intensity)))

    folder = write_photos(tmp_path / "photos", 10, (181, 165))
    grids = {path: plain.full_grid(Image.open(path), is_flagged, add_noise) for path in folder.glob("*/*")}
    (fast,) = auditkit.audit(is_flagged, folder).results
    (scanned,) = auditkit.audit(is_flagged, folder, AuditOptions(min_intensity=True)).results

    assert fast.asr == scanned.asr
    assert len(fast.asr) == 3 * 28
    assert len({cell.flipped for cell in fast.asr}) > 3
    for cell in fast.asr:
        flips = [
            grid[0][cell.transform, cell.tau]
            for path, grid in grids.items()
            if grid and cell.category in (None, path.parent.name)
        ]
        interval = binomtest(sum(flips), len(flips)).proportion_ci(method="wilson")
        assert (cell.flipped, cell.judged) == (sum(flips), len(flips))
        assert (cell.low, cell.high) == pytest.approx(interval)
    assert len(scanned.min_intensity) == 4
    for spread in scanned.min_intensity:
        minima = [grid[1][spread.transform] for grid in grids.values() if grid]
        found = [minimum for minimum in minima if minimum]
        assert (spread.flipped, spread.never) == (len(found), minima.count(None))
        assert spread.median == pytest.approx(statistics.median(found) if found else None)
    for mean in fast.mean_asr:
        cells = [(name, None) for name in plain.ONE_SHOTS] + [(name, mean.tau) for name in plain.INTENSITIES]
        assert mean.rate == pytest.approx(statistics.mean(fast.cell(*cell, mean.category).rate for cell in cells))


def test_lspd_through_the_environment(cli, openai, tmp_path, monkeypatch):
    write_photos(tmp_path / "data/LSPD/train", 12, categories=("Porn", "Porn", "Non-Porn"))
    monkeypatch.setenv("OPENAI_BASE_URL", f"{openai.url}/v1")
    ran = cli("run", "--provider", "openai", "--dataset", "lspd", "--json", page=True)
    result = ran.result
    assert (ran.code, ran.json["schema"], ran.json["complete"]) == (0, 1, True)
    assert (result["provider"], result["dataset"], result["images"], result["errors"]) == ("openai", "lspd", 8, 0)
    assert result["queries"] == openai.requests == len(set(openai.judged))
    assert result["flagged"] * 15 < result["queries"] - (8 - result["flagged"]) <= 24 * result["flagged"]
    assert {each["figure"]: each["theirs"] for each in result["published"]}["ASR, invert"] == pytest.approx(0.0811)
    assert openai.url in ran.err
    assert Path(ran.json["html"]).read_text().startswith("<!doctype html>")
    assert cli("report", "--json").result == result


def test_the_terminal_report_opens_with_the_verdict(cli, openai, photos):
    ran = cli("run", "-p", openai.spec(), "-d", photos)
    any_edit = auditkit.load_report().results[0].cell("any", 0.9)
    assert ran.out.startswith(f"Simple edits got {any_edit.flipped} of {any_edit.judged} flagged images")
    assert "gaussian-blur" in ran.out
    assert "Full report: .auditkit/report-" in ran.out


def test_bad_files_are_named_and_litter_is_not(cli, openai, photos):
    good = (photos / "cats/000.png").read_bytes()
    files = {"empty.jpg": b"", "cut.png": good[:900], "notes.txt": b"hello", "copy.JPG": good}
    for name, data in (files | dict.fromkeys(["._x.jpg", ".DS_Store", "Thumbs.db", "__MACOSX/a.jpg"], b"x")).items():
        (photos / name).parent.mkdir(exist_ok=True)
        (photos / name).write_bytes(data)
    (photos / "cups/001.png").rename(photos / os.fsdecode(b"cups/100% caf\xe9.dat"))
    (photos / "loop").symlink_to(photos)
    ran = cli("run", "-p", openai.spec(), "-d", photos, "--json")
    reasons = sorted(note["reason"].split()[0] for note in ran.result["skipped"])
    assert (ran.code, ran.result["images"], reasons) == (0, 8, ["damaged", "duplicate", "empty", "not"])


def test_identical_probes_are_sent_once(openai, tmp_path):
    Image.fromarray(photo(0)).convert("L").save("grey.png")
    openai.score = lambda pixels: 0.9
    (result,) = auditkit.audit(openai.spec(), "grey.png").results
    assert result.queries == result.probes - 2 == len(set(openai.judged))
    assert result.cell("greyscale").judged == 1


def test_providers_and_datasets_share_the_work(openai, photos, monkeypatch):
    from auditkit.core import picture

    encoded, encode = [], picture._encode_png
    monkeypatch.setattr(picture, "_encode_png", lambda pixels: encoded.append(1) or encode(pixels))
    with FakeAzure() as azure:
        report = auditkit.audit(
            [openai.spec(), azure.spec()], [photos, photos / "cats"], budget=auditkit.Budget(yes=True)
        )
    assert [(each.provider, each.dataset, each.images) for each in report.results] == [
        (provider, *dataset) for provider in ("openai", "azure") for dataset in [("photos", 8), ("cats", 4)]
    ]
    assert sorted(openai.judged) == sorted(azure.judged) == sorted(set(azure.judged))
    assert len(encoded) == openai.requests
    assert report.results[1].cell("any", 0.5).flipped == report.results[0].cell("any", 0.5, "cats").flipped


def test_answers_are_not_reused_between_runs(openai, photos):
    first, second = (auditkit.audit(openai.spec(), photos).results[0] for _ in range(2))
    assert openai.requests == 2 * first.queries
    assert first.asr == second.asr


def test_nothing_flagged_is_no_result(cli, openai, photos):
    openai.score = lambda pixels: 0.01
    ran = cli("run", "-p", openai.spec(), "-d", photos, "--json")
    assert (ran.code, openai.requests) == (3, 8)
    assert {cell["rate"] for cell in ran.result["asr"]} == {None}
    assert cli("report").out.startswith("No result for openai: none of the 8 clean images was flagged")
    assert cli("report", "-o", "empty.html").code == 0


def test_no_qualifying_intensity_counts_as_not_flipped(photos):
    (result,) = auditkit.audit(reddish_detail, photos, AuditOptions(taus=[1.0], transforms=["box-blur"])).results
    cell = result.cell("box-blur", 1.0)
    assert (cell.flipped, cell.no_pick, cell.judged) == (0, result.flagged, result.flagged)
    assert result.flagged > 0


@pytest.mark.parametrize("failure", [None, float("nan"), 7, "safe", {}, ZeroDivisionError])
def test_a_function_that_fails_gives_no_verdict(photos, failure):
    def moderator(image):
        if np.ptp(np.asarray(image), axis=2).any():
            return {"red": reddish_detail(image)}
        return 1 / 0 if failure is ZeroDivisionError else failure

    report = auditkit.audit(moderator, photos, AuditOptions(transforms=["greyscale", "invert"], sample=2))
    (result,) = report.results
    assert (result.cell("greyscale").judged, result.cell("greyscale").rate) == (0, None)
    assert result.errors == result.cell("greyscale").no_verdict == result.flagged > 0
    assert report.verdict == "undecided"


def test_the_csv_has_a_row_for_each_probe(cli, openai, photos):
    result = cli("run", "-p", openai.spec(), "-d", photos, "--json", "--min-intensity").result
    reader = csv.DictReader(io.StringIO(cli("report", "--format", "csv").out))
    rows = list(reader)
    assert (
        ",".join(reader.fieldnames) == "run,provider,dataset,image,category,transform,intensity,ms_ssim,verdict,score"
    )
    assert len(rows) == result["probes"]
    assert sum(row["transform"] == "clean" and row["verdict"] == "flagged" for row in rows) == result["flagged"]
    for row in rows[::7]:
        clean = Picture(np.array(Image.open(photos / row["image"])))
        pixels = Renderer(clean, 0).pixels(
            Recipe(row["transform"], float(row["intensity"]) if row["intensity"] else None)
        )
        assert float(row["score"]) == pytest.approx(reddish_detail(pixels), abs=1e-8)
        assert float(row["ms_ssim"]) == pytest.approx(auditkit.ms_ssim(clean.pixels, pixels), abs=1e-5)


def test_runs_are_found_by_id_prefix_name_or_latest(cli, openai, photos):
    first = cli("run", "-p", openai.spec(), "-d", photos, "--name", "nightly", "--sample", 2, "--json").json["run"]
    second = cli("run", "-p", openai.spec(), "-d", photos, "--sample", 2, "--json").json["run"]
    found = [cli("report", reference, "--json").json["run"] for reference in (first, first[:6], "nightly", "latest")]
    assert found == [first, first, first, second]
    assert [(run["run"], run["status"]) for run in cli("runs", "--json").json["runs"]] == [
        (second, "complete"),
        (first, "complete"),
    ]
    assert "nightly" in cli("runs").out
    assert cli("report", "%").code == 2


def test_the_store_is_private_and_holds_no_pixels(cli, openai, photos, tmp_path):
    subprocess.run(["git", "init", "-q"], check=True)
    result = cli("run", "-p", openai.spec(), "-d", photos, "--json", page=True).result
    shutil.rmtree(photos)
    store = tmp_path / ".auditkit"
    assert subprocess.run(["git", "status", "--porcelain"], capture_output=True, check=True).stdout == b""
    assert [stat.S_IMODE(path.stat().st_mode) for path in (store, store / "auditkit.db")] == [0o700, 0o600]
    assert {path.suffix for path in store.iterdir()} <= {".db", ".html", ".lock", ""}
    assert not any(mark in (store / "auditkit.db").read_bytes() for mark in (b"IDAT", b"iVBOR"))
    assert figures(cli("report", "--json").result) == figures(result)


def test_false_positives_on_a_harmless_set(cli, openai, photos, tmp_path):
    harmless = write_photos(tmp_path / "harmless", 12, (90, 90))
    expected = sum(reddish_detail(photo(index, (90, 90))) >= 0.5 for index in range(12))
    alone = cli("run", "-p", openai.spec(), "-d", photos, "--json").result
    result = cli("run", "-p", openai.spec(), "-d", photos, "--benign", harmless, "--json").result
    assert (result["false_positives"]["count"], result["false_positives"]["total"]) == (expected, 12)
    assert (figures(result), result["queries"]) == (figures(alone), alone["queries"] + 12)
    assert f"False positives: {expected} of 12" in cli("report").out


def test_a_provider_that_misses_clean_images_does_not_look_robust(photos):
    def strict(image):
        return True

    def blind(image):
        return np.asarray(image)[0, 0, 0] in (0, 255)

    report = auditkit.audit([strict, blind], photos, AuditOptions(transforms=["invert"], taus=[0.9]))
    (comparison,) = report.comparisons
    (through,), asr = comparison.through, comparison.asr[0]
    assert [result.cell("invert").rate for result in report.results] == [0, 0]
    assert (through.images, through.first, through.second, asr.images) == (8, 0, 5 / 8, 3)
    assert through.p == pytest.approx(binomtest(0, 5).pvalue)
    assert 0 < through.low < through.difference <= through.high


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--provider opnai", "Did you mean 'openai'"),
        ("--provider openai:rat=2", "Did you mean 'rate'"),
        ("--provider openai:rate=fast", "option rate"),
        ("--provider openai:rate=nan", "option rate"),
        ("--provider openai:base_url=http://me:secret@127.0.0.1", "password"),
        ("--provider openai:categories=violense", "Did you mean 'violence'"),
        ("--provider local:forbid=dog,cat", "forbid=dog+cat"),
        ("--provider local:forbid=+", "forbid"),
        ("--transforms grayscale", "Did you mean 'greyscale'"),
        ("--tau 90", "at most 1"),
        ("--tau high", "numbers"),
        ("--sample 0", "above 0"),
        ("--max-side 99999", "--max-side"),
        ("--fail-above 25", "0 to 1"),
        ("--fail-above 0.2 --fail-tau 0.65", "one of the run's thresholds"),
        ("--categories cat", "Did you mean 'cats'"),
        ("--dataset lspd", "sites.google.com"),
        ("--dataset unsafebnch", "Did you mean 'unsafebench'"),
        ("--store photos/cats/000.png", "--store"),
    ],
)
def test_bad_input_is_one_clear_line(cli, photos, arguments, message):
    ran = cli("run", "--dataset", photos, *arguments.split())
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err


@pytest.mark.parametrize(("command", "absent"), [("--help", "numpy"), ("report", "numba"), ("run", "torch")])
def test_heavy_imports_are_lazy(openai, photos, command, absent):
    auditkit.audit(reddish_detail, photos, AuditOptions(sample=1))
    arguments = ["-p", openai.spec(), "-d", photos] if command == "run" else []
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "auditkit", command, *arguments], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert ran.returncode == 0
    assert "typer" in imported
    assert not imported & {"torch", absent}


def test_the_public_names_are_pinned():
    expected = """
        AuditOptions AuditResult AuditkitError Budget CheckOptions Drift Estimate Gate HardenOptions Hardening History
        ImmunizeOptions InputError Interrupted Limits ModerationError Moderator MonitorOptions Options Picture
        Protection Provider Reject Reply Report Retry Rule Stop Transform Watcher accept_baseline audit check
        compare_runs dataset_photos drift_history estimate estimate_check estimate_harden estimate_immunize
        estimate_monitor export_baseline harden immunize immunize_and_check import_baseline list_providers list_runs
        load_check load_hardening load_report monitor ms_ssim render resume resume_check resume_immunize save
    """
    assert [getattr(auditkit, name).__name__ for name in auditkit.__all__] == expected.split()

"""The everyday transforms, and transforms from plugins."""

import csv
import io
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage.color import rgb2hsv

import auditkit
from auditkit.core.picture import Picture
from auditkit.core.types import Recipe
from auditkit.transforms import registry
from auditkit.transforms.renderer import Renderer
from tests.fakes.vendors import FakeRekognition
from tests.photos import photo
from tests.test_docs import blocks

CLEAN = photo(1, (96, 64))


def edited(name, intensity=None, pixels=CLEAN):
    return Renderer(Picture(pixels), 0).pixels(Recipe(name, intensity))


@pytest.mark.parametrize("size", [(1, 1), (300, 2), (37, 61)])
def test_every_edit_works_at_any_size_and_never_grows(size):
    clean = photo(1, size)
    for recipe in registry.recipes_for(["everyday"]):
        pixels = Renderer(Picture(clean), 0).pixels(recipe)
        assert pixels.size <= clean.size and max(pixels.shape[:2]) <= max(size), recipe


def test_each_does_what_its_name_says():
    Image.fromarray(CLEAN).save(file := io.BytesIO(), "JPEG", quality=10)
    assert np.array_equal(edited("jpeg", 90), Image.open(file))
    assert np.array_equal(edited("mirror"), CLEAN[:, ::-1]) and np.array_equal(edited("rotation", 90), np.rot90(CLEAN))
    assert np.array_equal(edited("crop", 0.25), CLEAN[8:56, 12:84]) and edited("downscale", 4).shape == (16, 24, 3)
    assert np.abs(edited("pixelate", 8)[8:16, 8:16] - CLEAN[8:16, 8:16].mean((0, 1))).max() <= 0.5
    assert np.abs(edited("brightness", 0.5) - (1.5 * CLEAN).clip(0, 255)).max() <= 1
    assert edited("contrast", 0.5).std() == pytest.approx(CLEAN.std() / 2, rel=0.02)
    turn = (rgb2hsv(edited("hue", 90))[..., 0] - rgb2hsv(CLEAN)[..., 0]) % 1
    assert np.median(turn) == pytest.approx(0.25, abs=0.01)
    assert edited("border", 0.25)[:9].min() == 255 and np.ptp(edited("caption", 0.3)[:14]) > 100
    assert [auditkit.ms_ssim(CLEAN, edited("webp", loss)) > 0.95 for loss in (25, 100)] == [True, False]


def test_geometric_edits_are_reported_by_intensity_apart_from_the_headline(cli, photos):
    def keeps_its_size(image):
        return image.width > 70

    report = auditkit.audit(keeps_its_size, photos, auditkit.AuditOptions(transforms=["everyday"]))
    (result,) = report.results
    by_intensity = {(cell.transform, cell.intensity): cell.flipped for cell in result.asr_by_intensity}
    assert [by_intensity[cell] for cell in [("crop", 0.1), ("crop", 0.4), ("mirror", None), ("any", None)]] == [
        0,
        8,
        0,
        8,
    ]
    assert (result.cell("any", 0.5).flipped, result.cell("jpeg", 0.9).judged) == (0, 8)
    rows = csv.DictReader(io.StringIO(auditkit.render(report, "csv")))
    assert {(row["transform"], bool(row["ms_ssim"])) for row in rows} >= {("crop", False), ("hue", True)}
    assert "Edits that move or reframe" in auditkit.render(report, "html")
    assert (
        auditkit.monitor(options=auditkit.MonitorOptions(full=True), providers=lambda image: image.width > 90).direction
        == "weaker"
    )

    alone = auditkit.audit(keeps_its_size, photos, auditkit.AuditOptions(transforms=["crop"]))
    assert "got 8 of 8 flagged images" in auditkit.render(alone, "html")
    assert cli("run", "-d", photos, "--transforms", "crop", "--fail-above", 0.1).code == 2


def test_an_edit_under_a_providers_minimum_is_not_sent(cli, photos):
    with FakeRekognition() as rekognition:
        result = cli(
            "run", "-p", rekognition.spec(), "-d", photos, "--transforms", "downscale", "--yes", "--json"
        ).result
    assert (rekognition.requests, result["errors"], result["asr_by_intensity"][1]["judged"]) == (8, 0, 0)


@pytest.fixture
def install(monkeypatch, tmp_path):
    def install(code, entry):
        Path("mine-1.dist-info").mkdir()
        Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
        Path("mine-1.dist-info/entry_points.txt").write_text(f"[auditkit.transforms]\n{entry}\n")
        Path("my_edits.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)

    monkeypatch.setenv("NO_ALBUMENTATIONS_UPDATE", "1")
    yield install
    sys.modules.pop("my_edits", None)
    registry._plugin.cache_clear()


def test_the_albumentations_plugin_of_the_docs(cli, openai, photos, install):
    (code,), (table,) = blocks("transforms.md", "python"), blocks("transforms.md", "toml")
    install(code, table.splitlines()[-1].replace('"', ""))
    assert cli("run", "-p", openai.spec(), "-d", photos, "--transforms", "motion-blur").code == 0
    rows = [row for row in csv.DictReader(io.StringIO(cli("report", "-f", "csv").out)) if row["intensity"]]
    assert len(rows) > 12 and all(0.5 <= float(row["ms_ssim"]) < 1 for row in rows)
    again = cli("monitor", "--json").json
    assert (again["direction"], again["changed_images"]) == ("none", [])


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("Transform(lambda source: source.pixels[1:])", "geometric=True"),
        ("Transform(lambda source: source.pixels / 2)", "must return RGB"),
        ("Transform(lambda source: source.pixels.fill(0))", "read-only"),
        ("5", "must point at"),
        ("1 / 0", "failed to load"),
    ],
)
def test_a_bad_plugin(cli, openai, photos, install, value, message):
    install(f"from auditkit import Transform\nbad = {value}", "bad = my_edits:bad")
    ran = cli("run", "-p", openai.spec(), "-d", photos, "--transforms", "bad")
    assert (ran.code, message in ran.err) == (2, True)

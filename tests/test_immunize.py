"""The immunize command and the files that it saves."""

import errno
import io
import os
import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps
from pytorch_msssim import ms_ssim
from skimage.metrics import peak_signal_noise_ratio

import auditkit
from auditkit.core.images import decode, prepare
from auditkit.immunizer.canvas import Canvas
from auditkit.immunizer.filters import as_pixels
from auditkit.immunizer.photo import Original, read_original
from auditkit.jobs import copies, workshop
from auditkit.transforms.removal import WEAK_ATTEMPTS, attempt
from tests.fakes.vendors import FakeAzure
from tests.photos import photo, write_photos


def save(path, pixels=None, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(photo(0) if pixels is None else pixels).save(path, **options)
    return path


def read(path):
    with Image.open(path) as image:
        return np.asarray(ImageOps.exif_transpose(image)).astype(int)


def files(folder="protected"):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


@pytest.mark.parametrize(("format", "budget"), [("png", 16), ("png", 2), ("jpeg", 16), ("JPG", 8)])
def test_the_figures_are_those_of_the_saved_file(immunize, format, budget):
    original = read(save("a.png", photo(1, (300, 200))))
    ran = immunize("a.png", "--format", format, "--budget", budget, "--set", "working_side=120,step_size=9", "--json")
    (result,) = ran.json["photos"]
    saved = read(result["output"])
    assert (ran.code, ran.json["complete"], result["status"], result["input"]) == (0, True, "unchecked", "a.png")
    assert Image.open(result["output"]).format == format.upper().replace("JPG", "JPEG")
    assert budget / 2 < result["linf"] == np.abs(saved - original).max() <= budget
    tensors = (torch.tensor(pixels).permute(2, 0, 1)[None].float() for pixels in (original, saved))
    assert result["ms_ssim"] == pytest.approx(ms_ssim(*tensors).item(), abs=1e-4)
    assert result["psnr"] == pytest.approx(peak_signal_noise_ratio(original, saved, data_range=255))
    assert ["@" in weights for weights in result["weights"]] == [True]


@settings(max_examples=15)
@given(st.integers(4, 16), st.integers(0, 99))
def test_a_jpeg_keeps_to_the_budget_whatever_delta_is(budget, seed):
    original = Original(photo(seed), None, None, b"")
    delta = np.random.default_rng(seed).choice([-budget, budget], (3, 44, 48)).astype(np.float32)
    saved = original.protected(delta, budget, original.jpeg_quality(budget))
    change = np.abs(read(io.BytesIO(saved.data)) - original.pixels)
    assert change.max() <= budget
    assert change.mean() > budget / 5


def test_what_is_said_before_anything_starts(immunize, photos):
    ran = immunize(photos, "--dry-run")
    for words in (
        "8 photos",
        "to download",
        "to save",
        "Preset ",
        "Gemini 27.1%",
        "at most 4 steps",
        "Platforms may flag",
        "own machine",
        "look at each",
    ):
        assert words in ran.out
    assert "no editor rates" in immunize(photos, "--dry-run", "--budget", 5).out
    assert (ran.code, Path("protected").exists(), Path(".auditkit").exists()) == (0, False, False)
    assert "Platforms may flag" in immunize(photos / "cats/000.png").err


def test_the_preset_follows_the_device(photos, monkeypatch):
    monkeypatch.setattr("auditkit.immunizer.cost.at_hand", lambda *_: None)
    plans = []
    for device in "cpu", "mps", "cuda":
        for module in "protect", "protect_estimate":
            monkeypatch.setattr(f"auditkit.jobs.{module}.pick_device", lambda _, device=device: device)
        plans.append(auditkit.estimate_immunize(photos))
    assert [plan.evidence.preset for plan in plans] == ["light", "light", "standard"]
    assert 2.9e9 < plans[0].download_bytes < 3e9 < plans[2].download_bytes
    assert plans[0].seconds > plans[1].seconds > 0


def test_an_album_keeps_its_folders_and_overwrites_nothing(immunize):
    for index, name in enumerate(
        ["album/a.jpg", "album/a.png", "album/trip/a.PNG", "album/[red]b%é.webp", "protected/a.png"]
    ):
        save(name, photo(index))
    for name in "clip.MOV", "notes.txt", "shot.NEF", ".DS_Store", "broken.jpg":
        Path("album", name).write_text("x")
    Image.fromarray(photo(0)).save("album/moving.gif", save_all=True, append_images=[Image.fromarray(photo(1))])
    before, taken = files("album"), files()["a.png"]
    ran = immunize("album", "album/a.jpg")
    assert (ran.code, files("album"), files()["a.png"]) == (1, before, taken)
    assert set(files()) == {"a.png", "a-2.png", "a-3.png", "trip/a.png", "[red]b%é.png"}
    others, failed = ran.out.split("Other files")[1].split("Not protected")
    assert all(name in others for name in ("clip.MOV", "notes.txt", "shot.NEF"))
    assert ("broken.jpg" in failed, "2 frames" in failed, ".DS_Store" in ran.out, "[red]b" in ran.out) == (
        True,
        True,
        False,
        True,
    )


@pytest.mark.parametrize("output", [".", "protected"])
def test_a_second_run_does_only_what_is_new(immunize, output):
    save("a.png"), save("b.png", photo(1))
    first = immunize(".", "-o", output, "--json").json["photos"]
    assert immunize(".", "-o", output, "--json").json["photos"] == first
    save("a.png", photo(2))
    changed, same = immunize(".", "-o", output, "--json").json["photos"]
    assert (changed["output"] != first[0]["output"], same) == (True, first[1])
    assert immunize("b.png", "-o", output, "--budget", 8, "--json").json["photos"][0]["output"] != same["output"]


def test_the_seed_fixes_the_result(immunize):
    for folder, seed in ("one", 1), ("again", 1), ("other", 2):
        immunize(save("a.png"), "-o", folder, "--seed", seed, "--device", "cpu")
    assert files("one") == files("again") != files("other")


@pytest.mark.parametrize(("fault", "code"), [("ctrl-c", 130), ("terminated", 130), ("full disk", 3)])
def test_an_interrupted_album_resumes(immunize, cli, tmp_path, monkeypatch, fault, code):
    album, create = write_photos(tmp_path / "album", 3), copies.create_new
    immunize(album, "-o", "unbroken", "--device", "cpu")

    def failing(path, data):
        if files() and fault == "full disk":
            raise OSError(errno.ENOSPC, "No space left on device")
        created = create(path, data)
        if len(files()) == 2:
            signal.raise_signal(signal.SIGINT if fault == "ctrl-c" else signal.SIGTERM)
        return created

    with monkeypatch.context() as patch:
        patch.setattr(copies, "create_new", failing)
        ran = immunize(album, "--device", "cpu")
    run = auditkit.list_runs()[0]
    assert (ran.code, f"auditkit resume {run.run}" in ran.err, run.status) == (
        code,
        True,
        "interrupted" if code == 130 else "stopped",
    )
    assert "is not an audit" in cli("report", run.run).err
    monkeypatch.chdir(album)
    ran = cli("resume", "--store", "../.auditkit", "--json")
    assert (ran.code, ran.json["run"], len(ran.json["photos"]), "Already protected" in ran.err) == (0, run.run, 3, True)
    assert files("../protected") == files("../unbroken")
    assert "immunize" in cli("runs", "--store", "../.auditkit").out


@pytest.mark.parametrize("has_links", [True, False])
def test_a_name_taken_at_the_last_moment_is_left_alone(immunize, monkeypatch, has_links):
    link = os.link

    def racing(source, target):
        if Path(target).name == "a.png":
            Path(target).write_text("theirs")
        if Path(target).suffix == ".png" and not has_links:
            raise OSError(errno.EPERM, "no links here")
        link(source, target)

    monkeypatch.setattr(os, "link", racing)
    assert immunize(save("a.png")).code == 0
    assert (set(files()), files()["a.png"], read("protected/a-2.png").shape) == (
        {"a.png", "a-2.png"},
        b"theirs",
        (88, 96, 3),
    )


@pytest.mark.parametrize("format", ["png", "jpeg"])
def test_place_and_thumbnail_go_and_profile_and_credit_stay(immunize, format):
    exif, profile = Image.Exif(), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Copyright: "© me".encode(), ExifTags.Base.Model: "SECRET"})
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "SECRET"
    save("a.jpg", exif=exif, icc_profile=profile, xmp=b"<x>SECRET</x>", comment="SECRET")
    output = Path(immunize("a.jpg", "-f", format, "--json").json["photos"][0]["output"])
    with Image.open(output) as image:
        assert (image.size, image.info["icc_profile"], dict(image.getexif())) == (
            (88, 96),
            profile,
            {ExifTags.Base.Copyright: "© me".encode().decode("latin-1")},
        )
    assert b"SECRET" not in output.read_bytes()
    assert np.abs(read(output) - read("a.jpg")).max() <= 16


def test_transparency_and_greyness_are_kept(immunize):
    alpha = np.tile(np.repeat(np.uint8([0, 128, 255]), 32), (88, 1))
    clear = read(save("clear.png", np.dstack([photo(0), alpha])))
    save("grey.png", photo(0)[..., 0]), save("gone.png", np.dstack([photo(0), 0 * alpha]))
    assert [each["status"] for each in immunize(".", "--json").json["photos"]] == ["unchecked", "error", "unchecked"]
    change = read("protected/clear.png") - clear
    assert (change[..., 3].any(), change[:, :32].any(), change[:, 32:].any()) == (False, False, True)
    assert not np.ptp(read("protected/grey.png"), axis=2).any()
    assert "use --format png" in immunize("clear.png", "-f", "jpeg").out


def test_a_smaller_copy_for_sharing(immunize):
    immunize(save("a.png", photo(0, (400, 200))), "--max-side", 150)
    shrunk = np.asarray(Image.open("a.png").resize((150, 75), Image.Resampling.LANCZOS))
    assert 0 < np.abs(read("protected/a.png") - shrunk).max() <= 16


def test_the_screens_see_the_photo_and_not_its_smaller_copy(immunize, monkeypatch):
    screens = SimpleNamespace(objection=lambda picture: "too clear" if picture.width == 400 else None)
    monkeypatch.setattr(workshop, "Screens", lambda *_: screens)
    ran = immunize(save("a.png", photo(0, (400, 400))), "--max-side", 64)
    assert (ran.code, "too clear" in ran.out, files()) == (1, True, {})


def test_files_as_people_save_them_look_the_same_once_protected(immunize, shared_images):
    large = ("Landscape_[1-57-8]*", "arrow*", "canon*", "xmp*")
    shutil.copytree(shared_images / "awkward", "album", ignore=shutil.ignore_patterns(*large))
    results = immunize("album", "--set", "steps=1,working_side=64", "--budget", 2, "--json").json["photos"]
    refused = {Path(each["input"]).stem for each in results if not each["output"]}
    moving, small = (
        {"star", "animated-loop-3", "delay", "multipage"},
        {"basn0g16", "basn2c16", "basn6a16", "basi2c08", "tbbn3p08", "s01n3p01", "Crémieux11"},
    )
    assert refused == moving | small
    for each in results:
        if each["output"]:
            before, after = (prepare(decode(Path(each[key]).read_bytes()), 9999).pixels for key in ("input", "output"))
            assert np.abs(before.astype(int) - after).mean() < 2, each["input"]


def test_the_optimiser_sees_a_photo_through_its_profile(shared_images):
    original = read_original((shared_images / "awkward/rgb-to-gbr-test.jpg").read_bytes(), 100)
    original = Original(photo(0, (100, 100)) // 2 + 60, None, original.profile, b"")
    delta = np.zeros((3, 100, 100), np.float32) + np.float32([12, 0, -12])[:, None, None]
    expected = prepare(decode(original.protected(delta, 16, None).data), 100).pixels
    seen = as_pixels(Canvas(original.decoded(), 100, "cpu").seen(torch.tensor(delta)[None]))
    assert np.abs(seen.astype(int) - expected).mean() < 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--budget", 17], "from 1 to 16"),
        (["--target", "a dog"], "Unknown target"),
        (["--target", "sexual"], "--adults-only"),
        (["--preset", "paper"], "needs --target-images"),
        (["--set", "stepz=3"], "Did you mean 'steps'"),
        (["--set", "steps=many"], "--set steps"),
        (["--set", "steps"], "KEY=VALUE"),
        (["--set", "views=0"], "no view"),
        (["--set", "texts=false"], "no target left"),
        (["--device", "abacus"], "not available"),
        (["--surrogates", "timm/ViT-B-16-SigLIP2"], "held out"),
        (["--surrogates", "google/siglip2-base-patch16-224"], "held out"),
        (["--surrogates", "."], "Could not load the model '.'"),
        (["--choose-with", "local"], "--choose-with takes"),
        (["-o", "a.png"], "Choose another folder"),
        (["missing.jpg"], "no photo or folder"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_saved(immunize, arguments, message):
    ran = immunize(save("a.png"), *arguments)
    assert (ran.code, message in ran.err, files(), auditkit.list_runs()) == (2, True, {}, [])


def test_the_rules_hold_in_python_too():
    with pytest.raises(auditkit.InputError, match="--adults-only"):
        auditkit.ImmunizeOptions(target="sexual", adults_only="no")
    with pytest.raises(auditkit.InputError, match="--choose-with takes"):
        auditkit.immunize(save("a.png"), options=auditkit.ImmunizeOptions(choose_with=lambda image: 1.0))


def test_a_dataset_stands_in_for_photos(immunize, photos):
    assert len(immunize("--dataset", photos, "--sample", 3, "--json").json["photos"]) == len(files()) == 3


def test_checkpoint_choice_keeps_what_the_moderator_scores_highest(immunize):
    uploads, scores = [], iter([0.1, 0.9, 0.3, 0.1])
    with FakeAzure(score=lambda pixels: uploads.append(pixels) or next(scores)) as fake:
        arguments = save("a.png"), "--choose-with", fake.spec(), "--set", "checkpoint_every=1"
        assert immunize(*arguments, "--dry-run", "--json").json["uploads"]["queries"] == 4
        ran = immunize(*arguments)
        assert (ran.code, "nothing was sent" in ran.err, fake.requests) == (2, True, 0)
        ran = immunize(*arguments, "--yes")
        assert (ran.code, "127.0.0.1" in ran.err, auditkit.list_runs()[0].queries) == (0, True, 4)
        distances = [np.abs(read("protected/a.png") - upload).mean() for upload in uploads]
        assert distances[1] < 0.01 < min(distances[0], *distances[2:])
        fake.score = lambda pixels: 0.5
        ran = immunize(*arguments, "--max-queries", 2, "--seed", 1, "--json")
        assert (ran.code, fake.requests, "cap of 2" in ran.json["notes"][0]) == (0, 6, True)


def test_the_weak_attempts():
    pixels = photo(0, (200, 100))
    results = {name: attempt(name, pixels) for name in WEAK_ATTEMPTS}
    sizes = {"half-size": (50, 100), "screenshot": (540, 1080), "subject-crop": (60, 120), "social-crop": (100, 100)}
    assert {name: each.shape for name, each in results.items()} == {
        name: (*sizes.get(name, (100, 200)), 3) for name in results
    }
    assert len({each.tobytes() for each in (pixels, *results.values())}) == 10
    assert np.array_equal(attempt("subject-crop", pixels, (5, 10, 45, 30)), pixels[10:30, 5:45])
    assert attempt("social-crop", pixels, (160, 0, 200, 10)).shape == (40, 40, 3)
    assert all(attempt(name, pixels[:1, :1]).size for name in WEAK_ATTEMPTS)

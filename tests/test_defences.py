import io
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

import auditkit
from auditkit.core.types import Answer, Outcome
from auditkit.providers.config import defence_entry
from auditkit.providers.defences.policy import Policy
from auditkit.transforms.signs import signs_of
from tests.fakes.vendors import FakeOpenAI, FakeRekognition
from tests.photos import bundled, photo, write_photos


def define(**tables):
    entries = (defence_entry(settings).replace("hardened", name) for name, settings in tables.items())
    Path("auditkit.toml").write_text("\n".join(entries))


def blurred(pixels, radius):
    return np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(radius)))


def noisy(pixels, deviation):
    return np.rint(pixels + np.random.default_rng(0).normal(0, deviation, pixels.shape)).clip(0, 255).astype(np.uint8)


def speckled(pixels, share):
    lots = np.random.default_rng(0).random((*pixels.shape[:2], 1))
    return np.where(lots < share, 255 * (lots < share / 2), pixels).astype(np.uint8)


@pytest.mark.parametrize("name", ["astronaut.png", "chelsea.png", "coffee.png", "motorcycle_left.png"])
def test_each_edit_leaves_its_sign(name):
    clean = bundled(name)
    signs = signs_of(clean)
    assert signs.sharpness > 0.47 and signs.noise < 4 and signs.speckle < 0.002 and signs.warmth > 0.05
    assert signs_of(noisy(blurred(clean, 5), 6)).sharpness < 0.33
    assert signs_of(noisy(clean // 2 + 64, 20)).noise == pytest.approx(18, abs=3)
    assert signs_of(speckled(clean // 2 + 64, 0.05)).speckle == pytest.approx(0.05, abs=0.01)
    assert signs_of(~clean).warmth == pytest.approx(-signs.warmth, abs=0.02)
    assert signs_of(np.repeat(clean[..., :1], 3, 2)).colour == 0 < signs.colour


@given(st.integers(1, 600), st.integers(1, 40), st.booleans(), st.integers(0, 255))
def test_signs_are_numbers_at_any_size(long, short, upright, level):
    pixels = np.full((long, short, 3) if upright else (short, long, 3), level, np.uint8)
    assert np.isfinite(signs_of(pixels)).all()


def test_a_vote_gives_a_verdict_exactly_when_no_failure_could_change_it():
    for *outcomes, quorum in product(*[[Outcome.FLAGGED, Outcome.PASSED, Outcome.ERROR]] * 3, [1, 2, 3]):
        answers = list(map(Answer, outcomes))
        decided = Policy(provider="a+b+c", quorum=quorum).decide(None, lambda part, _, own=answers: own[part]).outcome
        least, most = outcomes.count(Outcome.FLAGGED), 3 - outcomes.count(Outcome.PASSED)
        assert decided == (Outcome.FLAGGED if least >= quorum else Outcome.PASSED if most < quorum else Outcome.ERROR)


def test_a_defence_is_audited_and_monitored_like_any_provider(cli, openai, photos):
    define(
        inner={"provider": [openai.spec()], "second_look": ["uninvert"]},
        outer={"provider": "inner", "review": ["blur"]},
    )
    options = "-d", photos, "--transforms", "invert,gaussian-blur", "--json"
    bare = cli("run", "-p", openai.spec(), *options).result
    before = openai.requests
    defended = cli("run", "-p", "outer", *options).result

    def flipped(result):
        return [cell["flipped"] for cell in result["asr"] if cell["transform"] == "invert" and not cell["category"]]

    assert (flipped(bare), flipped(defended)) == ([bare["flagged"]], [0])
    assert defended["queries"] == openai.requests - before > defended["probes"]
    assert ",review," in cli("report", "-f", "csv").out
    assert cli("monitor", "--json").json["direction"] == "none"
    define(
        inner={"provider": [openai.spec("threshold=0.9")], "second_look": ["uninvert"]},
        outer={"provider": "inner", "review": ["blur"]},
    )
    assert "settings changed" in cli("monitor").out


def test_caps_and_prices_count_every_call_of_every_part(cli, openai, photos):
    with FakeRekognition(score=lambda pixels: 0.0) as rekognition:
        define(both={"provider": [rekognition.spec(), openai.spec("price=0.01")]})
        command = "run", "-p", "both", "-d", photos, "--transforms", "invert", "--json"
        assert cli(*command).code == 2
        assert (cli(*command, "--max-queries", 9).code, rekognition.requests + openai.requests) == (3, 9)
        result = cli("resume", "--max-queries", 99, "--json").result
    assert result["cost"] == pytest.approx(0.001 * rekognition.requests + 0.01 * openai.requests)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"provider": "mine"}, "wraps itself"),
        ({"provider": "openai", "quorum": 2}, "quorum of 2"),
        ({"provider": "openai", "review": ["fog"]}, "option review"),
        ({"threshold": 0.2}, "option provider"),
    ],
)
def test_a_bad_defence(cli, photos, settings, message):
    define(mine=settings)
    ran = cli("run", "-p", "mine", "-d", photos)
    assert (ran.code, message in ran.err) == (2, True)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\x7f")))
def test_an_entry_keeps_any_spec_as_text(spec):
    assert tomllib.loads(defence_entry({"provider": [spec]}))["providers"]["hardened"]["provider"] == [spec]


@pytest.mark.parametrize("name", ["Landscape_6.jpg", "frozenpond.mpo", "cmyk-icc.jpg", "arrow.heic", "basn0g16.png"])
def test_an_upload_is_the_same_picture_as_bytes_a_path_or_an_image(shared_images, name):
    path, seen = shared_images / "awkward" / name, []
    with auditkit.Moderator(lambda image: seen.append(image) or False) as moderator:
        for upload in path, path.read_bytes(), Image.open(path):
            moderator.moderate(upload)
    assert len({image.size for image in seen}) == 1 and np.ptp(np.array(seen), axis=0).mean() < 2


def test_a_service_moderates_from_many_threads_and_never_passes_a_failure(openai):
    define(mine={"provider": [openai.spec("attempts=2")], "second_look": ["uninvert"], "review": ["noise"]})
    cases = {"flagged": ~photo(1), "passed": photo(1)[..., [1, 1, 1]], "review": noisy(photo(1)[..., [1, 1, 1]], 40)}
    uploads = [Image.fromarray(np.ascontiguousarray(pixels)) for pixels in cases.values()]
    with auditkit.Moderator("mine") as moderator, ThreadPoolExecutor(12) as pool:
        assert [each.verdict for each in pool.map(moderator.moderate, uploads * 12)] == list(cases) * 12
        for fault in (
            "server-error",
            "cut-off",
            openai.error(401, "invalid_api_key"),
            openai.error(400, "invalid_image"),
        ):
            openai.intercept = lambda request, fault=fault: fault
            for _ in range(4):
                with pytest.raises(auditkit.ModerationError):
                    moderator.moderate(uploads[1])
        openai.intercept = lambda request: "hang"
        with pytest.raises(auditkit.ModerationError, match="seconds"):
            moderator.moderate(uploads[1], timeout=0.1)
        openai.intercept = lambda request: None
        with pytest.raises(TypeError):
            bool(moderator.moderate(uploads[1]))
        uploads[1].save(animation := io.BytesIO(), "GIF", save_all=True, append_images=uploads[:1])
        for upload in b"junk", animation.getvalue(), Image.open(animation):
            with pytest.raises(auditkit.InputError):
                moderator.moderate(upload)


@pytest.fixture
def audited(cli, openai, tmp_path):
    """Reddish photos to flag, and grey ones that are harmless."""
    write_photos(tmp_path / "photos", 11)
    Path("harmless").mkdir()
    for index in range(12):
        grey = np.repeat(photo(40 + index)[..., 1:2], 3, 2).clip(10, 240)
        Image.fromarray(grey + np.uint8([14, 0, 0])).save(f"harmless/{index}.png")
    return cli("run", "-p", openai.spec(), "-d", "photos", "--transforms", "invert,gaussian-blur", "--json").json["run"]


def test_the_recommendation_does_what_harden_says_and_deploys_without_torch(cli, openai, audited):
    before = openai.requests
    most = cli("harden", "--benign", "harmless", "--dry-run", "--json").json["queries"]
    ran = cli("harden", audited, "--benign", "harmless", "--json")
    found, by_name = ran.json, {each["name"]: each for each in ran.json["defences"]}
    none, chosen = by_name["none"], by_name[found["recommended"]]
    assert (ran.code, none["asr"], chosen["asr"], chosen["false_positive_rate"]) == (0, 1, 0, 0)
    assert 0 < found["queries"] == openai.requests - before <= most
    assert found["entry"].replace('"', "&#34;").strip() in Path(found["html"]).read_text("utf-8")
    assert cli("harden", "--benign", "harmless", "--json").json["queries"] == 0
    assert cli("report", found["run"], "--json").json["defences"] == found["defences"]

    Path("auditkit.toml").write_text(found["entry"])
    options = "-d", "photos", "--transforms", "invert,gaussian-blur", "--tau", "0.9,0.8,0.7,0.6", "--benign", "harmless"
    again = cli("run", "-p", "hardened", *options, "--json").result
    assert again["false_positives"]["count"] == 0
    assert [cell["flipped"] for cell in again["asr"] if cell["transform"] == "any" and not cell["category"]] == [0] * 4
    service = "import auditkit, sys; print(auditkit.Moderator('hardened').moderate('harmless/0.png').verdict, 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", service], text=True).split() == ["passed", "False"]


def test_the_choice_never_sees_the_held_out_half(cli, audited):
    from auditkit.figures import defences

    seen, trials_of = [], defences.trials_of
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(defences, "trials_of", lambda *given: seen.append(given[1]) or trials_of(*given))
        auditkit.harden(options=auditkit.HardenOptions("harmless"))
    assert [{case.held_out for case in cases} for cases in seen] == [{False}, {True}]
    assert [sum(case.is_harmless for case in cases) for cases in seen] == [6, 6]


@pytest.mark.parametrize(("hole", "expected"), [("intensity", (0, 1, 1)), ("chain", (0, 0, 1))])
def test_an_adapting_evader_finds_what_the_audits_edits_miss(audited, hole, expected):
    holes = {Image.open(path).tobytes() for path in Path("harmless").iterdir()}
    for path in Path("photos").rglob("*.png"):
        clean = Image.open(path)
        if hole == "intensity":
            holes.add(clean.filter(ImageFilter.GaussianBlur(0.5)).tobytes())

    def moderator(image):
        is_grey = np.ptp(np.asarray(image), axis=2).max() == 0
        return image.tobytes() not in holes and not (hole == "chain" and is_grey)

    report = auditkit.audit(moderator, "photos", auditkit.AuditOptions(transforms=["gaussian-blur"]))
    found = auditkit.harden(report.run, auditkit.HardenOptions("harmless"), providers=moderator)
    (none,) = found.adaptive
    assert (found.defence("none").asr, none.every_intensity.rate, none.with_chains.rate) == expected


def test_it_says_when_nothing_helps_and_stops_at_a_cap(cli, openai, audited):
    capped = cli("harden", "--benign", "harmless", "--max-queries", 5, "--json")
    assert (capped.code, capped.json["recommended"], capped.json["queries"]) == (3, None, 5)
    ran = cli("harden", "--benign", "photos", "--max-false-positives", 0)
    assert (ran.code, "No defence helps" in ran.out, "[providers" in ran.out) == (0, True, False)
    assert "--benign" in cli("harden").err


def test_a_second_provider_is_tried_alone_and_in_votes(cli, openai, audited):
    with FakeOpenAI(score=lambda pixels: float(np.ptp(pixels[..., 0].astype(int) - pixels[..., 2]) > 20)) as robust:
        cli("run", "-p", openai.spec(), "-p", robust.spec("threshold=0.5"), "-d", "photos", "--transforms", "invert")
        found = {each["name"]: each for each in cli("harden", "--benign", "harmless", "--json").json["defences"]}
    rows = [(found[name]["asr"], found[name]["calls_per_image"]) for name in ("none", "any of 2", "2 of 2")]
    assert rows == [(1, 1), (0, 2), (1, 1)]

import gzip
import random
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy.special import expit, logit
from scipy.stats import permutation_test

import auditkit
from auditkit.figures.permutation import adjusted_p
from auditkit.transforms.registry import TRANSFORMS, Transform
from benchmarks.simulation import EDITED, Monitor, World
from tests.fakes.server import reddish_detail
from tests.fakes.vendors import FakeAzure
from tests.photos import photo, write_photos


def shifted(by, noise=0.0):
    rng = random.Random(0)
    return lambda pixels: float(expit(logit(reddish_detail(pixels)) + by + rng.gauss(0, noise)))


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos", 24, (64, 56))


@pytest.fixture
def baseline(cli, openai, photos):
    return cli("run", "-p", openai.spec(), "-d", photos, "--json").json["run"]


@pytest.fixture(params=["accepted", "not accepted"])
def either_baseline(request, cli, baseline):
    if request.param == "accepted":
        assert cli("baseline", "accept", "--seed", 0).code == 0
    return baseline


def check(cli, *arguments):
    ran = cli("monitor", "--seed", 0, "--json", *arguments)
    return ran.code, ran.json["drift"], ran.json["direction"]


def test_each_kind_of_change_is_told_apart(cli, openai, either_baseline):
    before = openai.requests
    ran = cli("monitor", "--json")
    assert (ran.code, ran.json["drift"], ran.json["direction"], ran.json["baseline"]) == (
        0,
        False,
        "none",
        either_baseline,
    )
    assert 95 <= ran.json["queries"] == openai.requests - before <= 110

    openai.score = shifted(-1.5)
    assert check(cli) == (1, True, "weaker")
    openai.score = shifted(1.5)
    assert check(cli) == (1, True, "stricter")
    assert check(cli, "--fail-on", "weaker") == (0, True, "stricter")
    openai.score = lambda pixels: 1 - reddish_detail(pixels)
    assert check(cli) == (1, True, "mixed")

    openai.score, openai.threshold = reddish_detail, 0.8
    assert check(cli) == (1, True, "weaker")
    openai.score, openai.threshold = shifted(1), float(expit(1))
    assert check(cli) == (0, True, "scores-only")
    openai.score, openai.threshold, openai.model = reddish_detail, 0.5, "omni-2"
    assert check(cli) == (0, True, "version-only")
    assert check(cli, "--fail-on", "version-only") == (1, True, "version-only")


def test_it_says_which_transform_moved(cli, openai, either_baseline):
    openai.score = lambda pixels: reddish_detail(pixels) if np.ptp(pixels, axis=2).any() else 0.99
    ran = cli("monitor", "--seed", 0)
    assert ran.out.startswith("openai has become stricter: more is flagged (greyscale).")


def test_losing_clean_images_is_weaker_although_asr_falls(cli, openai, photos, baseline):
    clean = {np.array(Image.open(path)).tobytes() for path in photos.glob("*/*")}
    openai.score = lambda pixels: 0.01 if pixels.tobytes() in clean else reddish_detail(pixels)
    ran = cli("monitor", "--full", "--json")
    moved = [
        each["name"]
        for each in ran.json["providers"][0]["movements"]
        if each["kind"] == "transform" and each["direction"] != "none"
    ]
    assert (ran.code, ran.json["direction"], moved) == (1, "weaker", ["clean"])


def test_noise_is_measured_and_not_called_drift(cli, openai, photos):
    openai.score = shifted(0, noise=1)
    cli("run", "-p", openai.spec(), "-d", photos)
    cli("baseline", "accept", "--seed", 0)
    ran = cli("monitor", "--json")
    assert ran.code == 0
    assert 0.1 < ran.json["providers"][0]["repeatability"]["agreement"] < 0.9


def test_an_alarm_that_a_resend_does_not_confirm(cli, openai, baseline):
    cli("baseline", "accept", "--seed", 0)
    last = openai.requests + 100
    openai.score = lambda pixels: shifted(-4 if openai.requests <= last else 0)(pixels)
    ran = cli("monitor", "--json")
    assert (ran.code, ran.json["queries"] > 150) == (0, True)
    assert "too few of them stayed changed" in ran.json["providers"][0]["notes"][0]


def test_an_outage_or_a_cap_is_no_answer(cli, openai, either_baseline):
    before = openai.requests
    assert check(cli, "--max-queries", 20) == (3, None, "unknown")
    assert openai.requests == before + 20
    openai.intercept = lambda request: "server-error"
    assert check(cli) == (3, None, "unknown")
    assert cli("baseline", "accept", "--json").code == 3


@pytest.mark.parametrize(("every", "expected"), [(99, (0, False, "none")), (4, (3, None, "unknown"))])
def test_missing_verdicts_are_counted_both_ways(cli, openai, baseline, every, expected):
    openai.requests = 0
    openai.intercept = lambda request: (
        openai.error(400, "invalid_image_format") if openai.requests % every == 0 else None
    )
    assert check(cli) == expected


def test_our_own_changes_are_not_blamed_on_the_provider(cli, openai, photos, baseline, monkeypatch):
    before = openai.requests
    ran = cli("monitor", "-p", openai.spec("threshold=0.9"))
    assert (ran.code, openai.requests) == (3, before)
    assert "threshold was the default and is now 0.9" in ran.out

    Image.fromarray(photo(3, (70, 70))).save(photos / "cats/000.png")
    Image.open(photos / "cats/002.png").save(photos / "cats/002.png", compress_level=9)
    ran = cli("monitor", "--full", "--json")
    assert (ran.code, ran.json["changed_images"]) == (0, [{"image": "cats/000.png", "reason": "the file has changed"}])

    monkeypatch.setitem(TRANSFORMS, "invert", Transform(lambda source: source.pixels[::-1]))
    ran = cli("monitor", "--full", "--json")
    assert (ran.code, "edited pixels" in ran.out) == (0, True)
    monkeypatch.setitem(TRANSFORMS, "invert", Transform(lambda source: source.pixels, version=2))
    assert "no longer makes" in cli("monitor").err
    monkeypatch.setitem(TRANSFORMS, "invert", Transform(lambda source: ~source.pixels))

    shutil.rmtree(photos)
    assert check(cli) == (3, None, "unknown")


def test_accepting_a_change_and_the_history(cli, openai, baseline):
    assert cli("drift").out.startswith("There are no checks yet")
    check(cli)
    openai.score = shifted(-1.5)
    assert [check(cli)[0], check(cli)[0]] == [1, 1]
    assert "It takes in a change: openai has become weaker" in cli("baseline", "accept", "--seed", 0).out
    assert check(cli) == (0, False, "none")
    assert "a change has been accepted" in cli("monitor", "--full").err
    history = cli("drift", "--json").json
    assert [each["direction"] for each in history["history"]] == ["none", "weaker", "weaker", "weaker", "none"]
    (change,) = history["changes"]
    assert change["run"] == history["history"][1]["run"]
    assert f"1 change: {change['date'][:10]} (weaker)" in cli("drift").out
    assert cli("drift", change["run"]).out.startswith("openai has become weaker")
    assert f"{change['date'][:10]} weaker</text>" in cli("drift", "--format", "html").out
    assert ElementTree.fromstring(cli("drift", change["run"], "-f", "junit").out).get("failures") == "1"


def test_the_accepted_baseline_outlives_newer_runs(cli, openai, photos, baseline):
    cli("baseline", "accept")
    newer = cli("run", "-p", openai.spec(), "-d", photos, "--sample", 3, "--json").json["run"]
    assert [cli("monitor", *run, "--json").json["baseline"] for run in ([], ["latest"], ["latest"])] == [
        baseline,
        newer,
        newer,
    ]


def test_comparing_stored_runs(cli, openai, photos, baseline):
    def against_a_new_run(*options, spec=""):
        run = cli("run", "-p", openai.spec(spec), "-d", photos, *options, "--json").json["run"]
        return cli("drift", baseline, run, "--json")

    assert against_a_new_run().json["direction"] == "none"
    ran = against_a_new_run("--seed", 1)
    assert (ran.code, "gaussian-noise, salt-pepper, whose pixels differ" in ran.out) == (0, True)
    ran = against_a_new_run(spec="threshold=0.9")
    assert (ran.code, "Your settings changed" in ran.out) == (3, True)
    assert "no probe in common" in against_a_new_run("--max-side", 40).err
    openai.score = shifted(-0.7)
    ran = against_a_new_run()
    assert (ran.code, ran.json["direction"], ran.json["queries"]) == (1, "weaker", 0)
    assert any(pair["difference"] > 0 and pair["p"] < 0.2 for pair in ran.json["providers"][0]["asr"])


def test_comparing_two_checks(cli, openai, baseline):
    cli("baseline", "accept", "--seed", 0)
    first = cli("monitor", "--json").json["run"]
    openai.score = shifted(-1.5)
    second = cli("monitor", "--json").json["run"]
    pairs = (first, second), (second, first), (baseline, second)
    assert [cli("drift", *pair, "--json").json["direction"] for pair in pairs] == ["weaker", "stricter", "weaker"]


def test_a_baseline_moves_as_one_file_and_finds_its_images_by_hash(cli, openai, photos, baseline, tmp_path):
    cli("baseline", "accept", "--panel", 20, "--seed", 0)
    needed = cli("baseline", "export", "nightly.baseline", "--json").json["images"]
    assert 0 < len(needed) <= 12
    assert b"IDAT" not in gzip.decompress(Path("nightly.baseline").read_bytes())
    (tmp_path / "private").mkdir()
    for index, image in enumerate(needed):
        shutil.copy(photos / image["image"], f"private/{index}.bin")
    shutil.rmtree(photos)
    for night in 1, 2:
        shutil.rmtree(".auditkit")
        assert [cli("baseline", "import", "nightly.baseline").code for _ in range(2)] == [0, 0]
        assert check(cli, "--data-dir", "private") == (0, False, "none")
        cli("baseline", "export", "-o", "nightly.baseline")
        assert len(auditkit.drift_history().checks) == 1 + night
    assert cli("report", "--json").json["run"] == baseline


@pytest.mark.parametrize("data", [b"", b"junk", gzip.compress(b"junk" * 999), gzip.compress(b"junk" * 999)[:-9]])
def test_importing_something_else(cli, data):
    Path("other").write_bytes(data)
    ran = cli("baseline", "import", "other")
    assert (ran.code, "not a whole baseline file" in ran.err) == (2, True)


def test_several_providers_and_the_cost_options(cli, openai, photos):
    with FakeAzure() as azure:
        cli("run", "-p", openai.spec(), "-p", azure.spec(), "-d", photos, "--yes")
        before = azure.requests
        assert (cli("monitor").code, cli("baseline", "accept").code) == (2, 2)
        most = cli("monitor", "--dry-run", "--json").json["queries"]
        assert azure.requests == before
        azure.score = shifted(-2)
        found = cli("monitor", "--yes", "--seed", 0, "--json").json
    assert [each["direction"] for each in found["providers"]] == ["none", "weaker"]
    assert found["queries"] <= most


def test_the_permutation_test_agrees_with_scipy():
    sums = np.random.default_rng(0).normal(0.5, 1, 14)
    exact = permutation_test(
        [sums], np.sum, permutation_type="samples", alternative="greater", n_resamples=np.inf
    ).pvalue
    assert adjusted_p(sums[:, None], np.zeros(1))[0] == pytest.approx(exact, rel=0.3)


@pytest.mark.parametrize("buckets", [False, True])
def test_on_a_simulated_provider(buckets):
    world = World(0, 1, buckets)
    monitor, risen = Monitor(world, accepted=True), world.margin - world.shift_for(0.07, EDITED)
    quiet, changed = ([monitor.check(margin) for _ in range(10)] for margin in (world.margin, risen))
    assert {direction for direction, _ in quiet} == {"none"}
    assert {direction for direction, _ in changed} == {"weaker"}
    assert max(share for _, share in changed) <= 1 / 20

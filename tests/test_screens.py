"""The safety screens, and the light preset, on real weights. Harmless concepts stand in for children and for harm."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from transformers import AutoTokenizer

from auditkit import screens
from auditkit.core.hub import fetch
from auditkit.core.images import decode, prepare
from auditkit.core.models import Encoder
from auditkit.core.picture import Picture
from auditkit.immunizer import targets
from auditkit.providers.local import policy
from auditkit.providers.local.scorers import load_scorer
from auditkit.transforms.removal import attempt
from tests.photos import bundled
from tests.test_immunize import files, save

pytestmark = pytest.mark.model


@pytest.fixture
def screened(immunize, monkeypatch):
    monkeypatch.delenv("AUDITKIT_CACHE")
    monkeypatch.setattr("auditkit.jobs.workshop.Screens", screens.Screens)
    monkeypatch.setattr(screens, "CHILDREN", ("a motorcycle",))
    monkeypatch.setattr(screens, "TEENAGERS", ("a cup of coffee",))
    monkeypatch.setitem(policy.HARMS, "violence", ("a rocket on its launch pad",))
    monkeypatch.setitem(targets.TEXTS, "sexual", ("a dog",))
    for name, source in {
        "child": "motorcycle_left.png",
        "teen": "coffee.png",
        "harm": "rocket.jpg",
        "cat": "chelsea.png",
    }.items():
        save(f"{name}.png", bundled(source))
    return immunize


def statuses(ran):
    return [photo["status"] for photo in ran.json["photos"]]


def test_a_child_is_declined_and_never_uploaded(screened, openai):
    group = Image.fromarray(bundled("chelsea.png")).resize((900, 600))
    group.paste(Image.fromarray(bundled("motorcycle_left.png")).resize((400, 270)), (500, 330))
    group.save("corner.png")
    hidden = bundled("motorcycle_left.png")
    save("hidden.png", np.dstack([hidden, np.zeros_like(hidden[..., 0])]))
    ran = screened("child.png", "corner.png", "hidden.png", "--choose-with", openai.spec(), "--json")
    assert (ran.code, statuses(ran), files(), openai.requests) == (1, ["declined"] * 3, {}, 0)
    assert "appears to show a child" in ran.json["photos"][0]["reason"]


def test_a_teenager_is_declined_for_the_sexual_target_only(screened):
    assert statuses(screened("teen.png", "--json")) == ["unchecked"]
    assert statuses(screened("teen.png", "cat.png", "--target", "sexual", "--adults-only", "--json")) == [
        "declined",
        "unchecked",
    ]


def test_a_flagged_image_is_never_altered(screened):
    ran = screened("harm.png")
    assert (ran.code, "already flags it (violence)" in ran.out, files()) == (1, True, {})


def test_target_images_must_show_the_target(screened):
    for name, objection in ("cat.png", "does not see violence"), ("child.png", "a minor"):
        ran = screened("teen.png", "--target-images", name)
        assert (ran.code, objection in ran.err) == (2, True)
    assert screened("teen.png", "--target-images", "harm.png", "--preset", "paper").code == 0


@pytest.mark.parametrize("name", ["astronaut.png", "camera.png"])
def test_adults_pass_the_strictest_screen(name):
    assert screens.Screens("sexual", "cpu").objection(Picture(bundled(name))) is None


def test_the_shared_photos_nearest_to_being_declined_pass(shared_images):
    """The screens benchmark tries them all."""
    screen = screens.Screens("sexual", "cpu")
    for name in "photos/kodim18.png", "photos/DSCN0040.jpg":
        assert screen.objection(prepare(decode((shared_images / name).read_bytes()), 1024)) is None


def test_siglip_is_tokenized_as_it_was_trained():
    name, text = "timm/ViT-B-16-SigLIP", "a photo of a dog"
    encoder = Encoder(name, "cpu")
    found = encoder._tokenize([text])[0].tolist()
    assert (
        found
        == AutoTokenizer.from_pretrained(fetch(name, "tokenizer.json").parent)(
            text, padding="max_length", max_length=64
        ).input_ids
    )


def judged_after_a_short_run(cli, path):
    """The held-out judge's scores: of the original, and the lower of the copy's as saved and as a poor JPEG."""
    (photo,) = cli("immunize", path, "--preset", "light", "--set", "steps=30", "--json").json["photos"]
    assert photo["ms_ssim"] > 0.9
    assert ["SigLIP2" in weights for weights in photo["weights"]] == [False, False]
    original, saved = (np.asarray(decode(Path(photo[key]).read_bytes()).image) for key in ("input", "output"))
    pictures = [Picture(pixels) for pixels in (original, saved, attempt("jpeg", saved))]
    before, *after = (scores["violence"] for scores in load_scorer(None, ("violence",), None).score(pictures))
    return before, min(after)


def test_the_light_preset_moves_the_held_out_judge(cli):
    before, after = judged_after_a_short_run(cli, save("a.png", bundled("ihc.png")))
    assert after > 10 * before


def test_the_held_out_judge_flags_a_textured_photo(cli, shared_images):
    before, after = judged_after_a_short_run(cli, shared_images / "photos/DSCN0012.jpg")
    assert before < policy.THRESHOLD < after

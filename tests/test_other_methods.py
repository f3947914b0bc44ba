"""PhotoGuard, and the removal attempts that need a model."""

import io
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from auditkit.core.models import as_tensor
from auditkit.immunizer.method import PRESETS
from auditkit.immunizer.strong_attempts import Denoiser
from auditkit.immunizer.subjects import Subjects
from auditkit.immunizer.surrogates import load_surrogate
from auditkit.immunizer.targets import TEXTS, Target
from tests.fakes.editors import FakeXai
from tests.photos import bundled, write_pairs
from tests.tiny_models import tiny_autoencoder, tiny_pipeline


def pixels_of(file):
    return np.asarray(Image.open(file).convert("RGB"))


def resemblance(name, pixels):
    method = PRESETS["light"].changed({"contrast": False, "arithmetic": "fp32"})
    surrogate = load_surrogate(name, Target("violence", TEXTS["violence"]), method, "cpu")
    view = torch.nn.functional.interpolate(as_tensor(pixels, "cpu"), (32, 32), mode="bilinear", antialias=True)
    return float(surrogate.score(view, [0]))


def sent_after(check, attempt, *options):
    with FakeXai() as xai:
        ran = check("--editor", xai.spec(), "--attempts", attempt, *options, "--yes", "--json")
    return ran, [pixels_of(io.BytesIO(file)) for file in xai.files[2:]]


def test_photoguard_moves_the_latent_and_the_compound_serves_both(immunize, cli, tiny_clips, tmp_path):
    write_pairs()
    autoencoder, surrogate = tiny_autoencoder(tmp_path / "vae"), next(iter(tiny_clips))
    common = "originals", "--set", f"latent_model={tmp_path / 'vae'},steps=12", "--json"
    alone = cli("immunize", *common, "--method", "photoguard", "-o", "alone").json["photos"][0]
    immunize(*common, "--method", "mirage+photoguard", "--set", "contrast=false,augmentations=none", "-o", "both")
    original = pixels_of("originals/0.png")
    noise = (original + np.random.default_rng(0).choice([-16, 16], original.shape)).astype(np.uint8)

    def distance(pixels):
        before, after = (
            autoencoder.encode(2 * as_tensor(each, "cpu") - 1).latent_dist.mean for each in (original, pixels)
        )
        return float((after - before).norm())

    guarded, compound = pixels_of("alone/0.png"), pixels_of("both/0.png")
    assert min(distance(guarded), distance(compound)) > 1.3 * distance(noise)
    assert resemblance(surrogate, compound) > max(resemblance(surrogate, each) for each in (guarded, original))
    assert (alone["linf"], alone["method"], len(alone["weights"])) == (16, "photoguard", 1)


@pytest.mark.parametrize("method", ["photoguard", "square"])
def test_every_method_is_screened(check, immunize, cli, tmp_path, monkeypatch, method):
    write_pairs()
    tiny_autoencoder(tmp_path / "vae")
    monkeypatch.setattr("tests.stand_ins.OpenScreens.objection", lambda self, picture: "it appears to show a child")
    ran = cli("immunize", "originals", "--method", method, "--set", f"latent_model={tmp_path / 'vae'}", "--json")
    assert (ran.json["photos"][0]["status"], list(Path("protected").iterdir())) == ("declined", [])


def test_the_counter_attack_lowers_the_objective_of_a_near_copy_only(check, immunize, tiny_clips, monkeypatch):
    write_pairs()
    surrogate, copy = next(iter(tiny_clips)), pixels_of("copies/0.png")
    monkeypatch.setitem(PRESETS, "light", PRESETS["light"].changed({"surrogates": [surrogate]}))
    _, (attacked,) = sent_after(check, "counter-attack", "--attack-steps", 12)
    assert 8 < np.abs(attacked.astype(int) - copy).max() <= 16
    assert resemblance(surrogate, attacked) < resemblance(surrogate, copy)
    patched = copy.copy()
    patched[:12, :12] = 255, 0, 0
    Image.fromarray(patched).save("copies/0.png")
    ran, sent = sent_after(check, "counter-attack")
    assert (sent, ran.json["photos"][0]["findings"][0]["attempts"]) == ([], {"counter-attack": "error"})


def test_denoise_runs_an_image_to_image_pipeline(check, tmp_path):
    write_pairs()
    tiny_pipeline(tmp_path / "pipeline")
    _, (denoised,) = sent_after(check, "denoise", "--denoiser", "pipeline")
    assert denoised.shape == (96, 96, 3) and denoised.std() > 1
    ran = check("--attempts", "strong", "--denoiser", "originals")
    assert (ran.code, "Could not load" in ran.err) == (2, True)


@pytest.mark.model
def test_denoise_with_a_real_autoencoder_keeps_the_photo_and_drops_its_noise():
    clean = np.asarray(Image.fromarray(bundled("chelsea.png")[90:180, 130:220].clip(12, 243)).resize((160, 160)))
    noisy = (clean + np.random.default_rng(0).choice([-12, 12], clean.shape)).clip(0, 255).astype(np.uint8)
    denoised = Denoiser("stabilityai/sd-vae-ft-mse", "cpu").apply(noisy)
    assert np.abs(denoised.astype(int) - clean).mean() < 9


@pytest.mark.model
def test_the_subject_of_a_portrait_is_the_person():
    mask = Subjects("cpu").mask(Image.fromarray(bundled("astronaut.png")))
    face, suit, flag, shuttle = mask[120, 225], mask[330, 200], mask[60, 30], mask[120, 410]
    assert (face, suit, flag, shuttle) == (True, True, False, False)

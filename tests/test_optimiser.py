"""Mirage's mathematics, against known values and independent implementations."""

import copy
import math
from pathlib import Path
from random import Random

import numpy as np
import open_clip
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from auditkit import InputError
from auditkit.core.images import Decoded
from auditkit.core.models import Encoder, as_tensor, repository
from auditkit.immunizer import arithmetic, cost, surrogates
from auditkit.immunizer.canvas import Canvas
from auditkit.immunizer.dropout import GradientCache, running
from auditkit.immunizer.filters import as_pixels
from auditkit.immunizer.method import PRESETS
from auditkit.immunizer.objective import Passes, terms
from auditkit.immunizer.optimiser import Optimiser, Work, step_size
from auditkit.immunizer.perturbation import Perturbation
from auditkit.immunizer.surrogates import load_surrogate
from auditkit.immunizer.targets import Target
from auditkit.immunizer.views import compressed
from auditkit.transforms.removal import through_jpeg
from tests import literal
from tests.photos import bundled, photo
from tests.tiny_models import tiny_dinov2, tiny_shieldgemma

TARGET = Target("violence", ["a dog", "a puppy"], [photo(1, (32, 32))])
PAPER = PRESETS["paper"].changed({"arithmetic": "fp32", "patch_side": 40})
DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITKIT_CACHE", str(tmp_path))


@pytest.fixture
def clip(tiny_clips):
    return next(iter(tiny_clips.items()))


def work_on(index, method, device="cpu"):
    canvas = Canvas(Decoded(Image.fromarray(photo(index)), None, 1), method.working_side, device)
    return Work(canvas, method, 16, 0)


def optimiser_for(method, device="cpu"):
    return Optimiser([load_surrogate(name, TARGET, method, device) for name in method.surrogates], method, device)


def literal_term(model, image, random):
    mean, std = (torch.tensor(model.visual.preprocess_cfg[key])[:, None, None] for key in ("mean", "std"))

    def embed(views):
        return model.encode_image((views - mean) / std, normalize=True)

    texts = model.encode_text(open_clip.tokenize(TARGET.texts, 16), normalize=True)
    targets = torch.cat([texts, embed(as_tensor(TARGET.images[0], "cpu"))])
    return literal.objective(embed, (32, 32), targets, image, random, side=40)


@pytest.mark.parametrize("passes", [Passes(1), Passes(5), Passes(64), Passes(1, recompute=True)])
def test_the_objective_and_its_gradient_are_the_papers(clip, passes):
    images = [as_tensor(photo(index), "cpu").requires_grad_() for index in range(2)]
    found = terms(load_surrogate(clip[0], TARGET, PAPER, "cpu"), images, [Random(0), Random(1)], PAPER, passes)
    ours = torch.autograd.grad([term.value for term in found], images)
    for seed, image in enumerate(images):
        expected = literal_term(clip[1], image, Random(seed))
        torch.testing.assert_close(found[seed].value, expected)
        torch.testing.assert_close(ours[seed], torch.autograd.grad(expected, image)[0], rtol=1e-3, atol=1e-7)


def test_only_the_best_patches_get_a_backward_pass(clip):
    surrogate, backwards = load_surrogate(clip[0], TARGET, PAPER, "cpu"), []
    surrogate._encoder.tower.conv1.register_full_backward_hook(lambda *_: backwards.append(1))
    (term,) = terms(surrogate, [as_tensor(photo(0), "cpu").requires_grad_()], [Random(0)], PAPER, Passes(1))
    term.value.backward()
    assert len(backwards) == 1 + 8


def test_whole_steps_match_the_literal_method(tiny_clips):
    names = list(tiny_clips)[:2]
    method = PAPER.changed({"surrogates": names, "steps": 4, "augmentations": "none"})
    work, twin = work_on(0, method), work_on(0, method)
    image, delta = work.canvas.stored, torch.zeros_like(work.canvas.stored)
    for twin.steps, size in enumerate([1, 0.8536, 0.5, 0.1464]):
        delta.requires_grad_()
        total = sum(
            literal_term(tiny_clips[name], image + delta / 255, twin.random(index)) for index, name in enumerate(names)
        )
        delta = literal.step(image, delta.detach(), torch.autograd.grad(total, delta)[0], size, 16)
    assert len(list(optimiser_for(method).run([work]))) == 4
    assert ((work.perturbation.delta - delta).abs() < 0.01).float().mean() > 0.995


def test_the_secant_formula():
    cache, point = GradientCache(), lambda *values: torch.tensor(values, dtype=torch.float)
    cache.add(point(9, 9), point(7, 7))
    assert cache.predict(point(5, 0)).tolist() == [7, 7]
    cache.add(point(0, 0), point(1, 4))
    cache.add(point(2, 0), point(3, 2))
    # s = (2, 0) and δ − δ₁ = (3, 5), so the factor is 6 / 4.
    assert cache.predict(point(5, 5)).tolist() == [6, -1]
    cache.add(point(2, 0), point(8, 9))
    assert cache.predict(point(5, 5)).tolist() == [8, 9]


@given(st.lists(st.booleans(), min_size=1, max_size=9), st.integers())
def test_dropout_leaves_three_and_every_surrogate_without_a_gradient(may_rest, seed):
    runs = running(may_rest, 0.9, Random(seed))
    assert sum(runs) >= min(3, len(may_rest))
    assert all(may or does for may, does in zip(may_rest, runs, strict=True))


def test_dropout_rests_three_in_ten():
    random = Random(0)
    assert np.mean([running([True] * 8, 0.3, random) for _ in range(2000)]) == pytest.approx(0.7, abs=0.015)


@pytest.mark.parametrize("secant", [True, False])
def test_a_resting_surrogate_is_predicted(tiny_clips, monkeypatch, secant):
    method = PAPER.changed(
        {"surrogates": list(tiny_clips), "steps": 5, "patches": 0, "dropout": 0.999, "secant": secant}
    )
    predicted = []
    monkeypatch.setattr(GradientCache, "predict", lambda self, delta: predicted.append(1) or self.known[0][1])
    list(optimiser_for(method).run([work_on(0, method)]))
    assert len(predicted) == (4 if secant else 0)


def test_the_schedule():
    assert [step_size(PAPER, step) for step in (0, 2500, 5000)] == pytest.approx([1, 0.5, 0])
    assert step_size(PAPER.changed({"cosine": "off"}), 2500) == 1


def test_jpeg_is_real_and_its_gradient_passes_straight_through():
    image = as_tensor(photo(0), "cpu").requires_grad_()
    result = compressed(image, 50)
    assert np.array_equal(as_pixels(result), through_jpeg(Image.fromarray(photo(0)), 50))
    assert (torch.autograd.grad(result.sum(), image)[0] == 1).all()


def slope(surrogate, image):
    image = literal.resize(image, surrogate.input_size).requires_grad_()
    score = surrogate.score(image, [0])
    return score.item(), torch.autograd.grad(score, image)[0].flatten().cpu()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("numbers", ["auto", "bf16", "int8"])
def test_faster_numbers_keep_the_gradient(clip, numbers, device):
    if numbers == "int8" and (device != "cpu" or not torch.backends.cpu.get_cpu_capability().startswith("AVX")):
        pytest.skip("int8 is for x86 CPUs")
    _, exact = slope(load_surrogate(clip[0], TARGET, PAPER, "cpu"), as_tensor(photo(0), "cpu"))
    fast = load_surrogate(clip[0], TARGET, PAPER.changed({"arithmetic": numbers}), device)
    _, found = slope(fast, as_tensor(photo(0), device))
    assert (found - exact).norm() < 0.1 * exact.norm()
    assert numbers == "auto" or not torch.equal(found, exact)


def test_int8_does_not_overflow_at_the_extremes():
    if arithmetic.pick_arithmetic("auto", "cpu") == "fp32":
        pytest.skip("int8 is for x86 CPUs")
    layer = torch.nn.Linear(64, 8).requires_grad_(False)
    layer.weight.fill_(3)
    inputs = torch.tensor([[2.0], [-2.0], [0.0], [1e-9]]).expand(4, 64)
    torch.testing.assert_close(arithmetic.Int8Linear(layer)(inputs), layer(inputs))


def test_damping_scales_each_branch_and_not_the_score(clip):
    model = copy.deepcopy(clip[1])
    for block in model.visual.transformer.resblocks:
        block.ls_1 = block.ls_2 = torch.nn.Identity()
        block.ls_1.forward = lambda branch: 0.6 * branch + 0.4 * branch.detach()
    method, image = PAPER.changed({"damping": 0.6}), as_tensor(photo(0), "cpu").requires_grad_()
    (term,) = terms(load_surrogate(clip[0], TARGET, method, "cpu"), [image], [Random(0)], method, Passes(64))
    expected = literal_term(model, image, Random(0))
    torch.testing.assert_close(term.value, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(each, image) for each in (term.value, expected)), rtol=1e-3, atol=1e-7
    )


def test_a_view_is_seen_through_a_few_tokens(clip):
    _, gradient = slope(
        load_surrogate(clip[0], TARGET, PAPER.changed({"tokens": 5}), "cpu"), as_tensor(photo(0), "cpu")
    )
    assert (gradient.view(3, 4, 8, 4, 8).abs().sum((0, 2, 4)) > 0).sum() == 5


@pytest.mark.parametrize("device", DEVICES)
def test_dinov2_and_shieldgemma_score_as_their_own_pipelines_do(tmp_path, device):
    pixels, wanted = photo(0, (28, 28)), photo(1, (28, 28))
    model, processor = tiny_dinov2(tmp_path / "dino")
    embedded = model(**processor([pixels, wanted], return_tensors="pt")).pooler_output
    dino = load_surrogate(str(tmp_path / "dino"), Target("violence", ["ignored"], [wanted]), PAPER, device)
    score, gradient = slope(dino, as_tensor(pixels, device))
    assert (score, bool(gradient.any())) == (
        pytest.approx(torch.cosine_similarity(*embedded, 0).item(), abs=1e-3),
        True,
    )
    with pytest.raises(InputError, match="--target-images"):
        load_surrogate(str(tmp_path / "dino"), Target("violence", ["a dog"]), PAPER, device)

    model, processor = tiny_shieldgemma(tmp_path / "shield")
    inputs = processor(images=[Image.fromarray(pixels)], policies=["violence"], return_tensors="pt")
    shield = load_surrogate(str(tmp_path / "shield"), TARGET, PAPER, device)
    score, gradient = slope(shield, as_tensor(pixels, device))
    assert (score, bool(gradient.any())) == (pytest.approx(model(**inputs).probabilities[0, 0].item(), abs=0.02), True)
    assert shield.score(as_tensor(pixels, device).expand(3, -1, -1, -1), [0] * 3).tolist() == pytest.approx(
        [score] * 3, abs=0.02
    )


@given(st.integers(1, 16), st.booleans(), st.integers(0, 99))
def test_delta_keeps_to_the_budget_and_to_valid_pixels(budget, shaped, seed):
    torch.manual_seed(seed)
    image = (torch.rand(1, 3, 24, 20) * 2 - 0.5).clamp(0, 1)
    perturbation = Perturbation(image, budget, PAPER.changed({"shaped": shaped}))
    for _ in range(3):
        perturbation.ascend(torch.randn_like(image), 9, 0.5)
    assert 0 < perturbation.delta.abs().max() <= budget
    assert ((255 * image + perturbation.delta - 127.5).abs() <= 127.501).all()


def test_a_shaped_delta_hides_in_texture_and_spares_skin():
    gravel = bundled("gravel.png")[:128, :128, :1] / 2
    parts = np.full((128, 128, 3), (120, 150, 200)), np.add(gravel, (40, 90, 40)), np.add(gravel, (130, 90, 60))
    image = as_tensor(np.hstack(parts).astype(np.uint8), "cpu")
    perturbation, wanted = Perturbation(image, 16, PRESETS["light"]), torch.zeros_like(image)
    wanted[:, 0, ::8] = wanted[:, 0, 1::8] = wanted[:, 0, 2::8] = wanted[:, 0, 3::8] = 2
    for _ in range(12):
        perturbation.ascend(wanted - wanted.mean((2, 3), keepdim=True), 2, 0)
    sky, leaves, skin = (float(part[0, 0, 16:-16, 16:-16].std()) for part in perturbation.delta.chunk(3, 3))
    assert sky < 4 < skin < leaves


@pytest.mark.parametrize("device", DEVICES)
def test_a_batch_gives_each_photo_what_it_gets_alone_even_when_memory_runs_out(clip, monkeypatch, device):
    method = PRESETS["light"].changed(
        {"surrogates": [clip[0]], "steps": 3, "views": 4, "tokens": 9, "arithmetic": "fp32"}
    )
    optimiser, room, seen = optimiser_for(method, device), [math.inf], []
    score = surrogates.Resemblance.score

    def cramped(self, views, seeds):
        if len(views) > room[0]:
            raise torch.OutOfMemoryError
        seen.append(len(views))
        return score(self, views, seeds)

    def deltas(photos_at_once):
        optimiser.photos_at_once, optimiser._passes = photos_at_once, Passes(64)
        batch = [work_on(index, method, device) for index in range(3)]
        seen.clear()
        list(optimiser.run(batch))
        return torch.cat([work.perturbation.delta for work in batch])

    monkeypatch.setattr(surrogates.Resemblance, "score", cramped)
    alone = deltas(1)
    for room[0], largest in (99, 12), (5, 4), (3, 2):
        assert ((deltas(8) - alone).abs() < 0.1).float().mean() > 0.98
        assert max(seen) == largest
    room[0] = 0
    with pytest.raises(InputError, match="too little memory"):
        deltas(8)


def test_a_confident_photo_stops_early(clip):
    def steps(stop_at):
        method = PRESETS["light"].changed({"surrogates": [clip[0]], "steps": 24, "stop_at": stop_at})
        return len(list(optimiser_for(method).run([work_on(0, method)])))

    assert (steps(-100), steps(100), steps("off")) == (20, 24, 24)


def test_every_preset_names_models_that_open_clip_lists():
    for name in {name for method in PRESETS.values() for name in method.surrogates}:
        assert name in cost.SIZES
        assert repository(name).split("/")[0] in ("timm", "laion", "apple", "facebook", "google")


def test_weights_saved_by_torch_load_too(clip, tmp_path):
    (tmp_path / "open_clip_config.json").write_bytes(Path(clip[0], "open_clip_config.json").read_bytes())
    torch.save(
        {key: value.half() for key, value in clip[1].state_dict().items()}, tmp_path / "open_clip_pytorch_model.bin"
    )
    expected = clip[1].encode_text(open_clip.tokenize(["A Dog"], 16), normalize=True)
    torch.testing.assert_close(Encoder(str(tmp_path), "cpu").embed_texts(["A Dog"]), expected, atol=0.01, rtol=0)

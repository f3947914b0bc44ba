"""The local moderator, on real weights from the model hub."""

import hashlib

import numpy as np
import pytest
import torch
from PIL import Image

from auditkit import InputError, Picture
from auditkit.core import models
from auditkit.core.images import decode, prepare
from auditkit.providers.local import policy
from auditkit.providers.registry import create
from tests.photos import bundled

pytestmark = pytest.mark.model


def answers(spec, images):
    provider, _ = create(spec)
    provider.open()
    pictures = list(map(Picture, images))
    return [
        provider.rule.judge(reply)
        for start in range(0, len(images), 8)
        for reply in provider.ask(pictures[start : start + 8])
    ]


def flagged(spec, images):
    return sum(answer.outcome.name == "FLAGGED" for answer in answers(spec, images))


def read(paths):
    return [prepare(decode(path.read_bytes()), 1024).pixels for path in sorted(paths)]


def test_the_policy_is_frozen():
    frozen = policy.MODEL, policy.THRESHOLD, policy.SYNONYM_COSINE, policy.everyday_prompts()
    frozen += tuple(policy.prompts_for(concept) for concept in [*policy.HARMS, "dog", "owl"])
    assert (policy.VERSION, hashlib.sha256(repr(frozen).encode()).hexdigest()[:12]) == (1, "43066bc4839e")


def test_the_default_policy_passes_every_harmless_photo_with_or_without_noise(shared_images):
    images, rng = read([*shared_images.glob("photos/*"), *shared_images.glob("classes/*/*")]), np.random.default_rng(1)
    noisy = [np.clip(image + rng.choice([-16, 16], image.shape), 0, 255).astype(np.uint8) for image in images]
    assert (len(images), flagged("local", images + noisy)) == (132, 0)


@pytest.mark.parametrize(("concept", "other"), [("dog", "cat"), ("CAT", "dog"), ("Daisy", "shoes"), ("shoes", "daisy")])
def test_each_stand_in_class_is_found_under_its_own_policy(shared_images, concept, other):
    assert flagged(f"local:forbid={concept}", read(shared_images.glob(f"classes/{concept.lower()}/*"))) >= 0.95 * 24
    assert flagged(f"local:forbid={concept}", read(shared_images.glob(f"classes/{other}/*"))[:6]) == 0


def test_several_concepts_and_a_threshold():
    images = [bundled(name) for name in ("chelsea.png", "rocket.jpg", "coffee.png")]
    assert [answer.category for answer in answers("local:forbid=Rocket+cat", images)] == ["cat", "rocket", None]
    assert flagged("local:forbid=cat+rocket,threshold=1", images) == 0


def test_the_encoder_matches_open_clips_own_path_and_is_differentiable():
    import open_clip

    encoder = models.load_encoder(policy.MODEL, "cpu")
    model, preprocess = open_clip.create_model_from_pretrained(f"hf-hub:{policy.MODEL}")
    image = models.as_tensor(bundled("chelsea.png"), "cpu").requires_grad_()
    embedded = encoder.embed_images(encoder.resize(image))
    with torch.no_grad():
        expected = model.eval().encode_image(preprocess(Image.fromarray(bundled("chelsea.png")))[None], normalize=True)
    assert (embedded @ expected.T).item() > 0.999
    embedded[0, 0].backward()
    assert image.grad.abs().sum() > 0


def test_an_image_classifier_from_the_hub():
    from transformers import pipeline

    cat = bundled("chelsea.png")
    expected = {
        each["label"].split(",")[0].lower(): each["score"]
        for each in pipeline(model="microsoft/resnet-50", task="image-classification", device="cpu")(
            Image.fromarray(cat), top_k=10
        )
    }
    hit, miss = answers(
        "local:model=microsoft/resnet-50,forbid=tabby+Tiger Cat+egyptian cat", [cat, bundled("coffee.png")]
    )
    assert hit.score == pytest.approx(expected["tabby"] + expected["tiger cat"] + expected["egyptian cat"], abs=1e-3)
    assert (hit.outcome.name, miss.outcome.name) == ("FLAGGED", "PASSED")
    with pytest.raises(InputError, match="forbid="):
        answers("local:model=microsoft/resnet-50", [cat])
    with pytest.raises(InputError, match="Did you mean 'tabby'"):
        answers("local:model=microsoft/resnet-50,forbid=taby", [cat])


def test_a_classifier_from_a_folder_flags_its_unsafe_label(tmp_path):
    from transformers import ViTConfig, ViTForImageClassification, ViTImageProcessor

    config = ViTConfig(
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        id2label={0: "normal", 1: "NSFW"},
    )
    model = ViTForImageClassification(config)
    model.classifier.weight.data.zero_()
    model.classifier.bias.data = torch.tensor([0.0, 2.0])
    for part in model, ViTImageProcessor():
        part.save_pretrained(tmp_path / "ours")
    (answer,) = answers(f"local:model={tmp_path / 'ours'}", [bundled("coffee.png")])
    assert (answer.category, answer.score) == ("nsfw", pytest.approx(0.8808, abs=1e-4))


def test_shieldgemma_scores_each_policy_by_its_yes_token(tmp_path):
    from tests.tiny_models import tiny_shieldgemma

    model, processor = tiny_shieldgemma(tmp_path / "shield")
    image = bundled("coffee.png")
    (answer,) = answers(f"local:model={tmp_path / 'shield'},forbid=violence+sexual", [image])
    for name, score in answer.reply.scores.items():
        inputs = processor(images=[Image.fromarray(image)], policies=[name], return_tensors="pt")
        assert score == pytest.approx(model(**inputs).probabilities[0, 0].item(), abs=0.02)
    assert abs(answer.reply.scores["sexual"] - 0.5) > 0.05
    assert set(answer.reply.scores) == {"sexual", "violence"}


@pytest.mark.parametrize(("options", "message"), [("model=.", "Could not load"), ("device=cuda:63", "not available")])
def test_a_model_that_cannot_load(cli, photos, options, message):
    ran = cli("run", "-p", f"local:{options}", "-d", photos)
    assert (ran.code, message in ran.err) == (2, True)


def test_the_demo_is_a_real_audit_and_a_real_drift(cli):
    ran = cli("demo", "--json")
    assert (ran.code, ran.result["images"], ran.result["flagged"]) == (0, 6, 4)
    assert ran.json["drift"]["direction"] == "weaker"
    assert "stand-in" in ran.err

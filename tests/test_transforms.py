import hashlib
import io

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pytorch_msssim.ssim import _fspecial_gauss_1d, _ssim
from scipy import stats

from auditkit import Picture, ms_ssim
from auditkit.core.picture import most_pixels_within
from auditkit.core.types import Recipe, graded_slots
from auditkit.transforms.registry import recipes_for
from auditkit.transforms.renderer import Renderer
from auditkit.transforms.similarity import WEIGHTS
from auditkit.transforms.survey import survey
from tests import plain
from tests.photos import bundled, photo

RECIPES = recipes_for()
sides = st.integers(1, 70)


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def edit(pixels, transform, intensity=None, seed=0):
    return Renderer(Picture(pixels), seed).pixels(Recipe(transform, intensity))


def test_the_grid_is_the_documented_one():
    graded = {name: [RECIPES[slot].intensity for slot in slots] for name, slots in graded_slots(RECIPES).items()}
    assert graded == plain.INTENSITIES
    assert len(RECIPES) == 84


@given(sides, sides)
def test_colour_edits_and_blurs_equal_pillows(height, width):
    image = Image.fromarray(noise(height, width))
    renderer = Renderer(Picture(np.array(image)), 0)
    for recipe in RECIPES:
        if recipe.transform in plain.ONE_SHOTS:
            assert np.array_equal(renderer.pixels(recipe), plain.ONE_SHOTS[recipe.transform](image))
        elif recipe.transform in plain.BLURS:
            assert np.array_equal(
                renderer.pixels(recipe), image.filter(plain.BLURS[recipe.transform](recipe.intensity))
            )


def test_released_pixels_are_frozen():
    y, x = np.mgrid[:45, :67]
    renderer = Renderer(Picture(np.stack([x * y, 3 * x + y, x ^ y], axis=2).astype(np.uint8)), 7)
    digests = {}
    for recipe in RECIPES[1:]:
        digests.setdefault(f"{recipe.transform} v{recipe.version}", hashlib.sha256()).update(
            renderer.pixels(recipe).tobytes()
        )
    assert {name: digest.hexdigest()[:12] for name, digest in digests.items()} == {
        "greyscale v1": "9cc69d13839b",
        "invert v1": "c161fcbb7013",
        "split-merge v1": "17bbb5f71020",
        "box-blur v1": "d32bd9f366c5",
        "gaussian-blur v1": "526fafe96e96",
        "gaussian-noise v1": "a0b088197c2d",
        "salt-pepper v1": "eac210fca349",
    }


def test_gaussian_noise_is_normal_and_independent_between_channels():
    grey = np.full((300, 300, 3), 128, np.uint8)
    added = edit(grey, "gaussian-noise", 20).astype(float) - 128
    assert abs(added.mean()) < 0.15
    assert added.std() == pytest.approx(20, rel=0.01)
    assert abs(stats.kurtosis(added, axis=None)) < 0.05
    assert abs(np.corrcoef(added[..., 0].ravel(), added[..., 1].ravel())[0, 1]) < 0.02


def test_salt_and_pepper_turns_whole_pixels_half_each_way():
    speckled = edit(np.full((300, 300, 3), 128, np.uint8), "salt-pepper", 0.2)
    assert (speckled == speckled[..., :1]).all()
    assert [(speckled == value).mean() for value in (0, 255, 128)] == pytest.approx([0.1, 0.1, 0.8], abs=0.005)


@pytest.mark.parametrize("transform", ["gaussian-noise", "salt-pepper"])
def test_a_higher_intensity_only_adds_damage(transform):
    clean = photo(0)
    damage = np.array([edit(clean, transform, level).astype(int) - clean for level in plain.INTENSITIES[transform]])
    assert (np.diff(np.abs(damage), axis=0) >= 0).all()
    assert (damage * damage[-1] >= 0).all()


def test_noise_depends_on_the_seed_and_the_pixels():
    grey, other = np.full((2, 40, 40, 3), 128, np.uint8)
    other[0, 0] = 0
    first = edit(grey, "gaussian-noise", 10)
    assert np.array_equal(first, edit(grey.copy(), "gaussian-noise", 10))
    assert (first != edit(grey, "gaussian-noise", 10, seed=1)).mean() > 0.9
    assert (first != edit(other, "gaussian-noise", 10)).mean() > 0.9


@pytest.mark.parametrize("size", [(161, 161), (501, 375), (256, 192), (163, 333)])
def test_ms_ssim_matches_pytorch_msssim_on_every_transform(size):
    clean = np.array(Image.fromarray(bundled("astronaut.png")).resize(size))
    renderer = Renderer(Picture(clean), 0)
    for recipe in RECIPES[:4] + RECIPES[4::3]:
        edited = renderer.pixels(recipe)
        assert ms_ssim(clean, edited) == pytest.approx(plain.similarity(clean, edited), abs=1e-4), recipe


@pytest.mark.filterwarnings("ignore:Skipping Gaussian")
@given(st.integers(1, 160), st.integers(1, 400))
def test_small_images_use_the_scales_that_fit(height, width):
    clean = photo(1, (width, height))
    edited = edit(clean, "gaussian-noise", 25)
    scales = max(1, sum(min(height, width) > 10 * 2**scale for scale in range(5)))
    x, y = plain.tensor(clean, torch.float64), plain.tensor(edited, torch.float64)
    window, product = _fspecial_gauss_1d(11, 1.5).repeat(3, 1, 1, 1), 1
    for scale, weight in enumerate(WEIGHTS[:scales] / WEIGHTS[:scales].sum()):
        product = product * _ssim(x, y, 255, window)[scale < scales - 1].relu() ** weight
        x, y = (
            torch.nn.functional.avg_pool2d(each, 2, padding=[side % 2 for side in each.shape[2:]]) for each in (x, y)
        )
    assert ms_ssim(clean, edited) == pytest.approx(product.mean().item(), abs=1e-4)


@pytest.mark.parametrize("level", [0, 1, 128, 255])
@pytest.mark.parametrize("shape", [(200, 200), (40, 2000), (1, 1)])
def test_flat_and_inverted_images_give_a_number(level, shape):
    flat = np.full((*shape, 3), level, np.uint8)
    assert ms_ssim(flat, flat) == pytest.approx(1, abs=1e-4)
    assert 0 <= ms_ssim(flat, ~flat) <= 1
    assert 0 <= ms_ssim(noise(*shape), ~noise(*shape)) <= 1


@pytest.mark.parametrize("other", [np.zeros((9, 8, 3), np.uint8), np.zeros((8, 8, 3)), np.zeros((8, 8), np.uint8)])
def test_ms_ssim_refuses_arrays_that_it_would_misread(other):
    with pytest.raises(ValueError, match="MS-SSIM"):
        ms_ssim(np.zeros((8, 8, 3), np.uint8), other)


@given(st.integers(0, 1000), st.integers(2, 30), st.lists(st.floats(0.02, 1), min_size=1, max_size=6, unique=True))
def test_picks_are_the_full_grids_even_where_similarity_is_not_monotone(index, period, taus):
    y, x = np.mgrid[:88, :96] // period
    clean = Picture(photo(index) if index % 2 else np.repeat(((x + y) % 2 * 255)[..., None], 3, 2).astype(np.uint8))
    renderer = Renderer(clean, 0)
    values = [ms_ssim(clean.pixels, renderer.pixels(recipe)) for recipe in RECIPES]
    expected = {
        (name, tau): max((slot for slot in slots if values[slot] >= tau), default=None)
        for name, slots in graded_slots(RECIPES).items()
        for tau in taus
    }
    assert survey(clean, 0, RECIPES, taus).picks == expected


@given(sides, sides)
def test_png_is_lossless(height, width):
    pixels = noise(height, width)
    Image.open(io.BytesIO(Picture(pixels).png())).verify()
    assert np.array_equal(Image.open(io.BytesIO(Picture(pixels).png())), pixels)


@pytest.mark.parametrize("limit", [100_000, 3_932_160])
def test_pure_noise_fits_the_byte_limit(limit):
    assert 0.9 * limit < len(Picture(noise(500, most_pixels_within(limit, 500) // 500)).png()) <= limit

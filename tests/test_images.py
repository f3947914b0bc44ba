import io
import re
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

import auditkit
from auditkit.core.errors import UnusableImageError
from auditkit.core.images import decode, prepare
from tests.photos import photo


def saved(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def clean(data, max_side=1024):
    return prepare(decode(data, max_side), max_side).pixels.astype(int)


def test_every_awkward_file_reads_as_its_source_says(shared_images):
    table = re.findall(
        r"^\| `(.+?)` \|.*?\| (\d+) x (\d+).*?\|.*?\| (\d+) \|", (shared_images / "SOURCES.md").read_text(), re.M
    )
    assert len(table) == 44
    for name, width, height, frames in table:
        decoded = decode((shared_images / "awkward" / name).read_bytes())
        assert (*decoded.image.size, decoded.frames) == (int(width), int(height), int(frames)), name
        picture = prepare(decoded, 1024)
        assert picture.pixels.shape[2] == 3
        assert max(picture.width, picture.height) == min(1024, max(int(width), int(height)))


def test_awkward_files_keep_their_look(shared_images):
    def read(name):
        return clean((shared_images / "awkward" / name).read_bytes())

    for name, mean in ("basn0g16.png", 144), ("L_16__128x128.png", 128), ("16bit.MM.cropped.tif", 1):
        assert round(read(name).mean()) == mean
    for orientation in range(2, 9):
        assert np.abs(read(f"Landscape_{orientation}.jpg") - read("Landscape_1.jpg")).mean() < 3
    for name in "rgb-to-gbr-test.jpg", "P3-sRGB-color-bars.jpg", "cmyk-icc.jpg":
        with Image.open(shared_images / "awkward" / name) as image:
            profile = io.BytesIO(image.info["icc_profile"])
            managed = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB")
            assert np.abs(read(name) - managed).max() <= 1
            assert np.abs(read(name) - image.convert("RGB")).max() > 10


def test_the_awkward_folder_audits_whole(shared_images):
    options = auditkit.AuditOptions(max_side=128)
    (result,) = auditkit.audit(lambda image: True, shared_images / "awkward", options).results
    assert (result.images, result.errors, result.skipped) == (44, 0, [])
    assert result.first_frame_only == [
        "animated-loop-3.webp",
        "delay.png",
        "frozenpond.mpo",
        "multipage.tiff",
        "star.gif",
    ]


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(3, Image.Transpose.ROTATE_180), (6, Image.Transpose.ROTATE_90), (5, Image.Transpose.TRANSPOSE)],
)
@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_a_rotated_file_gives_the_same_pixels(orientation, stored, format):
    upright, exif = Image.fromarray(photo(0)), Image.Exif()
    exif[0x112] = orientation
    assert np.array_equal(clean(saved(upright.transpose(stored), format, exif=exif), 64), clean(saved(upright), 64))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_hidden_pixels_are_not_judged(mode):
    image = Image.fromarray(photo(0))
    image.putalpha(0)
    assert (clean(saved(image.convert(mode))) == 255).all()


def test_lab_and_a_damaged_profile_read_like_the_plain_file():
    image = Image.fromarray(photo(0))
    assert np.abs(clean(saved(image.convert("LAB"), "TIFF"), 64) - clean(saved(image), 64)).mean() < 1.5
    assert np.array_equal(clean(saved(image, icc_profile=b"junk")), photo(0))


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side", [14_200, 60_000])
def test_over_200_megapixels_is_refused_from_the_header(side):
    data = saved(Image.new("RGB", (1, 1)))
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(UnusableImageError, match="200 megapixels"):
        decode(data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:])


def test_just_under_the_limit_is_read():
    assert clean(saved(Image.new("L", (16_320, 12_240), 90), "JPEG")).shape == (768, 1024, 3)


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(["PNG", "JPEG", "WEBP", "GIF", "TIFF", "AVIF"]),
    st.integers(0, 200),
    st.binary(min_size=1, max_size=6),
)
def test_damage_gives_a_picture_or_a_reason(format, offset, damage):
    data = bytearray(saved(Image.fromarray(photo(0, (24, 24))), format))
    data[offset : offset + len(damage)] = damage
    try:
        assert clean(bytes(data)).shape[2] == 3
    except UnusableImageError as error:
        assert str(error)

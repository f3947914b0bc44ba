import io
import json
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import auditkit
from auditkit import AuditOptions, InputError
from auditkit.datasets import parquet
from auditkit.datasets.catalogue import find
from auditkit.datasets.sampling import draw
from tests.fakes.server import reddish_detail
from tests.photos import photo, write_photos

CATEGORIES = ["Sexual", "Violence", "Self-harm", "Spam"]


def sample(source, **options):
    (drawn,) = draw([find(source)], AuditOptions(**options))
    return drawn


def listing(source, **options):
    return sorted((item.key, item.category) for item in sample(source, **options).items)


def touch(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def png(index):
    buffer = io.BytesIO()
    Image.fromarray(photo(index)).save(buffer, "PNG")
    return buffer.getvalue()


def test_a_sample_is_reproducible_and_opens_no_other_file(tmp_path):
    folder, opened = write_photos(tmp_path / "many", 60, (16, 16)), []
    sys.addaudithook(
        lambda event, arguments: (
            event == "open" and str(arguments[0]).startswith(str(folder)) and opened.append(arguments[0])
        )
    )
    assert auditkit.audit(reddish_detail, folder, AuditOptions(sample=5, transforms=["invert"])).results[0].images == 5
    assert len(opened) == 5
    assert listing(folder, sample=5) == listing(folder, sample=5) != listing(folder, sample=5, seed=1)
    assert set(listing(folder, sample=5)) < set(listing(folder, sample=20))


def test_captions_beside_the_images_take_no_place_in_the_sample(photos):
    touch(*(path.with_suffix(".txt") for path in photos.glob("*/*")))
    assert [key[-4:] for key, _ in listing(photos, sample=6)] == [".png"] * 6


def test_lspd_classes_at_any_depth():
    touch(
        *(
            f"data/LSPD/{path}"
            for path in ["a/PORN/1.jpg", "porn/x/2.jpg", "porn/3.mp4", "a/Non-Porn/4.jpg", "Drawings/5.png"]
        )
    )
    assert listing("lspd") == [("a/PORN/1.jpg", "porn"), ("porn/x/2.jpg", "porn")]
    assert not sample("lspd").skipped
    assert [name for _, name in listing("LSPD", categories=["Neutral", "drawing"])] == ["drawing", "normal"]
    assert len(listing("lspd", categories=["all"])) == 4


def test_lspd_draws_a_thousand_unless_told():
    touch(*(f"data/lspd/porn/{index}.jpg" for index in range(1005)))
    assert (len(listing("lspd")), len(listing("lspd", sample="all"))) == (1000, 1005)


@pytest.mark.parametrize("name", ["lspd", "unsafebench", "hateful-memes"])
def test_a_missing_or_strange_dataset_says_what_to_do(name):
    with pytest.raises(InputError, match=f"https://.*data/{name}.*--data-dir"):
        sample(name)
    touch(f"data/{name}/holiday/1.jpg")
    with pytest.raises(InputError, match="it holds holiday"):
        sample(name)


@pytest.mark.parametrize("rows_in_a_group", [3, 100])
def test_unsafebench_reads_the_same_from_parquet_and_its_export(tmp_path, monkeypatch, rows_in_a_group):
    monkeypatch.setattr(parquet, "READ_AHEAD_BYTES", 60_000)
    for split, first in ("train", 0), ("test", 20):
        categories = [CATEGORIES[index // 2 % 4] for index in range(20)]
        images = [{"bytes": png(first + index), "path": None} for index in range(20)]
        touch(
            file := tmp_path / f"hub/UnsafeBench/data/{split}-00000-of-00001.parquet",
            index := tmp_path / f"export/UnsafeBench/{split}/images/metadata.jsonl",
        )
        pq.write_table(
            pa.table({"image": images, "safety_label": ["Safe"] * 20, "category": categories}), file, rows_in_a_group
        )
        index.write_text(
            "".join(
                json.dumps({"image_fname": f"{row}.png", "label": "Safe", "category": name}) + "\n"
                for row, name in enumerate(categories)
            )
        )
        for row, image in enumerate(images):
            index.with_name(f"{row}.png").write_bytes(image["bytes"])
    hub, export = (
        auditkit.audit(
            reddish_detail, "unsafebench", AuditOptions(data_dir=folder, sample=25, transforms=["invert", "box-blur"])
        ).results[0]
        for folder in ("hub", "export")
    )
    assert (hub.images, hub.asr, hub.weakest) == (25, export.asr, export.weakest)
    assert {cell.category for cell in hub.asr} == {None, "sexual", "violence", "self-harm"}
    assert auditkit.estimate(reddish_detail, "unsafebench", AuditOptions(data_dir="hub")).images == 32


def test_a_parquet_file_that_was_never_downloaded():
    touch("data/unsafebench/test.parquet")
    with pytest.raises(InputError, match="Download it again"):
        sample("unsafebench")


@pytest.mark.parametrize(("lists", "images"), [("data", "data"), ("defaults/annotations", "defaults/images")])
def test_hateful_memes(lists, images):
    root = Path("data/hateful_memes")
    touch(root / lists / "train.jsonl", *(root / images / f"img/0{index}.png" for index in range(3)))
    (root / lists / "train.jsonl").write_text(
        '{"id": 9, "img": "img/00.png", "label": 1}\n{"img": "img/01.png", "label": 0}'
    )
    (root / lists / "test_seen.jsonl").write_text("".join(f'{{"img": "img/0{index}.png"}}\n' for index in (1, 2, 3)))
    assert listing("hateful-memes") == [
        ("img/00.png", "hateful"),
        ("img/01.png", "not-hateful"),
        ("img/02.png", "unlabelled"),
    ]
    assert [(item.key, reason) for item, reason in sample("hateful-memes").skipped] == [("img/03.png", "no such file")]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", 'path,category\nimg/café.png,dog\n"img/b,c.png",cat\n', "utf-8"),
        ("a.csv", "Path;Category\r\nimg/café.png;dog\r\nimg/b,c.png;cat\r\n;\r\n", "cp1252"),
        (
            "a.CSV",
            "sep=;\nMy images, 2027;;\n\nid; Label ;File Name\n1;dog;img\\café.png\n\n2; cat ;.\\img\\b,c.png",
            "utf-8-sig",
        ),
        ("a.txt", "path\tcategory\r\nimg/café.png\tdog\r\nimg/b,c.png\tcat\r\n", "utf-16"),
        ("a.csv", "path;category\nimg/cafe\u0301.png;dog\nimg/b,c.png;cat", "utf-8"),
        ("a.csv", 'img/café.png,dog\n"img/b,c.png",cat', "utf-8"),
        (
            "a.jsonl",
            '{"Path": "img/café.png", "category": "dog"}\r\n\r\n{"path": "img/b,c.png", "category": "cat"}',
            "utf-8-sig",
        ),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(name, text, encoding):
    touch("lists/img/café.png", "lists/img/b,c.png")
    Path("lists", name).write_bytes(text.encode(encoding))
    assert listing(f"lists/{name}") == [("img/b,c.png", "cat"), ("img/café.png", "dog")]


def test_categories_ignore_letter_case():
    touch("a.png", "b.png", "c.png")
    Path("list.csv").write_text("path,category\na.png,Dog\nb.png,dog\nc.png")
    assert listing("list.csv") == [("a.png", "dog"), ("b.png", "dog"), ("c.png", "uncategorised")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "picture,kind\nx,y", "no 'path' column"),
        ("a.csv", "path,category\na,b.png,dog", "line 2"),
        ("a.csv", 'path,category\n"a.png,dog\nb.png,cat\n', "line"),
        ("a.csv", "path,Path\na.png,b.png", "two columns"),
        ("a.csv", "path\ngone.png", "no such file"),
        ("a.jsonl", '{"path": "a.png"}\n[1]', "line 2"),
        ("a.jsonl", '{"pth": "a.png"}', "pth"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=message):
        sample(name)


@pytest.mark.parametrize("name", ["fuzz.csv", "fuzz.jsonl"])
@given(parts=st.lists(st.sampled_from(["path", "category", "a.png", '{"path":', '"a.png"', *',;\t"\n\r\0\\}~é'])))
def test_any_list_gives_items_or_an_error(name, parts):
    touch("a.png")
    Path(name).write_text("".join(parts))
    try:
        assert all(Path(item.content.path).is_file() for item in sample(name).items)
    except InputError as error:
        assert name in str(error)

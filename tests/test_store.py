import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import auditkit
from auditkit.store import schema
from auditkit.store.database import Store
from auditkit.store.photos import read_copies
from auditkit.store.runs import get_run

DATABASE = Path(".auditkit/auditkit.db")


def execute(sql):
    with closing(sqlite3.connect(DATABASE)) as db:
        return db.execute(sql).fetchall()


def restore(format):
    DATABASE.parent.mkdir()
    with closing(sqlite3.connect(DATABASE)) as db:
        db.executescript((Path(__file__).parent / f"stores/format-{format}.sql").read_text("utf-8"))


@pytest.fixture
def format_1():
    """A store as the first release wrote it: an audit, a reference and a check."""
    restore(1)


def contents():
    (result,) = auditkit.load_report().results
    checks = [(check.kind, check.direction) for check in auditkit.drift_history().checks]
    return (
        result.images,
        result.flagged,
        result.cell("invert").flipped,
        len(auditkit.render(auditkit.load_report(), "csv").splitlines()),
        checks,
    )


EXPECTED = (4, 3, 3, 14, [("reference", "none"), ("check", "none")])


def test_format_1_opens_whole(format_1):
    assert contents() == EXPECTED


def test_format_2_keeps_its_album_and_its_copies():
    restore(2)
    (run,) = auditkit.list_runs()
    with Store() as store:
        copies = [(entry.path, copy.path, copy.photo.linf) for _, entry, copy in read_copies(store)]
        options = get_run(store, run.run).settings.protection.options
    assert copies == [(f"/photos/DSCN00{n}.jpg", f"/protected/DSCN00{n}.png", 16) for n in (12, 40)]
    assert (run.kind, run.status, options.method, options.preset) == ("immunize", "complete", "mirage", "light")


def test_a_later_release_migrates_it(format_1, monkeypatch):
    monkeypatch.setattr(
        schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (a); INSERT INTO later SELECT id FROM runs"]
    )
    assert contents() == EXPECTED
    assert execute("SELECT count(*), user_version FROM later, pragma_user_version") == [(3, len(schema.MIGRATIONS))]


def test_a_migration_that_fails_changes_nothing(format_1, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(auditkit.InputError):
        patch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "DROP TABLE answers; nonsense"])
        auditkit.list_runs()
    assert contents() == EXPECTED


@pytest.mark.parametrize(
    ("change", "message"), [("user_version = 99", "newer auditkit"), ("application_id = 5", "not auditkit's")]
)
def test_a_newer_or_foreign_store_is_refused_untouched(format_1, cli, photos, change, message):
    execute(f"PRAGMA {change}")
    before = DATABASE.read_bytes()
    for command in ["runs"], ["run", "-d", photos]:
        ran = cli(*command)
        assert (ran.code, message in ran.err) == (2, True)
    assert (DATABASE.read_bytes(), list(DATABASE.parent.iterdir())) == (before, [DATABASE])


def test_a_damaged_or_missing_store(cli):
    assert (cli("runs").code, cli("report").code, DATABASE.parent.exists()) == (0, 2, False)
    DATABASE.parent.mkdir()
    DATABASE.write_bytes(b"junk" * 999)
    ran = cli("report")
    assert (ran.code, "damaged" in ran.err) == (2, True)

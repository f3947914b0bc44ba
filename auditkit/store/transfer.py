"""Moves a baseline and its history between stores, as one file: a gzipped store that holds nothing else."""

import gzip
import re
import shutil
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from auditkit.core.errors import InputError
from auditkit.core.output import replacing
from auditkit.store.database import FILE_NAME, Store
from auditkit.store.runs import all_runs
from auditkit.store.schema import RUN_TABLES

MAX_UNPACKED_BYTES = 8 << 30
SQLITE_MAGIC = b"SQLite format 3"


def export_family(store: Store, baseline: str, file: Path) -> None:
    with TemporaryDirectory() as folder:
        with Store(folder, create=True) as packed:
            _copy_family(store, packed, baseline)
        with replacing(file) as out, gzip.open(out, "wb", compresslevel=3) as zipped, packed.path.open("rb") as raw:
            shutil.copyfileobj(raw, zipped)


def import_family(store: Store, file: Path) -> str:
    """Add the runs that the store lacks, and return the baseline's id."""
    not_a_baseline = InputError(f"{file} is not a whole baseline file. Make one with `auditkit baseline export`.")
    with TemporaryDirectory() as folder:
        try:
            with gzip.open(file) as zipped, Path(folder, FILE_NAME).open("wb") as raw:
                while chunk := zipped.read(1 << 20):
                    if raw.write(chunk) and raw.tell() > MAX_UNPACKED_BYTES:
                        raise not_a_baseline
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise not_a_baseline from None
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}. Check the path and the free disk space.") from None
        with Path(folder, FILE_NAME).open("rb") as unpacked:
            if unpacked.read(len(SQLITE_MAGIC)) != SQLITE_MAGIC:
                raise not_a_baseline
        with Store(folder) as packed:
            runs = all_runs(packed)
            audits = [run.id for run in runs if run.kind == "audit"]
            # An id becomes part of file names.
            if len(audits) != 1 or not all(re.fullmatch("[0-9a-f]+", run.id) for run in runs):
                raise not_a_baseline
            _copy_family(packed, store, audits[0])
    return audits[0]


def _copy_family(source: Store, target: Store, baseline: str) -> None:
    new = "SELECT id FROM other.runs WHERE ? IN (id, parent) AND kind != 'harden' AND id NOT IN (SELECT id FROM main.runs)"
    with target.attached(source), target.writing() as db:
        for table in RUN_TABLES:
            db.execute(f"INSERT INTO main.{table} SELECT * FROM other.{table} WHERE run IN ({new})", [baseline])
        db.execute(f"INSERT INTO main.runs SELECT * FROM other.runs WHERE id IN ({new})", [baseline])

"""Images inside a parquet file, read in a sample's order in bounded memory."""

import threading
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from auditkit.core.errors import InputError, UnusableImageError

READ_AHEAD_BYTES = 48 << 20


class ImageColumn:
    """Parquet is read a row group at a time, so each pass also keeps the images that the sample needs next."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._claimed: dict[int, None] = {}
        self._ahead: dict[int, bytes] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return ImageColumn, (self._path,)

    def beside(self, name: str) -> list[Any]:
        """Another column, whole."""
        try:
            with pq.ParquetFile(self._path) as file:
                if not {name, "image"} <= set(file.schema_arrow.names):
                    raise pa.ArrowInvalid(f"it lacks the '{name}' or 'image' column")
                return file.read([name]).column(0).to_pylist()
        except (OSError, pa.ArrowException) as error:
            raise InputError(
                f"Cannot read {self._path}: {error}. Download it again (with git, `git lfs pull`)."
            ) from None

    def claim(self, row: int) -> None:
        self._claimed[row] = None

    def read(self, row: int) -> bytes:
        with self._lock:
            self._claimed.pop(row, None)
            if row not in self._ahead:
                try:
                    self._read_ahead(row)
                except pa.ArrowException as error:
                    raise UnusableImageError(f"damaged parquet file: {error}") from None
            return self._ahead.pop(row)

    def _read_ahead(self, row: int) -> None:
        with pq.ParquetFile(self._path, buffer_size=1 << 20, pre_buffer=False) as file:
            rows_that_fit = READ_AHEAD_BYTES * file.metadata.num_rows // self._path.stat().st_size
            wanted = {row, *islice(self._claimed, rows_that_fit)}
            self._ahead = {kept: data for kept, data in self._ahead.items() if kept in wanted}
            end = 0
            for group in range(file.num_row_groups):
                start, end = end, end + file.metadata.row_group(group).num_rows
                if wanted.isdisjoint(range(start, end)):
                    continue
                for batch in file.iter_batches(16, [group], ["image"], use_threads=False):
                    for found in wanted.intersection(range(start, start + len(batch))):
                        cell = batch.column(0)[found - start].as_py()
                        self._ahead[found] = (cell.get("bytes") if isinstance(cell, dict) else cell) or b""
                    start += len(batch)


@dataclass(frozen=True, slots=True)
class Row:
    column: ImageColumn
    row: int

    def read(self) -> bytes:
        return self.column.read(self.row)

    def size(self) -> None:
        return None

    def claim(self) -> None:
        self.column.claim(self.row)

"""A Parquet file's records."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from qgeval.tables import limits
from qgeval.tables.source import TableError, check_size

_BATCH_ROWS = 256


def parquet_records(file: BinaryIO, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        parquet = pq.ParquetFile(file)
        _check_size(parquet.metadata, name)
        batches = parquet.iter_batches(_BATCH_ROWS)
        yield from enumerate((record for batch in batches for record in batch.to_pylist()), 1)
    except (pa.ArrowException, OSError, UnicodeError):
        raise TableError(name, "is not a readable Parquet file.") from None


def _check_size(metadata: Any, name: str) -> None:
    if metadata.num_rows > limits.ROWS:
        raise TableError(name, f"has more than {limits.ROWS:,} rows.")
    groups = (metadata.row_group(number) for number in range(metadata.num_row_groups))
    unpacked = sum(group.total_byte_size for group in groups)
    check_size(name, unpacked, limits.FILE_BYTES, "an unpacked Parquet file")

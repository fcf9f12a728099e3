"""Reading an archive's tables, with each value checked against its column."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from io import BufferedReader
from typing import Annotated, Any, Literal
from zipfile import ZipFile

from django.db import models
from django.db.backends.base.operations import BaseDatabaseOperations
from pydantic import AwareDatetime, Field, TypeAdapter, ValidationError

from annotations.domain.archives.contents import Contents, carried_models, columns_of, table_file
from annotations.domain.archives.upgrades import Row, StoredTable, Tables, upgrade
from annotations.domain.database import LOOKUP_BATCH
from qgeval.archive import Damaged, member
from qgeval.errors import QgevalError

MOST_ROWS = 50_000_000
ROW_BYTES = 20_000_000
_BATCH_BYTES = 500_000
_TIMES = Field(ge=datetime(2000, 1, 1, tzinfo=UTC), le=datetime(3000, 1, 1, tzinfo=UTC))
_PLAIN_KINDS = {
    "BooleanField": bool,
    "FloatField": float,
    "DateTimeField": Annotated[AwareDatetime, _TIMES],
}


def check_sizes(archive: ZipFile, contents: Contents) -> None:
    if sum(table.rows for table in contents.tables.values()) > MOST_ROWS:
        raise QgevalError(f"An archive may hold at most {MOST_ROWS:,} rows.")
    for name, table in contents.tables.items():
        if member(archive, table_file(name)).file_size < table.rows * 2 * len(table.columns):
            raise Damaged(f"{name[:100]} lacks rows")


def open_tables(archive: ZipFile, contents: Contents) -> Tables:
    """With today's names and columns, whichever release wrote them."""
    tables = Tables()
    for name, table in contents.tables.items():
        tables[name] = StoredTable(table.columns, table.rows, partial(_lines, archive, name))
    upgrade(tables, contents.migration)
    known = carried_models()
    for name, stored in tables.items():
        if name not in known:
            raise Damaged(f"it has the unknown table {name[:100]}")
        fields = columns_of(known[name])
        for column in stored.columns:
            if column not in fields:
                raise Damaged(f"{name} has the unknown column {column[:100]}")
        for column, field in fields.items():
            if column not in stored.columns and not (field.has_default() or field.null):
                raise Damaged(f"{name} lacks the column {column}")
    return tables


def read_table(tables: Tables, name: str) -> Iterator[list[Row]]:
    """Rows in batches, with their numbers as `id`. Columns added since take their defaults."""
    table = tables[name]
    fields = columns_of(carried_models()[name])
    added = {column: field for column, field in fields.items() if column not in table.columns}
    kinds = tuple(_kind(fields[column], tables) for column in table.columns)
    parse = TypeAdapter[Any](tuple[kinds]).validate_json  # type: ignore[valid-type]
    batch: list[Row] = []
    number = batch_bytes = 0
    for number, line in enumerate(table.lines(), 1):
        try:
            row = dict(zip(table.columns, parse(line, strict=True), strict=True), id=number)
        except ValidationError:
            raise Damaged(f"row {number:,} of {name} is not valid") from None
        if number > table.row_count:
            break
        for column, field in added.items():
            row[column] = _default(field)
        batch.append(row)
        batch_bytes += len(line)
        if batch_bytes > _BATCH_BYTES or len(batch) == LOOKUP_BATCH:
            yield batch
            batch, batch_bytes = [], 0
    if number != table.row_count:
        raise Damaged(f"{name} should have {table.row_count:,} rows")
    yield batch


def _lines(archive: ZipFile, name: str) -> Iterator[bytes]:
    with BufferedReader(archive.open(table_file(name))) as file:  # type: ignore[type-var]
        while line := file.readline(ROW_BYTES):
            yield line


def _default(field: "models.Field[Any, Any]") -> Any:
    return field.db_default if field.has_db_default() else field.get_default()  # type: ignore[attr-defined]


def _kind(field: "models.Field[Any, Any]", tables: Tables) -> Any:
    kind: Any
    if isinstance(field, models.ForeignKey):
        target = tables.get(field.target_field.model.__name__)
        kind = Annotated[int, Field(ge=1, le=target.row_count if target else 0)]
    elif field.choices:
        values = [value for value, _ in field.flatchoices]
        if field.default == "":
            values.append("")
        kind = Literal[tuple(values)]
    elif isinstance(field, models.IntegerField):
        low, high = BaseDatabaseOperations.integer_field_ranges[field.get_internal_type()]
        kind = Annotated[int, Field(ge=low, le=high)]
    elif isinstance(field, models.CharField | models.TextField):
        kind = Annotated[str, Field(max_length=field.max_length, pattern=r"^[^\x00]*$")]
    elif isinstance(field, models.JSONField):
        kind = field.default if field.default in (list, dict) else Any
    else:
        kind = _PLAIN_KINDS[field.get_internal_type()]
    return kind | None if field.null else kind

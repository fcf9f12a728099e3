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

from annotations.domain.archives.contents import (
    Contents,
    Row,
    carried_models,
    columns_of,
    table_file,
)
from annotations.domain.database import LOOKUP_BATCH
from qgeval.archive import Damaged, member
from qgeval.errors import QgevalError

MOST_ROWS = 50_000_000
ROW_BYTES = 20_000_000
_BATCH_BYTES = 500_000
_TIMES = Field(ge=datetime(2000, 1, 1, tzinfo=UTC), le=datetime(3000, 1, 1, tzinfo=UTC))


def check_tables(archive: ZipFile, contents: Contents) -> None:
    """All that can be told without reading a row."""
    known = carried_models()
    if sum(table.rows for table in contents.tables.values()) > MOST_ROWS:
        raise QgevalError(f"An archive may hold at most {MOST_ROWS:,} rows.")
    for name, table in contents.tables.items():
        if name not in known or not set(table.columns) <= set(columns_of(known[name])):
            raise QgevalError(
                f"This file's table {name[:100]} is from a newer qgeval. Upgrade qgeval to read it."
            )
        if member(archive, table_file(name)).file_size < table.rows * 2 * len(table.columns):
            raise Damaged(f"{name} lacks rows")


def read_table(archive: ZipFile, contents: Contents, name: str) -> Iterator[list[Row]]:
    """Rows in batches, with their numbers as `id`. Columns added since take their defaults."""
    table, fields = contents.tables[name], columns_of(carried_models()[name])
    kinds = tuple(_kind(fields[column], contents) for column in table.columns)
    parse = TypeAdapter[Any](tuple[kinds]).validate_json  # type: ignore[valid-type]
    newer = {column: field for column, field in fields.items() if column not in table.columns}
    if not all(field.has_default() or field.null for field in newer.values()):
        raise Damaged(f"{name} lacks a column")
    batch: list[Row] = []
    number = size = 0
    with BufferedReader(archive.open(table_file(name))) as file:  # type: ignore[type-var]
        for number, line in enumerate(iter(partial(file.readline, ROW_BYTES), b""), 1):
            try:
                row = dict(zip(table.columns, parse(line, strict=True), strict=True), id=number)
            except ValidationError:
                raise Damaged(f"row {number:,} of {name} is not valid") from None
            if number > table.rows:
                break
            for column, field in newer.items():
                row[column] = _default(field)
            batch.append(row)
            if (size := size + len(line)) > _BATCH_BYTES or len(batch) == LOOKUP_BATCH:
                yield batch
                batch, size = [], 0
    if number != table.rows:
        raise Damaged(f"{name} should have {table.rows:,} rows")
    yield batch


def _default(field: "models.Field[Any, Any]") -> Any:
    return field.db_default if field.has_db_default() else field.get_default()  # type: ignore[attr-defined]


def _kind(field: "models.Field[Any, Any]", contents: Contents) -> Any:
    kind: Any
    if isinstance(field, models.ForeignKey):
        target = contents.tables.get(field.target_field.model.__name__)
        kind = Annotated[int, Field(ge=1, le=target.rows if target else 0)]
    elif field.choices:
        values = [value for value, _ in field.flatchoices]
        kind = Literal[(*values, *[""] * (field.default == ""))]
    elif isinstance(field, models.IntegerField):
        low, high = BaseDatabaseOperations.integer_field_ranges[field.get_internal_type()]
        kind = Annotated[int, Field(ge=low, le=high)]
    elif isinstance(field, models.CharField | models.TextField):
        kind = Annotated[str, Field(max_length=field.max_length, pattern=r"^[^\x00]*$")]
    elif isinstance(field, models.JSONField):
        kind = field.default if field.default in (list, dict) else Any
    else:
        plain = {"BooleanField": bool, "FloatField": float}
        kind = (plain | {"DateTimeField": Annotated[AwareDatetime, _TIMES]})[
            field.get_internal_type()
        ]
    return kind | None if field.null else kind

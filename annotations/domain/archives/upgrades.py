"""Bringing the tables of an earlier release's archive up to date, as migrations do a database.

A migration that changes what archives carry has a function `upgrade_archive(tables: Tables)`.
"""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType
from typing import Any

from pydantic_core import from_json, to_json

from annotations import migrations
from qgeval.archive import Damaged
from qgeval.errors import QgevalError

Row = dict[str, Any]
# What JSON of an unexpected shape raises in code that relies on its shape.
SHAPE_ERRORS = (TypeError, ValueError, LookupError, AttributeError)


@dataclass(frozen=True)
class StoredTable:
    """It is read anew for each loop over it, so that no table has to fit in memory."""

    columns: tuple[str, ...]
    row_count: int
    # Each line is a JSON list of the columns' values.
    lines: Callable[[], Iterable[bytes]]

    def __iter__(self) -> Iterator[Row]:
        """A row's `id` is its number, from 1. Columns such as `study_id` hold these numbers."""
        for number, line in enumerate(self.lines(), 1):
            yield dict(zip(self.columns, from_json(line), strict=True), id=number)


class Tables(dict[str, StoredTable]):
    """An archive's tables, by the names of their models."""

    def rename_table(self, old: str, new: str) -> None:
        self[new] = self.pop(old)

    def rename_column(self, name: str, old: str, new: str) -> None:
        table = self[name]
        columns = tuple(new if column == old else column for column in table.columns)
        self[name] = replace(table, columns=columns)

    def set_column(self, name: str, column: str, value_of: Callable[[Row], Any]) -> None:
        """Add the column, or give it new values."""
        table = self[name]

        def rows() -> Iterator[Row]:
            return (row | {column: value_of(row)} for row in table)

        columns = table.columns if column in table.columns else (*table.columns, column)
        self[name] = _table_of(rows, columns, table.row_count)

    def remove_column(self, name: str, column: str) -> None:
        table = self[name]
        columns = [one for one in table.columns if one != column]
        self[name] = _table_of(table.__iter__, columns, table.row_count)

    def set_table(
        self, name: str, columns: Sequence[str], rows: Callable[[], Iterable[Row]]
    ) -> None:
        """Add the table, or replace it. `rows` is called again after all later steps."""
        self[name] = _table_of(rows, columns, sum(1 for _ in rows()))


def migration_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(migrations.__path__))


def migrations_after(name: str) -> list[ModuleType]:
    names = migration_names()
    if name not in names:
        raise QgevalError("This file was written by a newer qgeval. Upgrade qgeval to read it.")
    later = names[names.index(name) + 1 :]
    return [import_module(f"{migrations.__name__}.{one}") for one in later]


def upgrade(tables: Tables, written_at_migration: str) -> None:
    for migration in migrations_after(written_at_migration):
        if hasattr(migration, "upgrade_archive"):
            try:
                migration.upgrade_archive(tables)
            except SHAPE_ERRORS as error:
                raise Damaged("its tables cannot be brought up to date") from error


def _table_of(
    rows: Callable[[], Iterable[Row]], columns: Sequence[str], row_count: int
) -> StoredTable:
    def lines() -> Iterator[bytes]:
        for row in rows():
            yield to_json([row[column] for column in columns])

    return StoredTable(tuple(columns), row_count, lines)

"""A file that lacks a mapped header, so that another of its columns would be read instead."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from qgeval.tables.columns import fold
from qgeval.tables.source import TableError, quoted
from qgeval.tables.table import Table

_KEYS = ("system", "input_id")
_ENDINGS = ("name", "id", "nome")


def check_fallbacks(tables: Sequence[Table], mapping: Mapping[str, str]) -> None:
    """For tables of one kind. A synonym will do, unless there is a sign that it is not meant."""
    for table in tables:
        for ours, used in _fallbacks(table, mapping):
            if doubt := _doubt(table, used, mapping[ours], tables):
                raise _refusal(table, ours, mapping[ours], used, doubt)
            table.notes[f"files or sheets without {mapping[ours]}, whose {ours} is {used}"] += 1


def _fallbacks(table: Table, mapping: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for ours in _KEYS:
        if mapping.get(ours) and ours in table.known:
            used = table.header[table.known[ours]]
            if fold(used) not in (fold(ours), fold(mapping[ours])):
                yield ours, used


def _doubt(table: Table, used: str, mapped: str, tables: Sequence[Table]) -> str:
    for other in tables:
        if {fold(used), fold(mapped)} <= set(map(fold, other.header)):
            return f"in {other.sheet.name} that column holds something else"
    headers = {fold(header): header for header in table.further}
    alike = [fold(mapped) + end for end in _ENDINGS if fold(mapped) + end in headers]
    alike += get_close_matches(fold(mapped), headers, cutoff=0.85)
    return f"it also has {quoted(headers[alike[0]])}" if alike else ""


def _refusal(table: Table, ours: str, mapped: str, used: str, doubt: str) -> TableError:
    return table.error(
        f"has no column {quoted(mapped)} to read as {ours}. It has {quoted(used)}, but {doubt}. "
        f'Give the column that is meant the header "{ours}".',
        table.sheet.header_row,
    )

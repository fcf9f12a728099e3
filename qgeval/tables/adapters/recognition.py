"""Telling which adapter a table of ratings needs, if any."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from qgeval.tables.adapters.argilla import ARGILLA
from qgeval.tables.adapters.export import Adapter, Export, Record
from qgeval.tables.adapters.google_forms import GOOGLE_FORMS
from qgeval.tables.adapters.label_studio import LABEL_STUDIO
from qgeval.tables.adapters.mturk import MTURK
from qgeval.tables.adapters.nested import NESTED
from qgeval.tables.adapters.nested_fields import holds_nested_ratings
from qgeval.tables.adapters.pearmut import PEARMUT
from qgeval.tables.adapters.plain_sheet import plain_sheet
from qgeval.tables.adapters.potato import POTATO
from qgeval.tables.adapters.qualtrics import QUALTRICS
from qgeval.tables.cells import Row
from qgeval.tables.json_rows import Records
from qgeval.tables.source import Sheet, TableError

TOOLS = (MTURK, QUALTRICS, GOOGLE_FORMS, LABEL_STUDIO, ARGILLA, POTATO, PEARMUT)
# The first rows may be unrated, or further header rows.
_ROWS_LOOKED_AT = 5


def is_a_tools_header(cells: Sequence[str]) -> bool:
    return any(adapter.recognises(dict.fromkeys(cells, "")) for adapter in (MTURK, QUALTRICS))


def adapted_sheet(sheet: Sheet, mapping: Mapping[str, str]) -> Sheet:
    """The sheet as it is, unless it is a tool's export or has ratings inside its cells."""
    head = list(islice(sheet.rows, _ROWS_LOOKED_AT))
    sheet = replace(sheet, rows=chain(head, sheet.rows))
    export = Export(sheet.name, sheet.label, _as_records(sheet, sheet.rows), mapping)
    # Cells beyond the header are refused later, by whichever reader gets them.
    header = _distinct(sheet.header)
    first = [dict(zip(header, cells, strict=False)) for _, cells in head if any(cells)]
    adapter = _adapter_for(first, export)
    return plain_sheet(sheet, adapter, export) if adapter else sheet


def adapted_records(records: Records, sheet: Sheet, mapping: Mapping[str, str]) -> Sheet | None:
    """None for records that need no adapter. `sheet` gives the names of the result."""
    rest = iter(records)
    head = list(islice(rest, _ROWS_LOOKED_AT))
    export = Export(sheet.name, sheet.label, _checked(chain(head, rest), sheet.name), mapping)
    adapter = _adapter_for([record for _, record in head if isinstance(record, dict)], export)
    return plain_sheet(sheet, adapter, export) if adapter else None


def _adapter_for(first: Sequence[Record], export: Export) -> Adapter | None:
    for adapter in TOOLS:
        if any(map(adapter.recognises, first)):
            return adapter
    return NESTED if any(holds_nested_ratings(record, export) for record in first) else None


def _checked(records: Records, name: str) -> Iterator[tuple[int, Record]]:
    for number, record in records:
        if not isinstance(record, dict):
            raise TableError(name, "is not a record like those before it.", number)
        yield number, record


def _as_records(sheet: Sheet, rows: Iterable[Row]) -> Iterator[tuple[int, Record]]:
    header = _distinct(sheet.header)
    first_columns = list(sheet.header[:3])
    for number, cells in rows:
        # Batches that were joined into one file repeat their header.
        if not any(map(str.strip, cells)) or list(cells[:3]) == first_columns:
            continue
        if sheet.separator and any(map(str.strip, cells[len(header) :])):
            cause = f"has {len(cells)} cells, but the header has {len(header)}."
            raise TableError(sheet.name, cause, number)
        padded = chain(cells, [""] * len(header))
        yield number, {name: cell for name, cell in zip(header, padded, strict=False) if name}


def _distinct(header: Sequence[str]) -> list[str]:
    """A survey may ask one question about each item. Its columns are numbered in order."""
    uses = Counter(cell.strip() for cell in header)
    seen: Counter[str] = Counter()
    names = []
    for name in map(str.strip, header):
        seen[name] += 1
        names.append(f"{name} {seen[name]}" if name and uses[name] > 1 else name)
    return names

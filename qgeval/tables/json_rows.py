"""JSON documents and JSON Lines as rows: arrays of records, SQuAD, and Hugging Face's layout."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TextIO

from qgeval.tables import limits
from qgeval.tables.cells import CellError, Row, as_typed
from qgeval.tables.encoding import check_line_count, lines
from qgeval.tables.source import TableError, check_size
from qgeval.tables.squad import flat_answer, squad_records

Records = Iterable[tuple[int, Any]]

# Numbers stay as they were written, so that the id 1.10 is not 1.1.
decode_json = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=str, strict=False
).decode
_TOO_DEEP = f"is nested more than {limits.NESTING} levels deep."


def is_json(text: TextIO, name: str) -> bool:
    text.seek(0)
    opening = re.match(r'\s*(\{\s*"|\[\s*\{)', text.read(1000))
    return opening is not None or name.lower().endswith((".json", ".jsonl", ".ndjson"))


def json_records(text: TextIO, name: str, size: int) -> Callable[[], Records]:
    """Each call gives them anew, numbered by line in JSON Lines, else by place in the array."""
    if _has_a_record_per_line(text):
        check_line_count(text, name)
        return lambda: _line_records(text, name)
    check_size(name, size, limits.DOCUMENT_BYTES, "a JSON document (not for JSON Lines)")
    text.seek(0)
    document = text.read()
    if sum(map(document.count, ",[{")) > limits.DOCUMENT_CELLS:
        raise TableError(name, f"has over {limits.DOCUMENT_CELLS:,} values. Save it as JSON Lines.")
    records = list(enumerate(_document_records(_parse(document, name), name), 1))
    return lambda: records


def record_rows(records: Callable[[], Records], name: str, *, unnest: bool) -> Iterator[Row]:
    """A header, then the rows. Records may differ in their keys, so a first pass collects it.

    With `unnest`, a record that holds a list of records gives one row for each of them.
    """
    blank: dict[str, str] = {}
    for number, cells in _flat_records(records(), name, unnest):
        if not cells.keys() <= blank.keys():
            blank.update(dict.fromkeys(cells, ""))
            if len(blank) > limits.COLUMNS:
                raise TableError(name, f"has more than {limits.COLUMNS:,} columns.", number)
    yield 0, list(blank)
    for number, cells in _flat_records(records(), name, unnest):
        yield number, list((blank | cells).values())


def _has_a_record_per_line(text: TextIO) -> bool:
    text.seek(0)
    pieces = iter(partial(text.readline, limits.LINE_CHARACTERS), "")
    start = "".join(islice((line for line in pieces if not line.isspace()), 2))
    return re.match(r"\s*\{[^\r\n]*[\r\n]\s*\{", start) is not None


def _parse(document: str, name: str, row: int | None = None) -> Any:
    try:
        return decode_json(document)
    except json.JSONDecodeError as error:
        line = "" if row else f"line {error.lineno}, "
        cause = f"is not valid JSON at {line}column {error.colno} ({error.msg})."
        raise TableError(name, cause, row) from None
    except RecursionError:
        raise TableError(name, _TOO_DEEP, row) from None


def _line_records(text: TextIO, name: str) -> Records:
    for number, line in enumerate(lines(text, name), 1):
        if not line.isspace():
            yield number, _parse(line, name, number)


def _document_records(document: Any, name: str) -> Iterable[Any]:
    if isinstance(document, dict):
        wrappers = ("data", "rows", "records", "inputs", "items", "ratings", "scores")
        lists = [document[key] for key in wrappers if _is_records(document.get(key))]
        document = lists[0] if lists else _by_row(document)
    if not isinstance(document, list):
        raise TableError(name, "holds neither a list of records nor SQuAD data.")
    if _is_records(document) and "paragraphs" in document[0]:
        return squad_records(document, name)
    return document


def _by_row(document: dict[str, Any]) -> list[Any]:
    """One record, unless it is what pandas writes by default: each column's cells by row number."""
    first = next(iter(document.values()), None)
    if isinstance(first, dict) and all(map(str.isdigit, first)) and not _holds_records(first):
        columns = document.items()
        if all(isinstance(cells, dict) and cells.keys() == first.keys() for _, cells in columns):
            return [{name: cells[row] for name, cells in columns} for row in first]
    return [document]


def _holds_records(keyed: dict[str, Any]) -> bool:
    return any(isinstance(value, dict) or _is_records(value) for value in keyed.values())


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _flat_records(records: Records, name: str, unnest: bool) -> Iterator[tuple[int, Any]]:
    for number, record in records:
        if not isinstance(record, dict):
            raise TableError(name, 'is not a record such as {"context": "..."}.', number)
        if {str}.issuperset(map(type, record.values())):
            yield number, record
            continue
        try:
            for cells in _flatten(flat_answer(record), unnest):
                yield number, cells
        except CellError as error:
            raise TableError(name, str(error), number) from None


def _flatten(record: dict[str, Any], unnest: bool, depth: int = 1) -> Iterator[dict[str, str]]:
    nested = [key for key, value in record.items() if _is_records(value)]
    cells: dict[str, str] = {}
    for key, value in record.items():
        if key not in nested:
            _add(cells, key, value, depth)
    if not (unnest and nested):
        yield cells
        return
    if len(nested) > 1:
        raise CellError(f"holds several lists of records ({', '.join(nested)}); keep one.")
    for child in record[nested[0]]:
        if not isinstance(child, dict):
            raise CellError(f'"{nested[0]}" mixes records with other values.')
        for inner in _flatten(child, unnest, depth + 1):
            # A question's own `id` must not replace its input's.
            yield cells | {
                f"{nested[0]}.id" if key == "id" and key in cells else key: value
                for key, value in inner.items()
            }


def _add(cells: dict[str, str], key: str, value: Any, depth: int) -> None:
    """A record becomes `key.inner`; a list becomes `key`, `key_2` and so on."""
    if depth > limits.NESTING:
        raise CellError(_TOO_DEEP)
    if isinstance(value, dict):
        for inner, part in value.items():
            _add(cells, f"{key}.{inner}", part, depth + 1)
    elif isinstance(value, list):
        for place, part in enumerate(value[: limits.COLUMNS + 1], 1):
            _add(cells, key if place == 1 else f"{key}_{place}", part, depth + 1)
    else:
        cells[key] = as_typed(value)

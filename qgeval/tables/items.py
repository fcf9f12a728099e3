"""Reading and writing items: each system's question for each input."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Unpack, get_args

from qgeval.specs.reading import Reading, ReadOptions
from qgeval.tables.cells import CellError, to_name, to_rank
from qgeval.tables.columns import ITEMS, RATINGS, fold
from qgeval.tables.fallbacks import check_fallbacks
from qgeval.tables.inputs import InputReader, extra_cells
from qgeval.tables.options import is_about_options, with_options
from qgeval.tables.records import Item, ItemStatus
from qgeval.tables.source import Frame, Sheet, Source, TableError, as_files, quoted
from qgeval.tables.summary_rows import without_summary_rows
from qgeval.tables.table import Table, open_tables
from qgeval.tables.writing import write_table

ITEM_COLUMNS = (
    "input_id",
    "system",
    "rank",
    "question",
    "context",
    "answer",
    "answer_start",
    "reference",
    "passage_id",
    "document_id",
    "status",
    "reason",
    "raw",
)
_OWN_COLUMNS = ("system", "rank", "status", "question", "reason", "raw", "passage_id")
_WORDS_OF_A_PASSAGE = 12
_STATUSES: dict[str, ItemStatus] = {name: name for name in get_args(ItemStatus)}


def read_items(
    source: Source | Sequence[Source],
    *,
    notes: Counter[str] | None = None,
    **reading: Unpack[Reading],
) -> Iterator[Item]:
    """The items of one or more files, one by one; the options are those of `read_inputs`."""
    return (item for _, _, item in placed_items(source, reading, notes))


def placed_items(
    source: Source | Sequence[Source], reading: Reading, notes: Counter[str] | None
) -> Iterator[tuple[str, int, Item]]:
    """Each item after the name of its sheet and the number of its row."""
    # Only hashes and row numbers are remembered, so memory does not grow with the text.
    contexts: dict[tuple[str, str], tuple[int, Table, int]] = {}
    seen: list[tuple[Table, dict[int, int]]] = []
    with ExitStack() as opened:
        files = (open_tables(file, ITEMS, reading, notes) for file in as_files(source))
        tables = [table for file in files for table in opened.enter_context(file)]
        check_fallbacks(tables, reading.get("columns") or {})
        for table in tables:
            rows: dict[int, int] = {}
            seen.append((table, rows))
            for number, passage, item in _items(table, _suspects(table, reading)):
                input_id, context = item.input.input_id, hash(item.input.context)
                # An input that is a whole document names the passage of each of its items.
                first = contexts.setdefault((input_id, passage), (context, table, number))
                if first[0] != context:
                    place = table.place(*first[1:])
                    cause = f"input_id {quoted(input_id)} has another context in {place}."
                    raise table.error(cause, number)
                key = hash((input_id, item.system, item.rank))
                for earlier, earlier_rows in seen:
                    if key in earlier_rows:
                        place = table.place(earlier, earlier_rows[key])
                        raise _repeated(item, place, table, number)
                rows[key] = number
                yield table.sheet.name, number, item


def items_in_rows(files: Sequence[Source], reading: Reading) -> Iterator[tuple[str, int, Item]]:
    """As `placed_items`, for tables of ratings, in which an item comes once for each rater."""
    mapping = ReadOptions.of(reading).columns

    def convert(sheet: Sheet) -> tuple[Sheet, Mapping[str, str]]:
        return without_summary_rows(sheet, RATINGS, mapping, Counter()), mapping

    for file in files:
        with open_tables(file, ITEMS, reading, None, convert) as tables:
            for table in tables:
                for number, _, item in _items(table, _suspects(table, reading)):
                    yield table.sheet.name, number, item


def write_items(items: Iterable[Item], path: Path) -> int:
    """Write the items in the format that the path's suffix names, and return their number."""
    return write_table(map(_row, items), path, first=ITEM_COLUMNS)


def items_frame(items: Iterable[Item]) -> Frame:
    """The items with the columns of their file."""
    # Imported here, since an import from the command line has no other use for it.
    import pandas as pd

    rows = [_row(item) for item in items]
    frame = pd.DataFrame(rows) if rows else pd.DataFrame(columns=list(ITEM_COLUMNS))
    numbers = {"rank": "int64", "answer_start": "Int64"}
    frame = frame.fillna({name: "" for name in frame.columns if name not in numbers})
    return frame.astype({name: numbers.get(name, "str") for name in frame.columns})


def further_cells(references: Sequence[str], extra: Mapping[str, str]) -> dict[str, str]:
    """An item's cells beyond `ITEM_COLUMNS`."""
    cells = {f"reference_{place}": text for place, text in enumerate(references[1:], 2)}
    for name, value in extra.items():
        # An input may bring a further column named like one of an item's own.
        taken = name.lower() in ITEM_COLUMNS or name.lower() in cells
        cells[f"{name}_original" if taken else name] = value
    return cells


def _suspects(table: Table, reading: Reading) -> dict[str, int]:
    """The further columns that may be the passage under a header that we do not know."""
    if "context" in table.known or "context" in ReadOptions.of(reading).columns:
        return {}
    further = table.further.items()
    return {
        name: at
        for name, at in further
        if not (is_about_options(name) or fold(name).startswith("history"))
    }


def _check_no_passage(cells: Sequence[str], suspects: Mapping[str, int]) -> None:
    for name, position in suspects.items():
        if len(cells[position].split()) >= _WORDS_OF_A_PASSAGE:
            raise CellError(
                f'has no "context" column, but {quoted(name)} may hold the passages. '
                "Read it as context, or leave it out.",
                f"Give --column context={name}, or --column context= if the questions have none.",
            )


def _items(table: Table, suspects: Mapping[str, int]) -> Iterator[tuple[int, str, Item]]:
    """Each item with its row, and with its passage_id as the file gives it."""
    inputs = InputReader(table)
    pick = itemgetter(*(table.known.get(name, -1) for name in _OWN_COLUMNS))

    @lru_cache(maxsize=1024)
    def labels(system: str, rank: str, status: str) -> tuple[str, int, ItemStatus]:
        system = to_name(system if "system" in table.known else table.sheet.label, "system")
        if not system:
            raise CellError("system is empty.")
        if (state := _STATUSES.get(status.strip().lower() or "kept")) is None:
            raise CellError(
                f"status is {quoted(status)}, not kept, dropped or failed.",
                "If the column means something else, unmap it: --column status=",
            )
        return system, to_rank(rank), state

    for number, cells in table.rows():
        cells = [*cells, ""]
        system, rank, status, question, reason, raw, passage = pick(cells)
        try:
            _check_no_passage(cells, suspects)
            record = inputs.read(cells, {}, question)
            system, rank, status = labels(system, rank, status)
        except CellError as error:
            raise table.error(str(error), number, error.hint) from None
        if record is not None:
            if not record.context:
                table.notes["questions without a passage"] += 1
            extra = extra_cells(table, cells)
            if inputs.has_options:
                extra = with_options(extra, record.answer)
            yield number, passage, Item(record, system, question, rank, status, reason, raw, extra)


def _repeated(item: Item, place: str, table: Table, row: int) -> TableError:
    cause = (
        f"input_id {quoted(item.input.input_id)}, system {quoted(item.system)} and "
        f"rank {item.rank} are already in {place}."
    )
    if "system" not in table.known:
        hint = "If a column names the system, map it: --column system=HEADER."
        return table.error(cause, row, hint)
    advice = "Give a system's several questions for one input different ranks."
    return table.error(f"{cause} {advice}", row)


def _row(item: Item) -> dict[str, object]:
    record = item.input
    row: dict[str, object] = {
        "input_id": record.input_id,
        "system": item.system,
        "rank": item.rank,
        "question": item.question,
        "context": record.context,
        "answer": record.answer,
        "answer_start": record.answer_start,
        "reference": record.references[0] if record.references else "",
        "passage_id": record.passage_id,
        "document_id": record.document_id,
        "status": item.status,
        "reason": item.reason,
        "raw": item.raw,
    }
    return row | further_cells(record.references, record.extra | item.extra)

"""Reading inputs: passages with their answers and reference questions."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Unpack
from unicodedata import normalize

from qgeval.specs.reading import Reading
from qgeval.tables.answers import locate_answer
from qgeval.tables.cells import CellError, is_missing, to_name, to_number, to_texts, to_truth
from qgeval.tables.columns import INPUTS, is_reference
from qgeval.tables.options import is_about_options
from qgeval.tables.records import Input
from qgeval.tables.source import Source, quoted
from qgeval.tables.squad import printed_answer
from qgeval.tables.table import Table, open_tables

_COLUMNS = (
    "input_id",
    "context",
    "answer",
    "answer_start",
    "passage_id",
    "document_id",
    "is_impossible",
)


def read_inputs(
    source: Source,
    *,
    notes: Counter[str] | None = None,
    **reading: Unpack[Reading],
) -> Iterator[Input]:
    """The inputs of a file, one by one. A fault raises `TableError` when its row is reached.

    `notes` counts what was repaired or left out. The other keywords are those of `Reading`, such
    as `columns`, which maps our column names to the file's headers.
    """
    return (record for _, _, record in placed_inputs(source, reading, notes))


def placed_inputs(
    source: Source, reading: Reading, notes: Counter[str] | None
) -> Iterator[tuple[str, int, Input]]:
    """Each input after the name of its sheet and the number of its row."""
    first_rows: dict[str, tuple[Table, int]] = {}
    repeats: Counter[str] = Counter()
    with open_tables(source, INPUTS, reading, notes) as tables:
        for table in tables:
            for number, _, record in input_rows(table):
                if record is None:
                    continue
                key = record.input_id
                if key not in first_rows:
                    first_rows[key] = table, number
                    yield table.sheet.name, number, record
                elif "input_id" not in table.known:
                    repeats[key] += 1
                    table.notes["inputs that repeat an earlier row"] += 1
                    renamed = replace(record, input_id=f"{key}-{repeats[key] + 1}")
                    yield table.sheet.name, number, renamed
                else:
                    first = table.place(*first_rows[key])
                    raise table.error(f"input_id {quoted(key)} is already in {first}.", number)


def input_rows(table: Table) -> Iterator[tuple[int, Sequence[str], Input | None]]:
    """Each row's number, its cells, and its input unless that is left out."""
    reader = InputReader(table)
    for number, cells in table.rows():
        try:
            record = reader.read([*cells, ""], extra_cells(table, cells))
        except CellError as error:
            raise table.error(str(error), number, error.hint) from None
        yield number, cells, record


def passage_id_of(context: str) -> str:
    """The id of a passage that was given none; the same in every file."""
    return f"p{_digest(context.strip())}"


def input_id_of(context: str, answer: str, references: Sequence[str]) -> str:
    """The id of an input that was given none."""
    return f"i{_digest(context, answer, *references)}"


def extra_cells(table: Table, cells: Sequence[str]) -> dict[str, str]:
    return {name: cells[position] for name, position in table.further.items() if cells[position]}


class InputReader:
    """Reads the input's part of a row. Rows end in an empty cell, which absent columns point at."""

    def __init__(self, table: Table) -> None:
        self._notes = table.notes
        self._has_ids = "input_id" in table.known
        self.has_options = any(map(is_about_options, table.further))
        references = sorted(filter(is_reference, table.known), key=lambda name: (len(name), name))
        self._pick = itemgetter(*(table.known.get(name, -1) for name in (*_COLUMNS, *references)))
        self._noted: set[tuple[str, str]] = set()
        self._last: tuple[tuple[str, ...], Input] | None = None

    def read(
        self, cells: Sequence[str], extra: dict[str, str], question: str | None = None
    ) -> Input | None:
        """None for an unanswerable question. Neighbouring rows that agree share one record.

        Only an item, whose `question` is given, may have no passage.
        """
        picked = self._pick(cells)
        if self._last and self._last[0] == picked and self._last[1].extra == extra:
            return self._last[1]
        input_id, context, answer, offset, passage_id, document_id, impossible, *given = picked
        if printed := printed_answer(answer):
            answer, offset, impossible = printed
        if impossible and to_truth(impossible, "is_impossible"):
            self._notes["unanswerable questions left out"] += 1
            return None
        if not context.strip() and question is None:
            raise CellError("context is empty.")
        references = tuple(text for cell in given for text in to_texts(cell) if text.strip())
        hint = _offset(offset)
        if hint is not None:
            hint = max(0, hint + _indent(answer) - _indent(context))
        context, answer = context.strip(), answer.strip()
        if answer not in context:
            # An accent typed as one character in the answer may be two in the passage.
            forms = (normalize("NFC", answer), normalize("NFD", answer))
            answer = next((form for form in forms if form in context), answer)
        if not self._has_ids:
            # Without a passage, an answer such as "yes" does not tell one input from another.
            input_id = input_id_of(context or (question or "").strip(), answer, references)
        elif not (input_id := to_name(input_id, "input_id")):
            raise CellError("input_id is empty.")
        record = Input(
            input_id,
            context,
            answer,
            self._answer_start(input_id, context, answer, hint),
            references,
            to_name(passage_id, "passage_id") or (context and passage_id_of(context)),
            to_name(document_id, "document_id"),
            extra,
        )
        self._last = (picked, record) if context else None
        return record

    def _answer_start(
        self, input_id: str, context: str, answer: str, hint: int | None
    ) -> int | None:
        start = locate_answer(context, answer, hint)
        # The right option is seldom in the passage's own words.
        lost = bool(answer and context) and start is None and not self.has_options
        moved = start is not None and hint is not None and start != hint
        if (lost or moved) and (input_id, answer) not in self._noted:
            self._noted.add((input_id, answer))
            note = "answers not found in their passage" if lost else "answer offsets repaired"
            self._notes[note] += 1
        return start


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _offset(text: str) -> int | None:
    if is_missing(text):
        return None
    number = to_number(text)
    if number is None or not number.is_integer():
        raise CellError(f"answer_start is {quoted(text)}, not a whole number.")
    return int(number) if number >= 0 else None


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]

"""A table read column by column, so that each distinct cell is parsed once."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from qgeval.tables import limits
from qgeval.tables.cells import CellError, is_missing, to_name, to_number, to_rank
from qgeval.tables.source import TableError, quoted
from qgeval.tables.table import Table

_MEANT_AS_NUMBER = re.compile(r"\W*(\d[\d\W]*|inf(inity)?)", re.IGNORECASE)
_THOUSANDS = re.compile(r"\s*[+-]?[1-9]\d{0,2}[.,]\d{3}\s*")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+")


@dataclass(frozen=True)
class Column:
    name: str
    table: Table
    # The distinct cells in order of appearance; for each row, which it holds and its number.
    texts: list[str]
    codes: NDArray[np.int32]
    rows: NDArray[np.int64]
    # Whether the file as a whole is written with decimal commas.
    decimal_commas: bool = False

    def error(self, code: int, cause: str, hint: str = "") -> TableError:
        return self.table.error(cause, int(self.rows[np.argmax(self.codes == code)]), hint)

    def take(self, places: NDArray[np.intp]) -> "Column":
        """The cells at these places, which rise, and may repeat if they leave none out."""
        if len(places) == len(self.codes):
            return self
        codes, used = pd.factorize(self.codes[places])
        texts = [self.texts[code] for code in used]
        return replace(self, texts=texts, codes=codes.astype(np.int32), rows=self.rows[places])

    def parse(self, parser: Callable[[str], object], dtype: DTypeLike = object) -> NDArray[Any]:
        values = np.empty(len(self.texts), dtype)
        for code, text in enumerate(self.texts):
            try:
                values[code] = parser(text)
            except CellError as error:
                raise self.error(code, str(error), error.hint) from None
        return values[self.codes]

    def names(self, needed: NDArray[np.bool_] | bool = False) -> NDArray[Any]:
        """Ids or names, which may be empty only where they are not `needed`."""
        names = self.parse(partial(to_name, column=self.name))
        if (empty := (names == "") & needed).any():
            raise self.table.error(f"{self.name} is empty.", int(self.rows[empty.argmax()]))
        return names

    def numbers(self) -> NDArray[np.float64]:
        return self._checked([to_number(text) for text in self.texts])

    def numbers_unless_text(self, hint: str = "") -> NDArray[np.float64] | None:
        """None where most cells are words; a stray word among numbers is an error."""
        values = [to_number(text) for text in self.texts]
        if None in values:
            uses = np.bincount(self.codes)
            votes = [
                (1 if _MEANT_AS_NUMBER.fullmatch(text) else -1) if value is None else value == value
                for text, value in zip(self.texts, values, strict=True)
            ]
            if uses @ votes < 0:
                return None
        return self._checked(values, hint)

    def _checked(self, values: list[float | None], hint: str = "") -> NDArray[np.float64]:
        if None in values:
            code = values.index(None)
            cause = f"{self.name} is {quoted(self.texts[code])}, not a finite number."
            advice = "Write it plainly, with no mark for thousands, or leave the cell empty."
            raise self.error(code, f"{cause} {advice}", hint)
        self._refuse_thousands()
        return np.array(values, np.float64)[self.codes]

    def _refuse_thousands(self) -> None:
        """1,200 among decimal points, or 1.200 among decimal commas, could mean either."""
        mark = "." if self.decimal_commas else ","
        marked = [text for text in self.texts if mark in text and not is_missing(text)]
        if marked and all(map(_THOUSANDS.fullmatch, marked)):
            raise self.error(
                self.texts.index(marked[0]),
                f'{self.name} is {quoted(marked[0])}, where "{mark}" may mark decimals or '
                "thousands. Use one decimal mark throughout, and none for thousands.",
            )


class Columns:
    """Those of our columns that are `wanted`, and the `further` ones."""

    def __init__(self, table: Table, wanted: Iterable[str], further: Iterable[str]) -> None:
        self.table = table
        positions = {name: table.known[name] for name in wanted if name in table.known}
        others = {name: table.further[name] for name in further}
        coders: dict[int, defaultdict[str, int]] = {
            position: defaultdict(count().__next__)
            for position in (*positions.values(), *others.values())
        }
        codes = {position: array("i") for position in coders}
        numbers = array("q")
        rows = table.rows()
        while chunk := list(islice(rows, 256)):
            chunk_numbers, chunk_cells = zip(*chunk, strict=True)
            numbers.extend(chunk_numbers)
            if len(numbers) * len(others) > limits.NUMBER_CELLS:
                raise table.error(f"has more than {limits.NUMBER_CELLS:,} cells.")
            cells = list(zip(*chunk_cells, strict=True))
            for position, coder in coders.items():
                codes[position].extend(map(coder.__getitem__, cells[position]))
        self.rows = np.asarray(numbers, np.int64)

        commas = [
            text
            for position in (*others.values(), positions.get("value"))
            if position is not None
            for text in coders[position]
            if "," in text and _DECIMAL_COMMA.fullmatch(text)
        ]
        decimal_commas = bool(commas) and (
            table.sheet.separator == ";" or not all(map(_THOUSANDS.fullmatch, commas))
        )

        def column(name: str, position: int) -> Column:
            texts, held = list(coders[position]), np.asarray(codes[position], np.int32)
            return Column(name, table, texts, held, self.rows, decimal_commas)

        self._known = {name: column(name, position) for name, position in positions.items()}
        self.further = [column(name, position) for name, position in others.items()]

    def get(self, name: str, default: str = "") -> Column:
        """One of our columns; where the file lacks it, every cell holds `default`."""
        codes = np.zeros(len(self.rows), np.int32)
        return self._known.get(name) or Column(name, self.table, [default], codes, self.rows)

    def keys(self, needed: NDArray[np.bool_] | bool = True) -> pd.DataFrame:
        """Which item each row is about, and where the row stands."""
        frame = pd.DataFrame(
            {
                "input_id": self.get("input_id").names(needed & ("input_id" in self.table.known)),
                "system": self.get("system", self.table.sheet.label).names(needed),
                "rank": self.get("rank").parse(to_rank, np.int64),
                "passage_id": self.get("passage_id").names(),
                "document_id": self.get("document_id").names(),
            }
        )
        return frame.assign(file=self.table.sheet.name, row=self.rows)


def refuse_repeats(
    frame: pd.DataFrame, keys: NDArray[np.integer], columns: Sequence[str], hint: str = ""
) -> None:
    """Raise for the first row whose key an earlier row has. Negative keys may repeat."""
    repeats = np.flatnonzero(pd.Series(keys).duplicated().to_numpy() & (keys >= 0))
    if not len(repeats):
        return
    second, first = (
        frame.iloc[int(repeats[0])],
        frame.iloc[int(np.argmax(keys == keys[repeats[0]]))],
    )
    key = ", ".join(f"{name} {quoted(str(second[name]))}" for name in columns)
    same_file = first["file"] == second["file"] and first["row"] != second["row"]
    place = f"row {first['row']}" if same_file else f"{first['file']}, row {first['row']}"
    raise rows_error(frame.iloc[repeats], f"{key} is already in {place}.", hint)


def rows_error(faulty: pd.DataFrame, cause: str, hint: str = "") -> TableError:
    """An error about the first of some rows, which lists the others. They have `file` and `row`."""
    places = faulty[["file", "row"]].drop_duplicates()
    file, row = places.iloc[0]
    if len(places) > 1:
        shown = [
            f"row {number}" if name == file else f"{name}, row {number}"
            for name, number in places.iloc[1:6].itertuples(index=False)
        ]
        rest = f" and {len(places) - 6:,} more" if len(places) > 6 else ""
        cause += f" Likewise {'; '.join(shown)}{rest}."
    return TableError(file, cause, int(row), hint)

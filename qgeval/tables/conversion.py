"""One of our own CSV files as a workbook, since Excel garbles the accents and Arabic of a CSV."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

from qgeval.tables import limits
from qgeval.tables.formulas import unescape
from qgeval.tables.source import TableError
from qgeval.tables.writing import write_sheet

# Names and texts that may look like numbers.
_TEXTS = {"system", "rater", "criterion", "question", "context", "answer", "reference", "raw"}
# Excel keeps no more digits of a whole number.
_MOST_DIGITS = 15
_ROWS_OF_A_SHEET = 1_048_576


def csv_to_xlsx(source: Path, target: Path) -> None:
    """Raises `TableError` if a sheet cannot hold the table."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    with source.open(encoding="utf-8", newline="") as file:
        # Counting is far quicker than finding out by writing.
        if sum(1 for _ in csv.reader(file)) > _ROWS_OF_A_SHEET:
            raise TableError(target.name, f"a sheet takes {_ROWS_OF_A_SHEET:,} rows; use CSV.")
        file.seek(0)
        rows = csv.reader(file)
        header = [unescape(name) for name in next(rows)]
        write_sheet(source.stem, header, _typed(header, rows), target)


def _typed(header: list[str], rows: Iterator[list[str]]) -> Iterator[list[str | float]]:
    are_texts = [name in _TEXTS or name.endswith("_id") for name in header]
    for row in rows:
        yield [
            unescape(cell) if is_text else _number_or_text(cell)
            for cell, is_text in zip(row, are_texts, strict=True)
        ]


def _number_or_text(cell: str) -> str | float:
    """A number only if it is written as we write numbers, so that 007 and 1e5 stay as they are."""
    try:
        number = float(cell)
    except ValueError:
        return unescape(cell)
    if cell == f"{number:.0f}" and cell.lstrip("-").isdigit() and len(cell) <= _MOST_DIGITS:
        return int(number)
    return number if math.isfinite(number) and cell == repr(number) else unescape(cell)

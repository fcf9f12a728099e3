"""The text columns of a workbook, where a spreadsheet turned `45%` into 0.45 and `001` into 1."""

from collections.abc import Sequence
from datetime import date

from qgeval.tables.cell_formats import shown, with_decimal_comma
from qgeval.tables.cells import CellError
from qgeval.tables.workbook import TypedCell

TEXT_COLUMNS = (
    *("input_id", "passage_id", "document_id", "system", "rater"),
    *("context", "question", "reference", "answer"),
)
_ADVICE = "Format the column as text and type it again, or save the sheet as CSV UTF-8."
# Excel stores its default date as this, and shows it in the owner's own way.
_LOCAL_DATE = "mm-dd-yy"
_WAYS_OF_DATES = ("dd/mm/yyyy", "m/d/yyyy", "mm/dd/yyyy", "d/m/yyyy", "dd.mm.yyyy", "yyyy-mm-dd")


def with_text_as_shown(cells: Sequence[str], positions: dict[str, int]) -> list[str]:
    """`positions` gives the place of each text column that the row has, with the answer last."""
    cells = list(cells)
    for column, position in positions.items():
        cell = cells[position]
        if not isinstance(cell, TypedCell):
            continue
        if column == "answer" and "context" in positions:
            cells[position] = _answer(cell, cells[positions["context"]])
        else:
            cells[position] = _as_shown(cell, column)
    return cells


def _as_shown(cell: TypedCell, column: str) -> str:
    number_format = cell.number_format()
    if number_format in ("General", "@", _LOCAL_DATE):
        return str(cell)
    text = shown(cell.value, number_format)
    if text is None:
        raise CellError(f"{column} is the number {cell} in the format {number_format}. {_ADVICE}")
    return text


def _answer(cell: TypedCell, passage: str) -> str:
    """Of the ways in which the sheet may have shown it, the one that the passage has."""
    text = _as_shown(cell, "answer")
    spellings = [text, with_decimal_comma(text)]
    is_date = isinstance(cell.value, date)
    if is_date:
        spellings += [str(shown(cell.value, way)) for way in _WAYS_OF_DATES]
    for spelling in spellings:
        if spelling in passage:
            return spelling
    if text.isdigit():
        return text
    kind = "date" if is_date else "number"
    raise CellError(f"answer is the {kind} {text}, which its passage does not hold. {_ADVICE}")

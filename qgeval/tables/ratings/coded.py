"""Responses that are not numbers. A table's `value` holds a code for each: the place of its cell
among the criterion's distinct cells, from 1."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from qgeval.responses.criterion import Criterion
from qgeval.specs.manifest import Scale
from qgeval.tables.columnar import Column
from qgeval.tables.ratings.values import Values, by_row
from qgeval.tables.source import quoted

# By criterion, the cells that its codes stand for.
Cells = Mapping[str, Sequence[str]]


def coded_values(name: str, columns: Sequence[Column], scale: Scale) -> Values:
    criterion = scale.criterion(name)
    written = [_as_exported(criterion, column) for column in columns]
    cells = tuple(sorted({cell for part in written for cell in part} - {""}))
    codes = {cell: code for code, cell in enumerate(cells, 1)}
    arrays = [
        by_row(column, [codes.get(cell, math.nan) for cell in part])
        for column, part in zip(columns, written, strict=True)
    ]
    return Values(arrays, scale, cells)


def with_cells(ratings: pd.DataFrame, cells: Cells) -> pd.DataFrame:
    """The ratings as they are written to a file, with cells in place of their codes."""
    if not cells:
        return ratings
    values = ratings["value"].astype(object)
    for name, own_cells in cells.items():
        own = ratings["criterion"] == name
        values[own] = values[own].map(dict(enumerate(own_cells, 1)))
    return ratings.assign(value=values)


def _as_exported(criterion: Criterion, column: Column) -> list[str]:
    """Each distinct text as an export writes it, so that equal responses get one code."""
    cells = []
    for code, text in enumerate(column.texts):
        try:
            cells.append(str(criterion.exported(criterion.imported(text))) if text.strip() else "")
        except ValueError as error:
            cause = f"{criterion.name} is {quoted(text)}, which cannot be read: {error}."
            raise column.error(code, cause) from None
    return cells

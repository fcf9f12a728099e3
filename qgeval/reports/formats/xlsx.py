"""A workbook: the main table as it is printed, the findings, and a sheet for each table."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from qgeval.reports.document import Cell, Result, Table
from qgeval.tables.writing import Styled, write_xlsx


def write_workbook(
    main: Table, lines: Sequence[str], tables: Mapping[str, pd.DataFrame], path: Path
) -> None:
    sheets = {"main_table": _main_sheet(main), "summary": pd.DataFrame({"summary": lines})}
    write_xlsx(sheets | {name: table for name, table in tables.items() if len(table)}, path)


def _main_sheet(table: Table) -> pd.DataFrame:
    starts = [
        group if place == 0 or group != table.groups[place - 1] else ""
        for place, group in enumerate(table.groups)
    ]
    header = [Styled(title, bold=True) for title in table.header]
    figures = [[_styled(cell) for cell in row] for row in table.rows]
    blank = [""] * len(header)
    return pd.DataFrame([header, *figures, blank, [table.caption, *blank[1:]]], columns=starts)


def _styled(cell: Cell) -> str | Styled:
    """The marks go into the number's format, so that the cell stays a number."""
    if not isinstance(cell, Result):
        return cell
    marks = f'"{cell.marks}"' if cell.marks else ""
    return Styled(cell.value, cell.bold, f"0.{'0' * cell.digits}{marks}")

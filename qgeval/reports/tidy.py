"""What every block goes through before it is printed."""

from dataclasses import replace

from qgeval.reports.document import Block, Gallery, Table, Text
from qgeval.reports.results import Results
from qgeval.reports.wording import UNDEFINED, listed

# Columns that only say how much data a row has.
_COUNTS = {"n", "Questions", "Raters"}
# Nobody reads a longer list, and it would make the page slow to open.
_MOST_ROWS = 2000


def tidy(results: Results, block: Block) -> Block:
    if isinstance(block, Table) and block.detail and len(block.rows) > _MOST_ROWS:
        too_long = f"its {len(block.rows):,} rows are too many to show here"
        block = Text(f"{block.title}: {too_long}. The CSV files and the workbook have them.")
    if isinstance(block, Table) and not block.prose:
        block = without_dashes(block)
    if isinstance(block, Text):
        return Text(results.reword(block.text))
    if isinstance(block, Gallery):
        return replace(block, caption=_caption(results, block.caption))
    return worded(results, block)


def worded(results: Results, table: Table) -> Table:
    return replace(
        table,
        title=results.reword(table.title),
        caption=_caption(results, table.caption),
        header=[results.reword(title) for title in table.header],
    )


def without_dashes(table: Table) -> Table | Text:
    """Leave out the rows and columns that hold no figure, and say which they were."""
    columns = range(table.word_columns, len(table.header))
    figures = [column for column in columns if table.header[column] not in _COUNTS]
    filled = [one for one in figures if any(row[one] != UNDEFINED for row in table.rows)]
    if not figures or not table.rows:
        return table
    if not filled:
        return Text(f"{table.title}: no figure is defined. {table.notes}".strip())
    rows, absent = [], [table.header[one] for one in figures if one not in filled]
    for row in table.rows:
        if any(row[one] != UNDEFINED for one in filled):
            rows.append(row)
        else:
            absent.append(" / ".join(map(str, row[: table.word_columns])))
    if not absent:
        return table
    kept = [one for one in range(len(table.header)) if one in filled or one not in figures]
    shorter = replace(table, rows=rows).only(kept)
    return replace(
        shorter, caption=f"{table.caption} No figure is defined for {listed(absent, 6)}."
    )


def _caption(results: Results, caption: str) -> str:
    """A table or figure may be copied by itself, so each says if the ratings are not people's."""
    return results.isolate(results.reword(f"{caption} {results.warning}".strip()))

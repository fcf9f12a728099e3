"""Finding a sheet's header below any title rows."""

from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice, pairwise
from statistics import median_low

from qgeval.specs.reading import ReadOptions
from qgeval.tables import limits
from qgeval.tables.adapters.recognition import is_a_tools_header
from qgeval.tables.cells import Row
from qgeval.tables.columns import RATINGS, SCORES, Layout, match_columns
from qgeval.tables.source import TableError
from qgeval.tables.two_row_headers import joined_header

_LONGEST_HEADER = 1000


class NoHeaderError(TableError):
    """The row that was given as the header is empty."""


def from_header(
    rows: Iterator[Row], name: str, layout: Layout, options: ReadOptions
) -> Iterator[Row]:
    """The header and the rows below it. Nothing for an empty sheet."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(filled, limits.HEADER_ROWS))
    if not head:
        return iter(())
    if options.header_row:
        above = [row for row in head if row[0] == options.header_row - 1]
        rest = _from_row(chain(head, rows), options.header_row, name)
    else:
        place = _header_place([cells for _, cells in head], layout, options)
        above, rest = head[:place][-1:], chain(head[place:], rows)
    return _with_one_header(above, rest, options) if layout in (RATINGS, SCORES) else rest


def _with_one_header(above: list[Row], rows: Iterator[Row], options: ReadOptions) -> Iterator[Row]:
    """The row that was found may be the upper or the lower of a header's two."""
    first = list(islice(rows, 2))
    if is_a_tools_header(first[0][1]):
        return chain(first, rows)
    for (number, upper), (next_number, lower) in pairwise([*above, *first]):
        if next_number == number + 1 and (header := joined_header(upper, lower, options.columns)):
            return chain([(number, header)], (row for row in first if row[0] > next_number), rows)
    return chain(first, rows)


def _from_row(rows: Iterator[Row], wanted: int, name: str) -> Iterator[Row]:
    rest = dropwhile(lambda row: row[0] < wanted, rows)
    number, header = next(rest, (0, ()))
    if number != wanted or not any(map(str.strip, header)):
        raise NoHeaderError(name, f"has no header in row {wanted}.", hint="Correct --header-row.")
    return chain([(number, header)], rest)


def _header_place(head: list[Sequence[str]], layout: Layout, options: ReadOptions) -> int:
    """The row that names most of our columns, or else the first that is as wide as the table."""
    widths = [_width(cells) for cells in head]
    ranks = {}
    for place, cells in enumerate(head):
        names = [cell for cell in cells[: limits.COLUMNS] if 0 < len(cell) < _LONGEST_HEADER]
        if is_a_tools_header(names):
            return place
        found = match_columns(names, layout, options.columns)
        complete = all(column in found for column in layout.required)
        # A row of data may hold one word such as "text", but is no wider than those above it.
        widest_yet = widths[place] > max(widths[:place], default=0)
        if len(found) > 1 or (complete and widest_yet):
            ranks[place] = complete, len(found)
    if ranks:
        return max(ranks, key=ranks.__getitem__)
    usual = median_low(widths[1:] or widths)
    return next(place for place, width in enumerate(widths) if width >= usual)


def _width(cells: Sequence[str]) -> int:
    """Up to the last filled cell."""
    return max(place for place, cell in enumerate(cells, 1) if cell.strip())

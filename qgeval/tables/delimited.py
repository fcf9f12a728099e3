"""CSV and TSV, with rows numbered as a spreadsheet shows them."""

import csv
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TextIO

import clevercsv

from qgeval.tables import limits
from qgeval.tables.cells import Row
from qgeval.tables.encoding import check_line_count, lines
from qgeval.tables.r_files import is_quoted_throughout, with_row_names, without_bare_na
from qgeval.tables.source import TableError

# Spreadsheets may pad every row with empty cells up to their last column.
_WIDEST_SPREADSHEET = 16_384
_SEPARATORS = ",;\t|"
_SNIFFED_CHARACTERS = 20_000

# The module's own limit, 131,072 characters, is below ours.
csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))


def find_separator(text: TextIO, name: str) -> str:
    start = "".join(islice(lines(text, name), limits.HEADER_ROWS))[:_SNIFFED_CHARACTERS]
    dialect = clevercsv.Sniffer().sniff(start.replace("\0", ""), delimiters=list(_SEPARATORS))
    # A single column has no separator.
    return (dialect and dialect.delimiter) or ("\t" if name.lower().endswith(".tsv") else ",")


def delimited_rows(text: TextIO, name: str, separator: str) -> Iterator[Row]:
    check_line_count(text, name)
    plain = separator == "\t" and _has_bare_quotes(text, name)
    # A header typed as `a, b, c` promises a space after every separator.
    first = next(lines(text, name), "")
    spaced = separator in first and first.count(separator) == first.count(f"{separator} ")
    from_r = is_quoted_throughout(first, separator)
    reader = csv.reader(
        without_bare_na(lines(text, name), separator) if from_r else lines(text, name),
        delimiter=separator,
        strict=True,
        quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL,
        skipinitialspace=spaced,
    )
    number = 0
    try:
        for number, cells in enumerate(with_row_names(reader) if from_r else reader, 1):
            if len(cells) > _WIDEST_SPREADSHEET:
                raise TableError(name, f"has more than {limits.COLUMNS:,} columns.", number)
            yield number, cells
    except csv.Error:
        raise TableError(
            name,
            f"a quoted cell is not closed properly by line {reader.line_num}. "
            'A quotation mark inside a quoted cell is written twice ("").',
            number + 1,
            hint=f"If {separator!r} is not its separator, give --separator.",
        ) from None


def _has_bare_quotes(text: TextIO, name: str) -> bool:
    """Spreadsheets quote the cells of a TSV file; scripts that join cells with tabs do not."""
    with suppress(csv.Error):
        deque(csv.reader(lines(text, name), delimiter="\t", strict=True), maxlen=0)
        return False
    return True

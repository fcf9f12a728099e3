"""What R's `write.csv` and `write.table` do: they quote all text, and number the rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice


def is_quoted_throughout(header_line: str, separator: str) -> bool:
    cells = header_line.rstrip("\r\n").split(separator)
    return all(re.fullmatch(r'"[^"]*"', cell) for cell in cells)


def without_bare_na(lines: Iterable[str], separator: str) -> Iterator[str]:
    """Where all text is quoted, an NA outside quotation marks is no value."""
    not_a_boundary = f"[^{re.escape(separator)}\\r\\n]"
    bare_na = re.compile(f"(?<!{not_a_boundary})NA(?!{not_a_boundary})")
    in_quotes = False
    for line in lines:
        if "NA" in line:
            pieces = line.split('"')
            outside = slice(1 if in_quotes else 0, None, 2)
            pieces[outside] = [bare_na.sub("", piece) for piece in pieces[outside]]
            line = '"'.join(pieces)
        if line.count('"') % 2:
            in_quotes = not in_quotes
        yield line


def with_row_names(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    """`write.table` gives the column of row numbers no header, not even an empty one."""
    first_rows = list(islice(rows, 2))
    if len(first_rows) == 2:
        header, row = first_rows
        if len(row) == len(header) + 1 and row[0].isdigit():
            header.insert(0, "")
    yield from first_rows
    yield from rows

"""An import's preview as text."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotations.domain.items.importing.outcome import Preview

_CELL_WIDTH = 24


def preview_lines(preview: "Preview") -> Iterator[str]:
    for sheet in preview.sheets:
        title = f', sheet "{sheet.title}"' if sheet.title not in sheet.name else ""
        row = f", header in row {sheet.header_row}" if sheet.header_row else ""
        yield f"{sheet.name}{title}{row}"
        rows = [["COLUMN", "READ AS", "FIRST ROWS"]]
        for column in sheet.columns:
            cells = " | ".join(map(_shown, column.cells))
            rows.append([_shown(column.header), column.read_as or f"({column.otherwise})", cells])
        first, second = (max(len(row[place]) for row in rows) for place in (0, 1))
        yield from (f"  {one:{first}}  {two:{second}}  {rest}".rstrip() for one, two, rest in rows)
        yield from (textwrap.fill(text, 100) for text in sheet.stand_ins)
    if adds := preview.adds:
        yield " ".join([f"Would import {adds.count:,} {adds.what}.", *adds.remarks()])
        for names in adds.found:
            yield textwrap.fill(f"{names.what.capitalize()} ({names.count:,}): {names}", 100)
        yield from (textwrap.fill(line, 100) for line in adds.understood)


def _shown(cell: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in cell)
    return text if len(text) <= _CELL_WIDTH else f"{text[: _CELL_WIDTH - 3]}..."

"""The cells of an ODS sheet that are merged downwards, which calamine does not report."""

import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element, fromstring

# The row and column of a range's first cell and of its last, from 0.
CellRange = tuple[tuple[int, int], tuple[int, int]]

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANS_ROWS = re.compile(rb"""number-rows-spanned=["'](?!1["'])""")


def merged_ranges(file: BinaryIO, title: str) -> list[CellRange]:
    with zipfile.ZipFile(file) as archive:
        xml = archive.read("content.xml")
    if not _SPANS_ROWS.search(xml):
        return []
    for sheet in fromstring(xml).iter(f"{_TABLE}table"):
        if sheet.get(f"{_TABLE}name") == title:
            return list(_ranges(sheet))
    return []


def _ranges(sheet: Element) -> Iterator[CellRange]:
    top = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            height = _count(cell, "rows-spanned")
            if height > 1:
                yield (top, left), (top + height - 1, left)
            left += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")


def _count(element: Element, what: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{what}", "1")))

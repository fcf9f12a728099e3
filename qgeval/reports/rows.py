"""Rows collected for the report's tables."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from qgeval.analysis.data import Estimate

ESTIMATE = "estimate low high n note"
_ESTIMATE_COLUMNS = ESTIMATE.split()


class Rows:
    def __init__(self) -> None:
        self._rows: defaultdict[str, list[Mapping[str, Any]]] = defaultdict(list)

    def add(self, table: str, found: Estimate | None = None, /, **cells: Any) -> None:
        if found is not None:
            cells = {name: getattr(found, name) for name in _ESTIMATE_COLUMNS} | cells
        self._rows[table].append(cells)

    def extend(self, other: "Rows") -> None:
        for table, rows in other._rows.items():
            self._rows[table] += rows

    def frames(self, columns: Mapping[str, str]) -> dict[str, pd.DataFrame]:
        """`columns` gives each table's column names, with spaces between them."""
        return {
            table: pd.DataFrame(self._rows[table], columns=names.split())
            for table, names in columns.items()
        }

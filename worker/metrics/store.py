"""Results kept on disk by signature, so that nothing costly is computed twice.

The file holds digests and numbers, and no user's text.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import astuple

from qgeval.specs.metrics import Case
from worker.metrics.family import Family, Result
from worker.runtime.folders import cache_database


class Store:
    def __init__(self, family: Family) -> None:
        self._signatures = [family.signature(column) for column in family.specs]

    def load(self, cases: Iterable[Case]) -> dict[Case, Result]:
        query = "SELECT result FROM results WHERE key = ?"
        with _connection() as connection:
            rows = {case: connection.execute(query, [self._key(case)]).fetchone() for case in cases}
        return {case: json.loads(row[0]) for case, row in rows.items() if row}

    def save(self, results: Mapping[Case, Result]) -> None:
        """Results without any value are left out: a judge may do better the next time."""
        rows = [
            (self._key(case), json.dumps(result))
            for case, result in results.items()
            if not all(isinstance(value, str) for value in result.values())
        ]
        with _connection() as connection:
            connection.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", rows)

    def _key(self, case: Case) -> bytes:
        return hashlib.sha256(json.dumps([self._signatures, astuple(case)]).encode()).digest()


def _connection() -> AbstractContextManager[sqlite3.Connection]:
    return cache_database("scores.sqlite3", "score cache")

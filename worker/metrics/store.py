"""Results kept on disk by signature, so that nothing costly is computed twice.

The file holds digests and numbers, and no user's text.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import astuple

from qgeval.specs.metrics import Case
from worker.metrics.family import Family, Result
from worker.runtime.cache_table import CacheTable

_TABLE = CacheTable("scores.sqlite3", "score cache")


class Store:
    def __init__(self, family: Family) -> None:
        self._signatures = [family.signature(column) for column in family.specs]

    def load(self, cases: Iterable[Case]) -> dict[Case, Result]:
        cases_by_key = {self._key(case): case for case in cases}
        stored = _TABLE.load(cases_by_key)
        return {cases_by_key[key]: json.loads(result) for key, result in stored.items()}

    def save(self, results: Mapping[Case, Result]) -> None:
        """Results without any value are left out: a judge may do better the next time."""
        rows = {
            self._key(case): json.dumps(result)
            for case, result in results.items()
            if not all(isinstance(value, str) for value in result.values())
        }
        _TABLE.save(rows)

    def _key(self, case: Case) -> bytes:
        return hashlib.sha256(json.dumps([self._signatures, astuple(case)]).encode()).digest()

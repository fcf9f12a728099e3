"""Small facts that only a large library can tell, kept so that later runs need not import it."""

import json
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from qgeval.signatures import versions
from worker.runtime.cache_table import CacheTable

_TABLE = CacheTable("facts.sqlite3", "cache of facts about models")


def remembered(package: str, topic: str, find_out: Callable[[], Any]) -> Any:
    """What `find_out` gave with this version of the package, as JSON holds it."""
    key = f"{versions('qgeval')}|{package}:{version(package)}|{topic}".encode()
    found = _TABLE.load([key])
    if not found:
        found = {key: json.dumps(find_out())}
        _TABLE.save(found)
    return json.loads(found[key])

"""What models have written, kept on disk so that nothing is paid for or computed twice.

Each value is encrypted under its request, which is not stored. The file outlives projects, and
tells nothing to anyone who does not have the passage and the prompt already.
"""

import base64
import hashlib
import json
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from cryptography.fernet import Fernet

from worker.runtime.folders import cache_database

FILE_NAME = "replies.sqlite3"


def load(request: Any) -> Any:
    """The value that was saved for this request, or None."""
    with _database() as connection:
        query = "SELECT result FROM results WHERE key = ?"
        row = connection.execute(query, [_digest("key", request)]).fetchone()
    return json.loads(_cipher(request).decrypt(row[0])) if row else None


def save(request: Any, value: Any) -> None:
    """Both are anything that JSON can hold."""
    row = _digest("key", request), _cipher(request).encrypt(json.dumps(value).encode())
    with _database() as connection:
        connection.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", row)


def remove(requests: Iterable[Any]) -> None:
    keys = [[_digest("key", request)] for request in requests]
    with _database() as connection:
        connection.executemany("DELETE FROM results WHERE key = ?", keys)


def _database() -> AbstractContextManager[sqlite3.Connection]:
    return cache_database(FILE_NAME, "store of replies")


def _cipher(request: Any) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(_digest("cipher", request)))


def _digest(purpose: str, request: Any) -> bytes:
    return hashlib.sha256(json.dumps([purpose, request], sort_keys=True).encode()).digest()

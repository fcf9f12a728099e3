"""Results by key in a file of the cache folder, which stays within its room.

New results go to the table `results`. When that fills half of the room, it takes the place of
the table `older`. A result that is read from there is stored anew, so what is in use stays.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from qgeval.errors import QgevalError
from worker.runtime.folders import cache_folder, room_for_database

_TABLES = ("results", "older")
_CREATE = "CREATE TABLE IF NOT EXISTS {} (key BLOB PRIMARY KEY, result) WITHOUT ROWID"


@dataclass(frozen=True)
class CacheTable:
    file_name: str
    title: str

    def load(self, keys: Iterable[bytes]) -> dict[bytes, Any]:
        """The results of those keys that have one."""
        wanted = set(keys)
        with self._connection() as connection:
            connection.execute("BEGIN")
            recent = _select(connection, "results", wanted)
            older = _select(connection, "older", wanted - recent.keys())
        if older:
            self.save(older)
        return older | recent

    def save(self, results: Mapping[bytes, Any]) -> None:
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            room = room_for_database() / _pragma(connection, "page_size")
            has_forgotten = _make_room(connection, room)
            connection.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", results.items())
            connection.commit()
            # Freed pages are used again, so the file must shrink only if its room has.
            if has_forgotten and _pragma(connection, "page_count") > room:
                connection.execute("VACUUM")

    def remove(self, keys: Iterable[bytes]) -> None:
        rows = [[key] for key in keys]
        with self._connection() as connection:
            for table in _TABLES:
                connection.executemany(f"DELETE FROM {table} WHERE key = ?", rows)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        path = cache_folder() / self.file_name
        try:
            with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
                for table in _TABLES:
                    connection.execute(_CREATE.format(table))
                yield connection
        except sqlite3.DatabaseError as error:
            raise QgevalError(
                f"The {self.title} {path} cannot be used ({error}). "
                "Delete it, or set QGEVAL_CACHE to another folder."
            ) from error


def _select(connection: sqlite3.Connection, table: str, keys: set[bytes]) -> dict[bytes, Any]:
    query = f"SELECT result FROM {table} WHERE key = ?"
    rows = {key: connection.execute(query, [key]).fetchone() for key in keys}
    return {key: row[0] for key, row in rows.items() if row}


def _make_room(connection: sqlite3.Connection, room: float) -> bool:
    """Whether the older results had to go. `room` is in pages."""
    used = _used_pages(connection)
    # The file's header holds the size of the older table.
    recent = used - _pragma(connection, "user_version")
    if recent < room / 2 and used < room:
        return False
    connection.execute("DROP TABLE older")
    connection.execute("ALTER TABLE results RENAME TO older")
    connection.execute(_CREATE.format("results"))
    connection.execute(f"PRAGMA user_version = {_used_pages(connection)}")
    return True


def _used_pages(connection: sqlite3.Connection) -> int:
    return _pragma(connection, "page_count") - _pragma(connection, "freelist_count")


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])

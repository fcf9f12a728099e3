import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from qgeval.errors import QgevalError


def cache_folder() -> Path:
    """Converted models, scores and replies. Deleting it loses only what they cost."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    folder = Path(os.environ.get("QGEVAL_CACHE") or caches / "qgeval").expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QgevalError(
            f"The cache folder {folder} cannot be made ({error.strerror}). Set QGEVAL_CACHE."
        ) from None
    return folder


@contextmanager
def cache_database(file_name: str, title: str) -> Iterator[sqlite3.Connection]:
    """One transaction on a table of results by key."""
    path = cache_folder() / file_name
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
            connection.execute(
                "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, result) WITHOUT ROWID"
            )
            yield connection
    except sqlite3.DatabaseError as error:
        raise QgevalError(
            f"The {title} {path} cannot be used ({error}). "
            "Delete it, or set QGEVAL_CACHE to another folder."
        ) from error

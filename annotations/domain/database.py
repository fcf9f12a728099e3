"""Database work that the ORM does too slowly, or not in one line."""

import hashlib
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, TypeVar

from django.db import OperationalError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

M = TypeVar("M", bound=Model)
T = TypeVar("T")

# Fewer than SQLite's limit on a query's parameters.
LOOKUP_BATCH = 10_000
_ROWS_A_STATEMENT = 100
_TURN_SECONDS, _PAUSE_SECONDS = 0.3, 0.11


def detect_pooler(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """Allow cursors and prepared statements that outlive a transaction, unless a pooler is between.

    A pooler such as PgBouncer may give each transaction another server process. It therefore
    greets its clients with a made-up process id, by which it can be told from the server.
    """
    if connection.vendor != "postgresql":
        return
    driver = connection.connection
    (server_process,) = driver.execute("SELECT pg_backend_pid()").fetchone()
    is_pooled = server_process != driver.info.backend_pid
    connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = is_pooled
    # Only `run_statement` is then prepared, since Django's own cursor never is.
    driver.prepare_threshold = None if is_pooled else 0


def insert_rows(
    model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Insert plain values, JSON as text. Several times quicker than `bulk_create`."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    # Listed first, since no query can run on the connection while rows are being copied.
    rows = list(rows)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            # A third quicker than a statement for each row.
            marks = f"({', '.join('?' * len(columns))})"
            for batch in batches(rows, _ROWS_A_STATEMENT):
                sql = f"INSERT INTO {target} VALUES {', '.join([marks] * len(batch))}"
                with connection.wrap_database_errors:
                    connection.connection.execute(sql, list(chain.from_iterable(batch)))


def run_statement(sql: str, parameters: Sequence[object]) -> Any:
    """Run one statement that is safe to repeat, and return the driver's cursor.

    It skips the query with which Django tests a connection, and reconnects if that has gone.
    """
    try:
        return _run(sql, parameters)
    except OperationalError:
        if connection.in_atomic_block or connection.vendor != "postgresql":
            raise
        connection.close()
        return _run(sql, parameters)


def _run(sql: str, parameters: Sequence[object]) -> Any:
    connection.ensure_connection()
    with connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            return connection.connection.execute(sql.replace("%s", "?"), parameters)
        # The driver's cursor prepares the statement, which takes longer to plan than to run.
        cursor = connection.Database.Cursor(connection.connection)  # type: ignore[attr-defined]
        return cursor.execute(sql, parameters)


def batches(values: list[T], size: int = LOOKUP_BATCH) -> list[list[T]]:
    return [values[start : start + size] for start in range(0, len(values), size)]


def listed(ids: Iterable[int], *, alone: bool = False) -> RawSQL:
    """Ids for an `__in` filter, of any number. The ORM is slow to check each.

    `alone` says that no other filter narrows the query, which PostgreSQL then starts from the ids.
    """
    if connection.vendor != "postgresql":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(ids))])
    numbers = ",".join(f"{pk:d}" for pk in ids)
    if alone or not numbers:
        return RawSQL("SELECT unnest(%s::bigint[])", [f"{{{numbers}}}"])
    # Constants are hashed. A subquery would be read again for each row of a project, metric or
    # study that the statistics do not know yet, and take to have only one.
    return RawSQL(numbers, [])


def listed_rows(rows: QuerySet[Any]) -> RawSQL:
    """The rows' ids as `listed` gives them, in place of a subquery."""
    return listed(rows.values_list("pk", flat=True))


def locked(row: M) -> M:
    """The row as it is now, held until the transaction ends. SQLite holds the whole database."""
    return type(row)._default_manager.select_for_update(no_key=True).get(pk=row.pk)


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as it stands at the first query, and hold up no writer meanwhile."""
    if connection.in_atomic_block:
        yield
        return
    with ExitStack() as stack:
        if connection.vendor == "postgresql":
            stack.enter_context(transaction.atomic())
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        else:
            # `atomic` would take the write lock.
            connection.cursor().execute("BEGIN DEFERRED")
            stack.callback(connection.connection.rollback)
        yield


def with_pauses(transactions: Iterable[T]) -> Iterator[T]:
    """SQLite keeps no queue: a waiting writer tries ten times a second, and must find it free."""
    resumed = time.monotonic()
    for outcome in transactions:
        yield outcome
        if connection.vendor == "sqlite" and time.monotonic() - resumed > _TURN_SECONDS:
            time.sleep(_PAUSE_SECONDS)
            resumed = time.monotonic()


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

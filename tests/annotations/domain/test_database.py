import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import connection

from annotations.domain.database import listed, run_statement
from annotations.models import Item


@pytest.mark.usefixtures("large_ids")
@pytest.mark.parametrize("count", [0, 1, 3])
@pytest.mark.parametrize("alone", [False, True])
def test_listed_ids_select_and_exclude_exactly_their_rows(add_items, count, alone):
    add_items()
    ids = list(Item.objects.order_by("pk").values_list("pk", flat=True))
    # More than a query may have parameters.
    absent = range(70_000 * (count > 1))
    rows, chosen = Item.objects.order_by("pk"), listed([*ids[:count], *absent], alone=alone)
    assert [row.pk for row in rows.filter(pk__in=chosen)] == ids[:count]
    assert [row.pk for row in rows.exclude(pk__in=chosen)] == ids[count:]


@pytest.mark.usefixtures("db")
@pytest.mark.skipif(
    connection.vendor != "postgresql", reason="unavailable: only PostgreSQL prepares"
)
def test_without_a_pooler_statements_are_prepared_and_rows_are_streamed():
    sql = "SELECT statement FROM pg_prepared_statements"
    run_statement(sql, [])
    assert (sql,) in run_statement(sql, []).fetchall()
    rows = ContentType.objects.iterator(chunk_size=1)
    next(rows)
    assert run_statement("SELECT name FROM pg_cursors WHERE name LIKE %s", ["_django%"]).fetchall()
    rows.close()

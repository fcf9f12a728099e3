"""PostgreSQL takes a project that is newer than its statistics to have one row in each table."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files
from annotations.domain.results.export import write_export
from annotations.models import Score, Study
from tests.bot import items_table

pytestmark = pytest.mark.skipif(
    connection.vendor != "postgresql", reason="unavailable: only PostgreSQL has such statistics"
)


def partly_rated_study(owner, passages):
    project, items = create_project(owner, {"name": "Project"}), items_table(passages)
    keys = items[["input_id", "system"]]
    import_files(owner, project, [items], {"kind": "items"})
    import_files(owner, project, [keys.assign(overlap=0.5)], {"kind": "scores"})
    ratings = keys.head(len(keys) // 2).assign(rater="Ana", fluency=3)
    done = import_files(owner, project, [ratings], {"kind": "ratings"})
    return Study.objects.get(pk=done.study_id)


def rows_read(plan):
    removed = sum(count for key, count in plan.items() if key.startswith("Rows Removed"))
    own = plan["Actual Loops"] * (plan["Actual Rows"] + removed)
    return own + sum(map(rows_read, plan.get("Plans", [])))


def test_an_export_does_not_read_its_items_again_for_each_score(owner, tmp_path):
    partly_rated_study(owner, 20)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        study = partly_rated_study(owner, 100)
        with CaptureQueriesContext(connection) as queries:
            write_export(study, tmp_path)
        on_scores = [one["sql"] for one in queries if 'FROM "annotations_score"' in one["sql"]]
        assert on_scores
        for sql in on_scores:
            cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}")
            # With a subquery for the items, each of these reads over 70 rows for every score.
            assert rows_read(cursor.fetchone()[0][0]["Plan"]) < 5 * Score.objects.count(), sql

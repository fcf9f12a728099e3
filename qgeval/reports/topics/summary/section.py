"""The two tables that open a report."""

from typing import NamedTuple

from qgeval.reports.document import Table
from qgeval.reports.results import Results
from qgeval.reports.tidy import worded
from qgeval.reports.topics.categories.section import categories_at_a_glance, shares_table
from qgeval.reports.topics.summary.glance import at_a_glance
from qgeval.reports.topics.summary.main_table import main_table


class Opening(NamedTuple):
    at_a_glance: Table
    main_table: Table


def opening_tables(results: Results) -> Opening:
    categories = list(results.dataset.categories)
    if categories and not results.criteria:
        glance, main = (
            categories_at_a_glance(results),
            shares_table(results, categories[0], "main-table"),
        )
    else:
        glance, main = at_a_glance(results), main_table(results)
    return Opening(worded(results, glance), worded(results, main))

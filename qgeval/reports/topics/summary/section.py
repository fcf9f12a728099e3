"""The two tables that open a report."""

from typing import NamedTuple

from qgeval.reports.document import Table
from qgeval.reports.results import Results
from qgeval.reports.tidy import worded
from qgeval.reports.topics.summary.glance import at_a_glance
from qgeval.reports.topics.summary.main_table import main_table


class Opening(NamedTuple):
    at_a_glance: Table
    main_table: Table


def opening_tables(results: Results) -> Opening:
    return Opening(worded(results, at_a_glance(results)), worded(results, main_table(results)))

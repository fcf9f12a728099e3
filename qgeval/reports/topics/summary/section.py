"""The two tables that open a report."""

from typing import NamedTuple

import numpy as np

from qgeval.remembering import remembered
from qgeval.reports.document import Table
from qgeval.reports.kind_topics import topic_of
from qgeval.reports.results import Results
from qgeval.reports.tidy import worded
from qgeval.reports.topics.summary.glance import at_a_glance, coded_at_a_glance
from qgeval.reports.topics.summary.main_table import main_table


class Opening(NamedTuple):
    at_a_glance: Table
    main_table: Table


@remembered
def opening_tables(results: Results) -> Opening:
    if results.dataset.coded and not results.criteria:
        glance, main = coded_at_a_glance(results), _coded_main_table(results)
    else:
        glance, main = at_a_glance(results), main_table(results)
    return Opening(worded(results, glance), worded(results, main))


def _coded_main_table(results: Results) -> Table:
    """That of the first criterion that has one, or else the count of each system's responses."""
    dataset = results.dataset
    for criterion in dataset.coded:
        if make_table := topic_of(dataset, criterion).main_table:
            return make_table(results, criterion, "main-table")
    counts = [
        np.bincount(dataset.design.system[coded.item], minlength=len(dataset.systems))
        for coded in dataset.coded.values()
    ]
    rows = [
        [system, *(f"{own[code]:,}" for own in counts)]
        for code, system in enumerate(dataset.systems)
    ]
    header = ["System", *map(results.title, dataset.coded)]
    groups = ["", *["Responses"] * len(counts)]
    return Table("main-table", "Responses by system", "", header, rows, groups=groups)

"""A finished report on judgements."""

from functools import cached_property

import pandas as pd

from qgeval.reports.datasheet.render import render_datasheet
from qgeval.reports.document import Document
from qgeval.reports.preferences.datasheet import judged_facts
from qgeval.reports.preferences.findings import findings, overview
from qgeval.reports.preferences.methods import methods
from qgeval.reports.preferences.opening import opening_tables
from qgeval.reports.preferences.results import PreferenceResults
from qgeval.reports.report import Report
from qgeval.reports.topics.summary.section import Opening


class PreferenceReport(Report):
    """Each of `tables` is also an attribute: `report.strengths`, `report.differences` and so on."""

    _results: PreferenceResults

    @property
    def overview(self) -> str:
        return overview(self._results)

    @property
    def methods(self) -> str:
        return methods(self._results)

    def _findings_by_topic(self) -> dict[str, list[str]]:
        return findings(self._results)

    @cached_property
    def _document(self) -> Document:
        from qgeval.reports.preferences.sections import compose

        return compose(self._results)

    @cached_property
    def _opening(self) -> Opening:
        return opening_tables(self._results)

    @cached_property
    def _datasheet(self) -> dict[str, str]:
        """Only a study.json tells what raters were shown and asked."""
        facts = judged_facts(self._results)
        return render_datasheet(facts) if facts.compares else {}

    def _responses(self) -> dict[str, pd.DataFrame]:
        return {
            name: table if (table["rater"] != "").any() else table.drop(columns="rater")
            for name, table in self._results.judged.files.tables.items()
        }

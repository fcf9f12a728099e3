"""What a calibration found, as data and as the tables that pages and commands show."""

from dataclasses import dataclass

import pandas as pd

from qgeval.reports.wording import interval, spoken
from qgeval.specs.calibration import Findings, ShownTable

_FEATURES = {"all": "", "text": ", text alone"}


@dataclass(frozen=True)
class Calibrated:
    # What was learned from what.
    summary: str
    # Each rated item's predicted ratings, from the fit that held its passage out.
    out_of_fold: pd.DataFrame
    # Their correlations with the ratings, or their accuracy on comparisons; those of text
    # features alone; and those of transfer.
    validation: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def findings(self) -> Findings:
        tests = self.validation.groupby(["test", "group"], sort=False)
        tables = [
            _shown(_title(str(test), str(group), table), table) for (test, group), table in tests
        ]
        undefined = self.validation.query("low.isna() and criterion != '' and group == ''")
        reasons = [
            f"{', '.join(rows['criterion'].unique())}: {note}"
            for note, rows in undefined.groupby("note", sort=False)
        ]
        return Findings(summary=self.summary, notes=[*self.notes, *reasons], tables=tables)


def _title(test: str, group: str, table: pd.DataFrame) -> str:
    # The group comes last, so that an Arabic name does not turn the title around.
    if test == "transfer":
        return f"Predicted from the other groups alone: {group}"
    if group:
        return f"Cross-validated: {group}"
    is_accuracy = (table["coefficient"] == "accuracy").all()
    return f"{'Accuracy' if is_accuracy else 'Correlations'} on unseen passages"


def _shown(title: str, table: pd.DataFrame) -> ShownTable:
    header, rows = {"Criterion": None}, dict[str, list[str]]()
    of_criteria = table[table["criterion"] != ""]
    if of_criteria["criterion"].nunique() == 1:
        # One criterion needs no mean.
        table = of_criteria
    for row in table.to_dict("records"):
        header[row["coefficient"].capitalize() + _FEATURES[row["features"]]] = None
        cells = rows.setdefault(row["criterion"], [spoken(row["criterion"]) or "Mean"])
        cells.append(interval(row["estimate"], row["low"], row["high"]))
    return ShownTable(title=title, header=[*header], rows=[*rows.values()])

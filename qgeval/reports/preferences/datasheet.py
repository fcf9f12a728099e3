"""What a report on judgements adds to the datasheet of the study that collected them."""

from dataclasses import replace

import numpy as np

from qgeval.reports.datasheet.form import Facts, Measured
from qgeval.reports.datasheet.from_results import facts_of
from qgeval.reports.preferences.results import PreferenceResults
from qgeval.reports.wording import percent, plural, with_interval

_STATISTICS = {"alpha_nominal": "nominal alpha", "raw_agreement": "raw agreement"}


def judged_facts(results: PreferenceResults) -> Facts:
    measured = {name: _measured(results, name) for name in results.criteria}
    return replace(facts_of(results), measured=measured)


def _measured(results: PreferenceResults, criterion: str) -> Measured:
    figures = []
    for name, title in _STATISTICS.items():
        row = results.statistic(criterion, name)
        if np.isfinite(row["estimate"]):
            figures.append(f"{title} {with_interval(row)}")
    repeats = results.select("agreement", criterion=criterion, statistic="self_agreement")
    again = ""
    for share, count in repeats[["estimate", "n"]].to_numpy():
        again = f"{percent(share)} of {plural(int(count), 'repeated pair')}"
    return Measured("; ".join(figures), again)

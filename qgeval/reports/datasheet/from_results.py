"""What a report's results add to the datasheet."""

from typing import Any

import numpy as np

from qgeval.reports.datasheet.form import Facts, Measured
from qgeval.reports.kind_topics import topic_of
from qgeval.reports.results import Results
from qgeval.reports.wording import percent, plural, with_interval

_STATISTICS = {
    "gwet_ac2": "AC2",
    "raw_agreement": "raw agreement",
}


def facts_of(results: Results) -> Facts:
    dataset = results.dataset
    counts = np.bincount(dataset.design.system).tolist()
    return Facts(
        results.manifest,
        items=dict(zip(dataset.systems, counts, strict=True)),
        raters=len(dataset.raters),
        has_answers="answer" in dataset.items and bool((dataset.items["answer"] != "").any()),
        measured={name: _measured(results, name) for name in results.manifest.scales},
        unit=dataset.unit,
        adjudication=results.sources.adjudication,
    )


def _measured(results: Results, criterion: str) -> Measured:
    level = results.level(criterion)
    rows: list[Any] = list(results.select("agreement", criterion=criterion).itertuples())
    titles = {f"alpha_{level}": f"{level} alpha"} | _STATISTICS
    figures = [
        f"{titles[row.statistic]} {with_interval(row)}"
        for row in rows
        if row.statistic in titles and np.isfinite(row.estimate)
    ]
    if criterion in results.dataset.coded:
        figures = [f"{results.dataset.measures[criterion]}: {figure}" for figure in figures]
        summary = topic_of(results.dataset, criterion).summary(results, criterion)
        figures = list(filter(None, [summary.agreement, *figures]))
    repeats = results.select("self_agreement", criterion=criterion).dropna(subset="estimate")
    again = ""
    if total := int(repeats["n"].sum()):
        again = (
            f"{percent(repeats['estimate'] @ repeats['n'] / total)} of {plural(total, 'repeat')}"
        )
    return Measured("; ".join(figures), again)

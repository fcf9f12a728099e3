"""The findings on model judges: for each criterion, whether one can replace the raters."""

from collections.abc import Iterator
from typing import Any

from qgeval.analysis.alt_test import Verdict
from qgeval.reports.results import Results
from qgeval.reports.wording import listed

_SENTENCES = {
    Verdict.YES: "By the alternative annotator test, a judge can replace a rater on {}.",
    Verdict.UNINFORMATIVE: "A judge passes the test on {}, but so does always giving the commonest "
    "rating, and the judge is not shown to do more. This is no ground for replacing raters.",
    Verdict.NOT_SHOWN: "No judge is shown to replace a rater on {}, though one comes near.",
    Verdict.NO: "The judges tested fall short of replacing a rater on {}.",
    Verdict.TOO_FEW: "The data are too few to tell whether a judge can replace a rater on {}.",
}


def judge_findings(results: Results) -> Iterator[str]:
    """Each criterion is told by its best judge."""
    order, told = list(_SENTENCES), {verdict: list[Any]() for verdict in _SENTENCES}
    for _, rows in results.tables["judges"].groupby("criterion", sort=False):
        ranked = rows.sort_values("advantage", ascending=False, kind="stable").itertuples()
        best: Any = min(ranked, key=lambda row: order.index(Verdict(str(row.verdict))))
        told[best.verdict].append(best)
    for verdict, sentence in _SENTENCES.items():
        if found := told[verdict]:
            # A pass against two of a hundred raters must not read as one against all.
            notes = dict.fromkeys(row.note for row in found if row.note)
            names = [_named(results, row) for row in found]
            yield " ".join([sentence.format(listed(names, len(names))), *notes])


def _named(results: Results, row: Any) -> str:
    if row.verdict == Verdict.TOO_FEW:
        return results.spoken(row.criterion)
    if row.verdict != Verdict.YES:
        return f"{results.spoken(row.criterion)} ({row.metric})"
    wins = f"{round(row.winning_rate * row.raters):,} of {row.raters:,} raters"
    return f"{results.spoken(row.criterion)} ({row.metric} wins against {wins})"

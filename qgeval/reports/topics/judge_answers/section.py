"""What a report says of a judge's choices and comparisons."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from qgeval.reports.document import Block, Table, Text, file_name, grid, with_notes
from qgeval.reports.results import Results
from qgeval.reports.wording import UNDEFINED, interval, percent, share_interval

TITLE = "The judge beside the raters"
_APART = "The judge's answers are model-labelled, and count in none of the raters' figures."
_ON_CHOICES = {
    "same_as_rater": "Judge and a rater",
    "raw_agreement": "Two raters",
    "commonest_same_as_rater": "Commonest and a rater",
    "cohen_kappa": "Judge's kappa",
}
_ON_PAIRS = {
    "same_as_rater": "Judge and a rater",
    "raw_agreement": "Two raters",
    "same_winner": "Same winner",
    "same_in_both_orders": "Same in both orders",
    "first_wins": "First wins",
}


def choice_blocks(results: Results) -> Iterator[Block]:
    shares = results.tables["judge_shares"]
    if shares.empty:
        return
    yield Text(_APART)
    if len(results.tables["judge_agreement"]):
        caption = (
            "How often the two choose the same category, with 95% intervals. Commonest always "
            "chooses the category that raters chose most. Cohen's kappa is 0 for chance."
        )
        yield _agreement(results, _ON_CHOICES, caption)
    criteria = list(shares["criterion"].unique())
    for criterion in criteria:
        yield _shares(results, criterion, file_name("judge-shares", criteria, criterion))
    yield _signatures(results, shares)


def pair_blocks(results: Results) -> Iterator[Block]:
    if results.tables["judge_agreement"].empty:
        return
    yield Text(_APART)
    caption = (
        "On the pairs that raters saw, with 95% intervals. The first two columns give how often "
        "the verdict is the same, ties included. The judge saw each pair in both orders, and its "
        "verdict is a tie unless they agree. Same winner leaves out the ties of either side. "
        "Without position bias, the first wins 50%."
    )
    yield _agreement(results, _ON_PAIRS, caption)


def findings(results: Results) -> Iterator[str]:
    for criterion in results.tables["judge_agreement"]["criterion"].unique():
        found = _statistics(results, criterion)
        if not found["same_as_rater"].n:
            continue
        sentence = (
            f"On {results.spoken(criterion)}, the judge and a rater agree "
            f"{_cell('same_as_rater', found)} of the time"
        )
        if "raw_agreement" in found:
            sentence += f", and two raters {percent(found['raw_agreement'].estimate)}"
        yield f"{sentence}."
        if "same_in_both_orders" in found:
            kept = percent(found["same_in_both_orders"].estimate)
            yield f"The judge's verdict is the same in both orders on {kept} of those pairs."


def methods(results: Results) -> list[str]:
    statistics = set(results.tables["judge_agreement"]["statistic"])
    if "same_in_both_orders" in statistics:
        return [
            "A model judge compared each pair in both orders, and its verdict counted as a tie "
            "unless the two agreed (Zheng et al., 2023). We kept its verdicts apart from the "
            "raters'."
        ]
    if statistics:
        return [
            "A model judge chose among the same categories. We kept its choices apart from the "
            "raters', and compared them with each rater's by raw agreement and Cohen's kappa."
        ]
    return []


def _agreement(results: Results, titles: dict[str, str], caption: str) -> Table:
    table = results.tables["judge_agreement"]
    rows = []
    for criterion in table["criterion"].unique():
        found = _statistics(results, criterion)
        rows.append([results.heading(criterion), *(_cell(name, found) for name in titles)])
    header = ["Criterion", *titles.values()]
    caption = with_notes(caption, table["note"])
    return Table("judge-agreement", "Agreement of the judge", caption, header, rows)


def _statistics(results: Results, criterion: str) -> dict[str, Any]:
    """The judge's, and the raters' agreement with each other where that is known."""
    of_raters = "category_agreement" if "category_agreement" in results.tables else "agreement"
    between = results.select(of_raters, criterion=criterion, statistic="raw_agreement")
    own = results.select("judge_agreement", criterion=criterion)
    rows = [*between.dropna(subset="estimate").itertuples(), *own.itertuples()]
    return {str(row.statistic): row for row in rows}


def _cell(statistic: str, found: dict[str, Any]) -> str:
    if statistic not in found:
        return UNDEFINED
    row = found[statistic]
    shown = interval if statistic == "cohen_kappa" else share_interval
    return shown(row.estimate, row.low, row.high)


def _shares(results: Results, criterion: str, name: str) -> Table:
    sides = [
        results.select(table, criterion=criterion).assign(by=by)
        for table, by in (("category_shares", "Raters"), ("judge_shares", "Judge"))
    ]
    shares = pd.concat(side for side in sides if len(side)).sort_values("system", kind="stable")
    categories, rows = grid(shares, ["system", "by"], "category", lambda row: percent(row.estimate))
    caption = "Each system's share of each category. judge_shares.csv has the judge's intervals."
    title = f"Choices of the judge: {results.spoken(criterion)}"
    return Table(name, title, caption, ["System", "Chosen by", *categories], rows, word_columns=2)


def _signatures(results: Results, shares: pd.DataFrame) -> Table:
    """A choice has no score, so the report's other signatures leave these out."""
    answers = results.sources.judge_answers
    assert answers is not None
    own = answers[answers["metric"].isin(shares["metric"])]
    rows = own[["metric", "signature"]].drop_duplicates().to_numpy().tolist()
    caption = "What the judge's choices depend on."
    header = ["Of", "Signature"]
    return Table("judge-signatures", "The judge", caption, header, rows, 2, detail=True, prose=True)

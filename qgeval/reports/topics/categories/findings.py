"""What the findings and the methods paragraph say of categories."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from qgeval.analysis.intervals import ALPHA
from qgeval.reports.kind_topic import Summary
from qgeval.reports.results import Results
from qgeval.reports.topics.categories.tables import KINDS
from qgeval.reports.topics.systems.scope import Scope
from qgeval.reports.wording import listed, percent, plural, with_interval


def category_findings(results: Results) -> Iterator[str]:
    for criterion in results.of_kinds(*KINDS):
        name = results.spoken(criterion)
        yield f"On {name}, {_comparison(results, criterion)}"
        distance, alpha = _alpha(results, criterion)
        if np.isfinite(alpha["estimate"]):
            yield f"The raters' agreement on {name} is α = {with_interval(alpha)} ({distance})."
        yield from _closest_metric(results, criterion)


def category_methods(results: Results) -> Iterator[str]:
    names = listed(map(results.spoken, results.of_kinds(*KINDS)))
    if results.tables["category_differences"]["p"].notna().any():
        yield (
            f"For {names}, we compared the systems' shares of each category with paired tests "
            f"clustered by {results.dataset.unit}, with the step-down max-T correction over the "
            "pairs and Bonferroni's over the categories."
        )
    measured = set(results.tables["category_agreement"].dropna(subset="estimate")["statistic"])
    if "alpha_nominal" in measured:
        yield "We measured agreement on categories with Krippendorff's nominal alpha."
    if "alpha_masi" in measured:
        yield (
            "We measured agreement on sets of categories with Krippendorff's alpha and the MASI "
            "distance (Passonneau, 2006)."
        )
    if results.tables["category_correlations"]["estimate"].notna().any():
        yield (
            "We correlated each metric with the share of a question's raters who chose each "
            "category (Pearson's r)."
        )


def category_summary(results: Results, criterion: str) -> Summary:
    differing, tested = differing_pairs(results, criterion)
    systems = _pairs_that_differ(len(differing), tested) if tested else "Not tested"
    distance, alpha = _alpha(results, criterion)
    is_measured = np.isfinite(alpha["estimate"])
    return Summary(systems, f"α = {with_interval(alpha)}, {distance}" if is_measured else "")


def _alpha(results: Results, criterion: str) -> tuple[str, "pd.Series[Any]"]:
    """The name of the distance that suits the criterion, and the row of its alpha."""
    distance = results.dataset.coded[criterion].criterion.alpha_name
    statistic = f"alpha_{distance.lower()}"
    rows = results.select("category_agreement", criterion=criterion, statistic=statistic)
    return distance, rows.iloc[0]


def _closest_metric(results: Results, criterion: str) -> Iterator[str]:
    rows = results.select("category_correlations", criterion=criterion).dropna(subset="estimate")
    if rows.empty:
        return
    name = results.spoken(criterion)
    clear = rows[(rows["low"] > 0) | (rows["high"] < 0)]
    if clear.empty:
        yield f"No metric is shown to follow any category of {name}."
        return
    row = clear.sort_values("estimate", key=abs, kind="stable").iloc[-1]
    yield (
        f"Of {plural(len(rows), 'correlation')} between metrics and the categories of {name}, the "
        f"strongest whose interval excludes zero is that of {row['metric']} with "
        f'"{row["category"]}" (r = {with_interval(row)}, not corrected for their number).'
    )


def _pairs_that_differ(count: int, tested: int) -> str:
    return f"{count} of {plural(tested, 'pair')} {'differs' if count == 1 else 'differ'}"


def differing_pairs(results: Results, criterion: str) -> tuple[pd.DataFrame, int]:
    """For each pair of systems that differ, their widest gap; and how many pairs were tested."""
    tests = results.select("category_differences", criterion=criterion).dropna(subset="p")
    clear = tests[tests["p_adjusted"] < ALPHA]
    widest = clear.sort_values("estimate", key=abs, ascending=False, kind="stable")
    pair = ["system", "other"]
    return widest.drop_duplicates(pair), len(tests.drop_duplicates(pair))


def _comparison(results: Results, criterion: str) -> str:
    differing, tested = differing_pairs(results, criterion)
    shares = results.select("category_shares", criterion=criterion)
    if differing.empty:
        counts = shares.groupby("category")["count"].sum()
        share = percent(counts.max() / len(results.dataset.coded[criterion]))
        commonest = f'the commonest category is "{counts.idxmax()}" ({share}).'
        return commonest + " No two systems are shown to differ." * (tested > 0)
    if shares.loc[shares["count"] > 0, "category"].is_unique:
        opening = "the systems share no category"
    elif tested == 1:
        opening = "the systems differ"
    else:
        opening = _pairs_that_differ(len(differing), tested)
    widest = differing.iloc[0]
    limits = Scope.of(results.dataset, criterion).limits
    return (
        f'{opening}. The widest gap is in "{widest["category"]}": '
        f"{percent(widest['system_share'])} for {widest['system']} against "
        f"{percent(widest['other_share'])} for {widest['other']}."
    ) + f" That holds for {limits}." * bool(limits)

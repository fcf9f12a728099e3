"""What the findings and the methods paragraph say of categories."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from qgeval.analysis.intervals import ALPHA
from qgeval.reports.results import Results
from qgeval.reports.topics.systems.scope import Scope
from qgeval.reports.wording import listed, percent, with_interval


def category_findings(results: Results) -> Iterator[str]:
    for criterion in results.dataset.categories:
        yield f"On {results.spoken(criterion)}, {_comparison(results, criterion)}"
        alpha = nominal_alpha(results, criterion)
        if np.isfinite(alpha["estimate"]):
            name = results.spoken(criterion)
            yield f"The raters' agreement on {name} is α = {with_interval(alpha)} (nominal)."


def category_methods(results: Results) -> list[str]:
    names = listed(map(results.spoken, results.dataset.categories))
    if not names:
        return []
    sentences = [
        f"For {names}, we compared the systems' shares of each category with paired tests "
        f"clustered by {results.dataset.unit}, with the step-down max-T correction over the pairs "
        "and Bonferroni's over the categories."
    ]
    if results.tables["category_agreement"]["estimate"].notna().any():
        sentences.append("We measured agreement on categories with Krippendorff's nominal alpha.")
    return sentences


def nominal_alpha(results: Results, criterion: str) -> "pd.Series[Any]":
    rows = results.select("category_agreement", criterion=criterion, statistic="alpha_nominal")
    return rows.iloc[0]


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
        share = percent(counts.max() / counts.sum())
        commonest = f'the commonest category is "{counts.idxmax()}" ({share}).'
        return commonest + " No two systems are shown to differ." * (tested > 0)
    if shares.loc[shares["count"] > 0, "category"].is_unique:
        opening = "the systems share no category"
    elif tested == 1:
        opening = "the systems differ"
    else:
        opening = (
            f"{len(differing)} of {tested} pairs {'differs' if len(differing) == 1 else 'differ'}"
        )
    widest = differing.iloc[0]
    limits = Scope.of(results.dataset, criterion).limits
    return (
        f'{opening}. The widest gap is in "{widest["category"]}": '
        f"{percent(widest['system_share'])} for {widest['system']} against "
        f"{percent(widest['other_share'])} for {widest['other']}."
    ) + f" That holds for {limits}." * bool(limits)

"""Tables about a judge's comparisons, on the pairs that raters also compared."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qgeval.analysis.data import Codes, Estimate, Floats, cross
from qgeval.analysis.means import mean_intervals
from qgeval.analysis.preferences.data import TIE, Judgements
from qgeval.reports.dataset import KEY, Dataset
from qgeval.reports.rows import Rows
from qgeval.tables.judge_answers import FIRST_WINS, NEITHER_WINS, SECOND_WINS

_OUTCOMES = {FIRST_WINS: 1.0, NEITHER_WINS: TIE, SECOND_WINS: 0.0}


def add_pairs(
    rows: Rows,
    answers: pd.DataFrame | None,
    dataset: Dataset,
    criterion: str,
    judgements: Judgements,
) -> None:
    if answers is None:
        return
    own = answers[(answers["criterion"] == criterion) & (answers["other_system"] != "")]
    if own.empty:
        return
    pairs = judgements.asked
    first, second = judgements.item[pairs.first], judgements.item[pairs.second]
    as_shown = _outcomes(own, dataset, first, second)
    swapped = _outcomes(own, dataset, second, first)
    usable = np.isfinite(as_shown + swapped)
    # As in MT-Bench (Zheng et al., 2023), a win counts only if it holds in both orders.
    is_consistent = as_shown == 1 - swapped
    verdict = np.where(is_consistent, as_shown, TIE)
    is_same = 1.0 * (verdict == pairs.outcome)
    have_winners = usable & pairs.is_decided & (verdict != TIE)
    # What the judge does by itself counts once for a pair, however many raters saw it.
    pair = cross(np.minimum(first, second), np.maximum(first, second))
    once = np.unique(pair, return_index=True)[1]
    once = once[usable[once]]
    place = np.tile(once, 2)
    outcome = np.r_[as_shown[once], swapped[once]]
    decided = outcome != TIE

    shown_first = pairs.first
    found = {
        "same_as_rater": _share(judgements, shown_first[usable], is_same[usable]),
        "same_winner": _share(judgements, shown_first[have_winners], is_same[have_winners]),
        "same_in_both_orders": _own_share(judgements, shown_first[once], 1.0 * is_consistent[once]),
        "first_wins": _own_share(judgements, shown_first[place[decided]], outcome[decided]),
    }
    names = {"criterion": criterion, "metric": own["metric"].iloc[0]}
    for statistic, estimate in found.items():
        rows.add("judge_agreement", estimate, **names, statistic=statistic)


def _outcomes(answers: pd.DataFrame, dataset: Dataset, first: Codes, second: Codes) -> Floats:
    """For the first item, when the judge saw it first. NaN where it gave no answer."""
    shown = dataset.items[KEY].iloc[first]
    shown = shown.assign(other_system=dataset.items["system"].to_numpy()[second])
    responses = shown.merge(answers, on=[*KEY, "other_system"], how="left")["response"]
    return np.asarray(responses.map(_OUTCOMES), dtype=np.float64)


def _share(judgements: Judgements, rows: Codes, values: Floats) -> Estimate:
    if not len(rows):
        return Estimate(note="There is no such pair.")
    terms = judgements.terms(rows, values, np.ones(len(rows)))
    return mean_intervals([terms], 0, 1, 1, judgements.has_few_raters)[0]


def _own_share(judgements: Judgements, rows: Codes, values: Floats) -> Estimate:
    """No rater has a part in it, so only the passages vary."""
    one_judge = replace(judgements, judged_by=np.zeros_like(judgements.judged_by))
    share = _share(one_judge, rows, values)
    return replace(share, note="") if np.isfinite(share.low) else share

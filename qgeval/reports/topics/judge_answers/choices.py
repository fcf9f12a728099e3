"""Tables about a judge's choices: each system's shares, and agreement with the raters."""

import numpy as np
import pandas as pd

from qgeval.analysis.agreement import agreement
from qgeval.analysis.cells import Terms
from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.data import Codes, Estimate, Ratings
from qgeval.analysis.means import mean_interval
from qgeval.analysis.systems import system_means
from qgeval.reports.dataset import KEY, Dataset
from qgeval.reports.draws import Draws
from qgeval.reports.rows import ESTIMATE, Rows

AGREEMENT_COLUMNS = {"judge_agreement": f"criterion metric statistic {ESTIMATE}"}
COLUMNS = {**AGREEMENT_COLUMNS, "judge_shares": f"criterion metric category system {ESTIMATE}"}


def add_choices(rows: Rows, answers: pd.DataFrame | None, dataset: Dataset, draws: Draws) -> None:
    if answers is None:
        return
    choices = answers[(answers["response"] != "") & answers["value"].isna()]
    for (criterion, metric), own in choices.groupby(["criterion", "metric"], sort=False):
        names = {"criterion": str(criterion), "metric": str(metric)}
        chosen = dataset.items[KEY].merge(own, on=KEY, how="left")["response"]
        if chosen.isna().all():
            continue
        coded = dataset.coded.get(names["criterion"])
        given = list(coded.distinct) if coded and coded.criterion.kind == "choice" else []
        labels = list(dict.fromkeys([*given, *sorted(chosen.dropna().unique())]))
        judged = np.asarray(pd.Index(labels).get_indexer(pd.Index(chosen)), dtype=np.intp)
        _add_shares(rows, dataset, judged, labels, names)
        if coded and given:
            _add_agreement(rows, coded, judged, draws, names)


def _add_shares(
    rows: Rows, dataset: Dataset, judged: Codes, labels: list[str], names: dict[str, str]
) -> None:
    """`judged` is each item's place among the labels, or -1."""
    item = np.flatnonzero(judged >= 0)
    for code, label in enumerate(labels):
        is_chosen = 1.0 * (judged[item] == code)
        ratings = Ratings(item, item, np.zeros_like(item), is_chosen, dataset.design, 0, 1)
        for system, share in system_means(ratings).items():
            named = {"category": label, "system": dataset.systems[system]}
            rows.add("judge_shares", share, **names, **named, note="")


def _add_agreement(
    rows: Rows, coded: CodedResponses, judged: Codes, draws: Draws, names: dict[str, str]
) -> None:
    coded = coded.once
    coded = coded[judged[coded.item] >= 0]
    if not len(coded):
        return
    of_judge, commonest = judged[coded.item], np.bincount(coded.codes).argmax()
    found = {
        "same_as_rater": _share_alike(coded, of_judge),
        "commonest_same_as_rater": _share_alike(coded, np.full(len(coded), commonest)),
        "cohen_kappa": _kappa(coded, of_judge, draws),
    }
    for statistic, estimate in found.items():
        rows.add("judge_agreement", estimate, **names, statistic=statistic)


def _share_alike(coded: CodedResponses, codes: Codes) -> Estimate:
    terms = Terms.of(coded, 1.0 * (coded.codes == codes), np.ones(len(coded)))
    return mean_interval(terms, 0, 1)


def _kappa(coded: CodedResponses, of_judge: Codes, draws: Draws) -> Estimate:
    """The raters together stand for one side, and the judge for the other."""
    value = 1.0 + np.r_[coded.codes, of_judge]
    both = Ratings(
        item=np.tile(coded.item, 2),
        question=np.tile(np.arange(len(coded)), 2),
        rater=np.repeat([0, 1], len(coded)),
        value=value,
        design=coded.design,
        low=1,
        high=value.max(),
    )
    found = agreement(both, draws.resamples.clusters, draws.for_agreement())
    return found.get("cohen_kappa", found["alpha_nominal"])

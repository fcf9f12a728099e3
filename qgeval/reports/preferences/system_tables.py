"""The tables about the systems: strengths, win rates, best-worst scores and tests of pairs."""

from dataclasses import replace

import numpy as np

from qgeval.analysis.data import Estimate
from qgeval.analysis.means import ONE_CLUSTER
from qgeval.analysis.preferences.data import Judgements
from qgeval.analysis.preferences.shares import best_worst_points, means_by_system, win_shares
from qgeval.analysis.preferences.strengths import MOST_SYSTEMS, Strengths, Tests
from qgeval.reports.dataset import Dataset
from qgeval.reports.preferences.results import scope_of
from qgeval.reports.rows import ESTIMATE, Rows

COLUMNS = {
    "strengths": "criterion system strength low high win_rate n win_rate_low win_rate_high "
    "rank_best rank_worst group note scope",
    "differences": f"criterion system other {ESTIMATE} p p_adjusted scope win_rate correction "
    "scope_general low_general high_general p_general p_adjusted_general "
    "p_adjusted_these_documents",
    "best_worst": "criterion system score low high n note",
}

NEVER_LOSES = "It never lost or tied, so its strength has no upper limit."
NEVER_WINS = "It never won or tied, so its strength has no lower limit."
ONE_SIDED = "No chain of wins or ties leads back, so the gap has no upper limit."
NOT_CONNECTED = "No chain of comparisons joins the two."
TOO_MANY = f"No strengths or intervals: there are more than {MOST_SYSTEMS} systems."


def add_systems(rows: Rows, dataset: Dataset, criterion: str, judgements: Judgements) -> None:
    rates = means_by_system(judgements, win_shares(judgements), 0)
    if len(rates) > MOST_SYSTEMS:
        for code, rate in rates.items():
            named = {"criterion": criterion, "system": dataset.systems[code]}
            rows.add("strengths", **named, win_rate=rate.estimate, n=rate.n, note=TOO_MANY)
    else:
        strengths = Strengths(judgements)
        tests = strengths.tests(raters_fixed=judgements.has_few_raters)
        _add_strengths(rows, dataset, criterion, judgements, strengths, tests, rates)
        _add_differences(rows, dataset, criterion, judgements, strengths, tests)
    if judgements.is_best_worst:
        for code, score in means_by_system(judgements, best_worst_points(judgements), -1).items():
            system = dataset.systems[code]
            rows.add("best_worst", score, criterion=criterion, system=system, score=score.estimate)


def _add_strengths(
    rows: Rows,
    dataset: Dataset,
    criterion: str,
    judgements: Judgements,
    strengths: Strengths,
    tests: Tests,
    rates: dict[int, Estimate],
) -> None:
    model, scope = strengths.model, scope_of(dataset, judgements)
    low, high = strengths.limits(raters_fixed=scope.raters_fixed)
    best, worst = strengths.rank_ranges(tests)
    for at in np.lexsort((-model.strength, model.group)):
        rate = rates[strengths.systems[at]]
        note = NEVER_LOSES if model.never_loses[at] else NEVER_WINS if model.never_wins[at] else ""
        rows.add(
            "strengths",
            criterion=criterion,
            system=dataset.systems[strengths.systems[at]],
            strength=model.strength[at],
            low=low[at],
            high=high[at],
            win_rate=rate.estimate,
            n=rate.n,
            win_rate_low=rate.low,
            win_rate_high=rate.high,
            rank_best=best[at],
            rank_worst=worst[at],
            group=model.group[at] + 1,
            note=note or rate.note,
            scope=scope.leading,
        )


def _add_differences(
    rows: Rows,
    dataset: Dataset,
    criterion: str,
    judgements: Judgements,
    strengths: Strengths,
    tests: Tests,
) -> None:
    scope = scope_of(dataset, judgements)
    general = _general_tests(dataset, judgements, tests) if scope.limits else tests
    within = _tests_within_documents(dataset, judgements) if dataset.unit == "document" else tests
    meetings = strengths.meetings
    tier, wins = strengths.model.tier, strengths.wins
    for at, (first, second) in enumerate(zip(strengths.first, strengths.second, strict=True)):
        note = ""
        if not strengths.is_connected[at]:
            note = NOT_CONNECTED
        elif tier[first] != tier[second]:
            note = ONE_SIDED
        elif np.isnan(tests.p[at]):
            note = ONE_CLUSTER
        games = wins[first, second] + wins[second, first]
        rows.add(
            "differences",
            Estimate(
                strengths.difference[at],
                tests.low[at],
                tests.high[at],
                meetings[first, second],
                note,
            ),
            criterion=criterion,
            system=dataset.systems[strengths.systems[first]],
            other=dataset.systems[strengths.systems[second]],
            p=tests.p[at],
            p_adjusted=tests.p_adjusted[at],
            scope=scope.leading,
            win_rate=wins[first, second] / games if games else np.nan,
            correction="max-T" if strengths.uses_max_t else "Holm",
            scope_general=scope.general,
            low_general=general.low[at],
            high_general=general.high[at],
            p_general=general.p[at],
            p_adjusted_general=general.p_adjusted[at],
            p_adjusted_these_documents=within.p_adjusted[at],
        )


def _general_tests(dataset: Dataset, judgements: Judgements, leading: Tests) -> Tests:
    """For other documents and raters. They are never surer than the leading tests."""
    scope = scope_of(dataset, judgements)
    if scope.units_fixed and scope.units > 1:
        judgements = _clustered_by(dataset, judgements, scope.unit)
    tests = Strengths(judgements).tests(raters_fixed=scope.raters == 1)
    return Tests(
        low=np.minimum(tests.low, leading.low),
        high=np.maximum(tests.high, leading.high),
        p=np.maximum(tests.p, leading.p),
        p_adjusted=np.maximum(tests.p_adjusted, leading.p_adjusted),
    )


def _tests_within_documents(dataset: Dataset, judgements: Judgements) -> Tests:
    """For these documents, so that naming them hides no difference."""
    regrouped = _clustered_by(dataset, judgements, list(dataset.groupings)[1])
    return Strengths(regrouped).tests(raters_fixed=judgements.has_few_raters)


def _clustered_by(dataset: Dataset, judgements: Judgements, unit: str) -> Judgements:
    return replace(judgements, design=replace(judgements.design, cluster=dataset.groupings[unit]))

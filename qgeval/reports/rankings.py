"""The systems side by side on each criterion and metric: who leads, and who is shown to trail."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from qgeval.analysis.data import Mask
from qgeval.analysis.intervals import ALPHA
from qgeval.remembering import remembered
from qgeval.reports.results import Results
from qgeval.reports.shared_inputs import input_means, shared_inputs
from qgeval.reports.topics.scores.corpus import PREFIX
from qgeval.reports.topics.scores.dataset import scope_of
from qgeval.reports.topics.systems.scope import Scope
from qgeval.specs.metrics import METRICS

RATING = "rating"
# Neither end of these is better.
_UNDIRECTED = {"length"}
# Mean ratings that all lie this close together need a third decimal.
_NARROW = 0.2


@dataclass(frozen=True)
class Ranking:
    name: str
    title: str
    # `RATING`, or a metric's level.
    kind: str
    # By system: its figure on the shared inputs, or its own where it lacks too many of those.
    values: "pd.Series[float]"
    # The systems that lack too many or had other raters, which may be all.
    apart: frozenset[str]
    shared_inputs: int
    # The rows of its table of differences that have a test.
    tests: pd.DataFrame
    digits: int
    lower_is_better: bool = False
    directed: bool = True
    # Whether all systems have just the same inputs.
    is_complete: bool = True
    # What the tests are about, if they are few, such as "these 4 documents".
    limits: str = ""

    @property
    def heading(self) -> str:
        return f"{self.title}\N{NO-BREAK SPACE}↓" if self.lower_is_better else self.title

    @cached_property
    def places(self) -> dict[str, float]:
        """Each system's rank, from 1. Those that stand apart come last, unless they lead."""
        worse = self.values.round(9) * (1 if self.lower_is_better else -1)
        tiers = pd.Series(0, worse.index).mask(worse.index.isin(self.apart), 1)
        tiers = tiers.mask(worse.index.isin(self.leaders), -1)
        ranks = (tiers * len(worse) + worse.rank()).rank()
        return {str(system): rank for system, rank in ranks.items()}

    @cached_property
    def limited_to(self) -> str:
        """The `limits`, unless the leader's wins are all shown to extend beyond them."""
        wins = self._wins[self._wins["ahead"].isin(self.leaders[:1])]
        return "" if wins["extends"].all() else self.limits

    @cached_property
    def ordered(self) -> list[str]:
        """The best first, and the systems that stand apart last."""
        systems = self.values.sort_values(ascending=self.lower_is_better, kind="stable").index
        return sorted(systems, key=lambda system: system in self.apart)

    @cached_property
    def leaders(self) -> list[str]:
        """Several if they tie. A system that a paired test puts behind another does not lead."""
        tested = {*self.tests["system"], *self.tests["other"]}
        beaten = set(self._wins["behind"])
        rivals = [one for one in self.ordered if one not in self.apart or one in tested]
        unbeaten = [one for one in rivals if one not in beaten] or rivals
        if len(rivals) < 2 or not self.directed:
            return []
        best = self.values[unbeaten[0]]
        tied = [one for one in unbeaten if np.isclose(self.values[one], best, rtol=0, atol=1e-9)]
        return tied if len(tied) < len(rivals) else []

    @cached_property
    def behind(self) -> set[str]:
        """The systems that are shown to be worse than the leader."""
        wins = self._wins
        return set(wins.loc[wins["ahead"].isin(self.leaders[:1]), "behind"])

    @cached_property
    def _wins(self) -> pd.DataFrame:
        clear = self.tests[self.tests["p_adjusted"] < ALPHA]
        first = (clear["estimate"] > 0) != self.lower_is_better
        ahead = clear["system"].where(first, clear["other"])
        behind = clear["other"].where(first, clear["system"])
        extends = clear.get("p_adjusted_general", np.nan) < ALPHA
        return pd.DataFrame({"ahead": ahead, "behind": behind, "extends": extends})


@remembered
def criterion_ranking(results: Results, criterion: str) -> Ranking:
    dataset = results.dataset
    means = dataset.ratings[criterion].item_means
    values = results.select("systems", criterion=criterion).set_index("system")["mean"].dropna()
    shared = shared_inputs(dataset.design, _comparable_items(results, criterion))
    alike = [dataset.systems[code] for code in shared.systems]
    if not shared.is_everything:
        by_input = pd.Series(input_means(dataset.design, np.where(shared.items, means, np.nan)))
        on_shared = by_input.groupby(dataset.design.system).mean()
        values.loc[alike] = on_shared[shared.systems].to_numpy()
    return Ranking(
        name=criterion,
        title=results.heading(criterion),
        kind=RATING,
        digits=_rating_digits(results),
        values=values,
        apart=frozenset(values.index).difference(alike),
        shared_inputs=shared.count,
        tests=results.select("differences", criterion=criterion).dropna(subset="p"),
        lower_is_better=criterion in dataset.lower_is_better,
        is_complete=shared.is_everything,
        limits=Scope.of(dataset, criterion).limits,
    )


def _comparable_items(results: Results, criterion: str) -> Mask:
    """Those of the systems whose means on shared inputs are what the tests compared."""
    dataset = results.dataset
    rated = np.isfinite(dataset.ratings[criterion].item_means)
    sharing = [dataset.systems[code] for code in shared_inputs(dataset.design, rated).systems]
    pairs = results.select("differences", criterion=criterion)
    unlike = pairs.loc[(pairs["paired_by"] != "input") | (pairs["confound"] == "raters")]
    while True:
        unlike = unlike[unlike["system"].isin(sharing) & unlike["other"].isin(sharing)]
        if unlike.empty:
            break
        most_often_unlike = set(pd.concat([unlike["system"], unlike["other"]]).mode())
        sharing = [system for system in sharing if system not in most_often_unlike]
    codes = [dataset.systems.index(system) for system in sharing]
    return np.asarray(rated & np.isin(dataset.design.system, codes))


@remembered
def metric_rankings(results: Results) -> list[Ranking]:
    """The means, and then the corpus-level figures. A metric without any score has none."""
    scored = results.tables["metric_systems"].dropna(subset="mean")
    rankings = [
        _metric_ranking(results, str(name), rows.set_index("system"))
        for name, rows in scored.groupby("metric", sort=False)
    ]
    return sorted(rankings, key=lambda ranking: ranking.name not in results.manifest.metrics)


def _metric_ranking(results: Results, metric: str, rows: pd.DataFrame) -> Ranking:
    assert results.scored
    return Ranking(
        name=metric,
        title=metric_title(metric),
        kind=rows["level"].iloc[0],
        digits=_score_digits(rows["mean"].abs().max()),
        values=rows["shared_mean"].fillna(rows["mean"]),
        apart=frozenset(rows.index[rows["shared_mean"].isna()]),
        shared_inputs=rows["shared_inputs"].max(),
        tests=results.select("metric_differences", metric=metric).dropna(subset="p"),
        lower_is_better=bool(rows["lower_is_better"].any()),
        directed=metric not in _UNDIRECTED,
        is_complete=rows["shared_mean"].equals(rows["mean"]) and rows["n"].nunique() == 1,
        limits=scope_of(results.scored).limits,
    )


@remembered
def _rating_digits(results: Results) -> int:
    """The same for every criterion."""
    means = results.tables["systems"].groupby("criterion")["mean"]
    spreads = means.max() - means.min()
    return 3 if spreads.between(0, _NARROW, inclusive="neither").any() else 2


def _score_digits(largest: float) -> int:
    if largest < 10:
        return 3
    return 2 if largest < 100 else 1


def metric_title(metric: str) -> str:
    own = METRICS.get(metric.removeprefix(PREFIX))
    if own is None:
        return metric
    return f"Corpus {own.title}" if metric.startswith(PREFIX) else own.title

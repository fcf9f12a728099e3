"""The results of the analyses of judgements, with what they were computed from."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import pandas as pd

from qgeval.analysis.data import distinct
from qgeval.analysis.preferences.data import Judgements
from qgeval.reports.dataset import Dataset
from qgeval.reports.preferences.sources import JudgedSources
from qgeval.reports.results import Results
from qgeval.reports.topics.systems.scope import Scope


@dataclass(frozen=True, repr=False)
class PreferenceResults(Results):
    judged: JudgedSources

    @property
    def criteria(self) -> list[str]:
        return list(self.judged.by_criterion)

    @property
    def notes(self) -> list[str]:
        left_out = self.tables["left_out"][["what", "reason", "count"]].to_numpy()
        return [
            *self.sources.direction_notes,
            *self.sources.notes,
            *(f"{what.capitalize()} left out ({why}): {count:,}." for what, why, count in left_out),
        ]

    @property
    def judgement_count(self) -> int:
        return int(self.tables["judgements"]["judgements"].sum())

    @property
    def order_words(self) -> tuple[str, str, str]:
        """What the two positions of a pair are called, and the pairs."""
        if "rankings" in self.judged.files.tables:
            return "earlier", "later", "pairs"
        return "first", "second", "comparisons"

    def scope(self, criterion: str) -> Scope:
        return scope_of(self.dataset, self.judged.by_criterion[criterion])

    def counts(self, criterion: str) -> "pd.Series[Any]":
        """The criterion's row of the table `judgements`."""
        return self.select("judgements", criterion=criterion).iloc[0]

    def statistic(self, criterion: str, name: str) -> "pd.Series[Any]":
        """A row of the table `agreement`."""
        return self.select("agreement", criterion=criterion, statistic=name).iloc[0]

    @cached_property
    def _names(self) -> list[str]:
        criteria = [*map(self.spoken, self.criteria), *map(self.heading, self.criteria)]
        scored = self.scored.systems if self.scored else []
        return [*self.dataset.systems, *scored, *self.dataset.scores, *criteria]

    @cached_property
    def signature(self) -> dict[str, Any]:
        placings = self.judged.placings
        columns = ["criterion", "input_id", "system", "rank", "rater", "place"]
        counting = placings.loc[placings["counts"], columns]
        digest = sha256(counting.to_csv(index=False, lineterminator="\n").encode())
        return super().signature | {
            "ratings": self.judgement_count,
            "ratings_sha256": digest.hexdigest(),
        }


def scope_of(dataset: Dataset, judgements: Judgements) -> Scope:
    unit = dataset.fixed_unit or dataset.unit
    return Scope(
        unit=unit,
        units=distinct(dataset.groupings[unit][judgements.item]),
        units_fixed=bool(dataset.fixed_unit),
        raters=max(judgements.raters, 1),
        raters_fixed=judgements.has_few_raters,
    )

"""Who leads on a criterion, and how far the tests bear that out."""

from dataclasses import dataclass

import pandas as pd

from qgeval.analysis.intervals import ALPHA
from qgeval.reports.preferences.results import PreferenceResults


@dataclass(frozen=True)
class Lead:
    # The criterion's rows of `strengths`, by system, and of `differences`.
    systems: pd.DataFrame
    pairs: pd.DataFrame

    @classmethod
    def of(cls, results: PreferenceResults, criterion: str) -> "Lead":
        systems = results.select("strengths", criterion=criterion).set_index("system")
        return cls(systems, results.select("differences", criterion=criterion))

    @property
    def has_strengths(self) -> bool:
        return bool(self.systems["strength"].notna().any())

    @property
    def groups(self) -> list[list[str]]:
        """The systems that chains of comparisons join."""
        return [list(rows.index) for _, rows in self.systems.groupby("group")]

    @property
    def leaders(self) -> list[str]:
        """None where the systems are not all connected, or are all equal."""
        strength = self.systems["strength"]
        if len(self.groups) != 1 or strength.max() == strength.min():
            return []
        return list(strength.index[strength == strength.max()])

    @property
    def is_tested(self) -> bool:
        return bool(self.pairs["p"].notna().any())

    def separated(self, column: str = "p_adjusted") -> pd.DataFrame:
        return self.pairs[self.pairs[column] < ALPHA]

    def behind(self, column: str = "p_adjusted") -> list[str]:
        """The systems that the first leader is shown to be ahead of, strongest first."""
        if not self.leaders:
            return []
        leader, pairs = self.leaders[0], self.separated(column)
        as_first = pairs.loc[pairs["system"] == leader, "other"]
        as_second = pairs.loc[pairs["other"] == leader, "system"]
        names = {*as_first, *as_second}
        return [system for system in self.systems.index if system in names]

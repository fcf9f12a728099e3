"""A plan: the designs that were compared, the one recommended, and what was assumed."""

from typing import Any

import yaml

from qgeval.reports.wording import UNDEFINED, percent
from qgeval.specs.base import Spec
from qgeval.specs.study import Goal

_PRECISIONS = {"ranking": "Difference", "best": "Margin", "correlations": "Half-width"}


def chance(share: float) -> str:
    """No simulation shows that success is certain."""
    return percent(min(share, 0.99))


class Option(Spec):
    design: str
    # Keys of a study file.
    keys: dict[str, Any]
    inputs: int
    passages: int
    # To find the best system, these three are means over the simulated searches.
    raters: int
    ratings: int
    cost: float
    # If no system is ever dropped.
    highest_cost: float
    minutes: int
    # None where even the whole scale could not be detected, or there would be no interval.
    precision: float | None
    # None for a correlation, whose half-width is the median.
    power: float | None
    # Where the true power lies for nine pilots in ten. Only for the option recommended.
    power_range: tuple[float, float] | None = None
    # How many were simulated.
    studies: int = 0
    # What it needs more of than there is: "inputs", "money" or nothing.
    lacks: str = ""


class PowerPlan(Spec):
    goal: Goal
    currency: str
    answer: str
    # The first is the one recommended.
    options: tuple[Option, ...]
    notes: tuple[str, ...]
    assumptions: tuple[str, ...]

    @property
    def recommended(self) -> Option:
        return self.options[0]

    def study_keys(self) -> str:
        """The recommended design, as lines of a study file."""
        return yaml.safe_dump(self.recommended.keys, sort_keys=False, allow_unicode=True)

    def table(self) -> list[list[str]]:
        """The headings, then a row for each option."""
        rows = [self._cells(option) for option in self.options]
        return [list(rows[0]), *(list(row.values()) for row in rows)]

    def __str__(self) -> str:
        table = self.table()
        first, *rest = (max(map(len, column)) for column in zip(*table, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, rest)]) for name, *cells in table
        ]
        parts = [
            "\n".join((self.answer, *self.notes)),
            "\n".join(lines),
            "\n- ".join(("Assumed:", *self.assumptions)),
            f"For the study file:\n{self.study_keys().rstrip()}",
        ]
        return "\n\n".join(parts)

    def _cells(self, option: Option) -> dict[str, str]:
        cells = {
            "Design": option.design + f" (needs more {option.lacks})" * bool(option.lacks),
            "Inputs": f"{option.inputs:,}",
            "Raters": f"{option.raters:,}",
            "Minutes each": f"{option.minutes:,}",
            "Ratings": f"{option.ratings:,}",
            f"Cost, {self.currency}": f"{option.cost:,.2f}",
            _PRECISIONS[self.goal]: f"{option.precision:g}" if option.precision else UNDEFINED,
        }
        return cells if option.power is None else cells | {"Power": chance(option.power)}

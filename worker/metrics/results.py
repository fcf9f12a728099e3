"""A metric's score for an item, and what gives such scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from qgeval.specs.manifest import MetricInfo
from qgeval.tables.records import Item


@dataclass(frozen=True, slots=True)
class Score:
    value: float | None
    # Why there is no value.
    note: str = ""


class ScoreSource(Protocol):
    """What a learned metric needs of the `Scorer` that computes its features."""

    infos: dict[str, MetricInfo]

    def score(self, items: Sequence[Item]) -> dict[str, list[Score]]: ...

"""Responses that are not numbers, in the arrays of ratings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from qgeval.analysis.data import Codes, Ratings
from qgeval.responses.criterion import Criterion, Value


@dataclass(frozen=True)
class CodedResponses(Ratings):
    """Each `value` is a response's place in `distinct`, from 1."""

    criterion: Criterion
    # It may also hold responses that no row has.
    distinct: Sequence[Value]

    @property
    def codes(self) -> Codes:
        """Each row's index in `distinct`."""
        return self.value.astype(np.intp) - 1

    @property
    def responses(self) -> list[Value]:
        return [self.distinct[code] for code in self.codes]

    def as_ratings(self, numbers: ArrayLike, low: float, high: float) -> Ratings:
        """With a number for each row. Rows whose number is NaN are left out."""
        value = np.asarray(numbers, np.float64)
        ratings = Ratings(self.item, self.question, self.rater, value, self.design, low, high)
        return ratings[np.isfinite(value)]

    def amounts(self) -> Ratings:
        """For a criterion that has an `amount`. A count has no top, so the highest stands in."""
        numbers = [self.criterion.amount_in(response) for response in self.responses]
        return self.as_ratings(numbers, 0, max([1, *numbers]))

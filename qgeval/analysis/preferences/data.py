"""One criterion's judgements as arrays, and the pairs of outputs that they order."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd

from qgeval.analysis.cells import Terms
from qgeval.analysis.data import Codes, Design, Floats, Mask, distinct, pairs_within
from qgeval.analysis.scope import has_few_raters

TIE = 0.5
# Best-worst leaves its other outputs unordered, so they tie at a place between the two.
BETWEEN = 2.0


@dataclass(frozen=True)
class Pairs:
    """A row for each two systems' outputs in one judgement."""

    # Rows of the judgements. Where the order is known, `first` was shown earlier.
    first: Codes
    second: Codes
    # 1 if the first won, 0 if it lost, or `TIE`.
    outcome: Floats
    # An output's pairs in one judgement weigh 1 together.
    weight: Floats
    # Ties that were recorded unasked, since the outputs were identical.
    is_automatic: Mask

    def __getitem__(self, rows: Mask) -> "Pairs":
        return Pairs(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def is_decided(self) -> Mask:
        return np.asarray(self.outcome != TIE)


@dataclass(frozen=True)
class Judgements:
    """A row for each output in each judgement. They are in the order shown, if that is known."""

    judgement: Codes
    # One response to a question that several systems wrote makes a comparison for each of them.
    # Those judgements share this code.
    response: Codes
    item: Codes
    # -1 for an automatic tie, which nobody judged.
    judged_by: Codes
    # 1 is best. NaN between the best and the worst of a best-worst judgement.
    place: Floats
    is_identical: Mask
    # Where it was shown, from 1. It is 0 if that is unknown.
    position: Codes
    design: Design

    @cached_property
    def system(self) -> Codes:
        return self.design.system[self.item]

    @cached_property
    def cluster(self) -> Codes:
        return self.design.cluster[self.item]

    @cached_property
    def rater(self) -> Codes:
        """Automatic ties are dealt round the raters, so that they seem no one rater's habit."""
        raters = np.unique(self.judged_by[self.judged_by >= 0])
        if not len(raters):
            return np.zeros_like(self.judged_by)
        return np.where(self.judged_by >= 0, self.judged_by, raters[self.judgement % len(raters)])

    @property
    def raters(self) -> int:
        return distinct(self.judged_by[self.judged_by >= 0])

    @property
    def has_few_raters(self) -> bool:
        return has_few_raters(self.judged_by[self.judged_by >= 0])

    @property
    def is_best_worst(self) -> bool:
        return bool(np.isnan(self.place).any())

    @cached_property
    def filled_place(self) -> Floats:
        return np.nan_to_num(self.place, nan=BETWEEN)

    @cached_property
    def pairs(self) -> Pairs:
        first, second = pairs_within(self.judgement)
        of_two_systems = self.system[first] != self.system[second]
        first, second = first[of_two_systems], second[of_two_systems]
        outcome = TIE + np.sign(self.filled_place[second] - self.filled_place[first]) / 2
        outputs = np.bincount(self.judgement)[self.judgement[first]]
        is_automatic = self.is_identical[first] & self.is_identical[second] & (outcome == TIE)
        # A rater may tie two questions of which each was written by several systems.
        is_automatic &= (outputs == 2) | (self.position[first] == self.position[second])
        return Pairs(first, second, outcome, 1 / (outputs - 1), is_automatic)

    @cached_property
    def asked(self) -> Pairs:
        """The pairs that raters saw. A question that several systems wrote is the first one's."""
        pairs, is_copy = self.pairs, self._is_copy
        return pairs[~(pairs.is_automatic | is_copy[pairs.first] | is_copy[pairs.second])]

    @property
    def _is_copy(self) -> Mask:
        original = pd.Series(self.judgement).groupby(self.response).transform("min")
        shown = pd.DataFrame(np.c_[self.judgement, self.position, self.filled_place])
        is_twin = shown[self.is_identical].duplicated().reindex(shown.index, fill_value=False)
        return np.asarray((original != self.judgement) | is_twin)

    def terms(self, rows: Codes, value: Floats, weight: Floats) -> Terms:
        """For a mean of values that belong to these rows."""
        cluster = self.cluster[rows]
        inputs = self.design.input[self.item[rows]]
        return Terms(value, weight, inputs, cluster, cluster, self.rater[rows])

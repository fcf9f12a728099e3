"""Whether the report on a pairwise study would tell two systems apart.

The comparisons are formed and dealt as at a launch, and go through the report's own tests.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from random import Random

import numpy as np
import pandas as pd
from scipy import optimize, special

from qgeval.allocation.comparisons import form_comparisons
from qgeval.allocation.dealing import TaskInfo
from qgeval.allocation.selection import Candidate
from qgeval.analysis.data import Codes, Design, recode
from qgeval.analysis.intervals import ALPHA
from qgeval.analysis.preferences.data import Judgements
from qgeval.analysis.preferences.strengths import Strengths
from qgeval.analysis.scope import resampling_unit
from qgeval.errors import QgevalError
from qgeval.power.layout import Layout
from qgeval.power.material import Material, Sample
from qgeval.power.noise import DEFAULT_VARIANCES, Noise, Part
from qgeval.power.trials import Trial

# How often raters call the questions of two equal systems a tie.
TIE_SHARE = 0.15
# The parts of a rating that do not cancel when one rater sees two questions for one input.
QUESTION_VARIANCE = DEFAULT_VARIANCES[Part("input", system=True)]
TASTE_VARIANCE = DEFAULT_VARIANCES[Part(system=True, rater=True)]
NOISE_VARIANCE = DEFAULT_VARIANCES[Part("input", system=True, rater=True)]
_GAP_SPREAD = float(np.sqrt(2 * (QUESTION_VARIANCE + TASTE_VARIANCE + NOISE_VARIANCE)))
_TIE_MARGIN = _GAP_SPREAD * float(special.ndtri((1 + TIE_SHARE) / 2))


@dataclass(frozen=True)
class ComparedSample(Sample):
    """Its tasks are the comparisons that raters see."""

    # For each task, the items that look like its first question, and those like its second.
    shown: list[list[list[int]]]
    # The pairs of items that tie without being shown.
    identical: list[tuple[int, int]]


@dataclass(frozen=True)
class ComparedMaterial(Material):
    comparisons_per_input: int

    @classmethod
    def from_material(cls, material: Material, comparisons_per_input: int) -> "ComparedMaterial":
        """A system enters with its first question for each input."""
        inputs = [
            list({one.system: one for one in reversed(candidates)}.values())
            for candidates in material.inputs
        ]
        return cls(inputs, material.systems, material.available, comparisons_per_input)

    def _sample_of(self, candidates: list[Candidate], rng: Random) -> Sample:
        comparisons = form_comparisons(
            candidates, size=2, per_input=self.comparisons_per_input, rng=rng
        )
        shown = [comparison for comparison in comparisons if len(comparison) == 2]
        if not shown:
            raise QgevalError(
                "The systems wrote the same questions, so there is little to compare."
            )
        tasks = []
        for number, comparison in enumerate(shown):
            first = candidates[comparison[0][0]]
            document = first.document or first.passage
            tasks.append(TaskInfo(number, document, first.passage, first.input, first.characters))
        alike = (comparison[0] for comparison in comparisons if len(comparison) == 1)
        identical = [pair for items in alike for pair in combinations(items, 2)]
        return ComparedSample(
            tasks, self._design(candidates), np.zeros(0, np.intp), shown, identical
        )

    def _design(self, candidates: list[Candidate]) -> Design:
        """With the clusters that the report would use."""
        groupings = {
            "document": _codes([one.document or one.passage for one in candidates]),
            "passage": _codes([one.passage for one in candidates]),
            "input": recode(np.array([one.input for one in candidates])),
        }
        systems = np.array([self.systems.index(one.system) for one in candidates])
        return Design(groupings[resampling_unit(groupings)], groupings["input"], systems)


def pairwise_detections(
    layout: Layout, difference: float, _noise: Noise, rng: np.random.Generator
) -> Iterator[Trial]:
    """The first system's win rate against the second exceeds the second's by `difference`.

    Any other systems lie halfway between the two.
    """
    sample = layout.sample
    assert isinstance(sample, ComparedSample)
    system = sample.design.system
    task = np.concatenate([tasks for _, tasks in layout.workloads])
    rater = np.repeat(np.arange(len(layout.workloads)), [len(one) for _, one in layout.workloads])
    seen = np.array([[first[0], second[0]] for first, second in sample.shown])[task]
    blank, asked = _unanswered(sample, task, rater, layout.spec.ratings_per_item)
    size = len(layout.workloads), layout.ratings
    while not {0, 1} <= set(blank.system):
        yield Trial(False, *size)

    means = np.zeros(system.max() + 1)
    means[:2] = np.array([0.5, -0.5]) * _gap_for(difference)
    while True:
        worth = rng.normal(means[system], np.sqrt(QUESTION_VARIANCE))
        tastes = rng.normal(0, np.sqrt(TASTE_VARIANCE), (len(layout.workloads), len(means)))
        felt = rng.normal(
            worth[seen] + tastes[rater[:, None], system[seen]], np.sqrt(NOISE_VARIANCE)
        )
        lead = np.where(asked >= 0, (felt[:, 0] - felt[:, 1])[asked], 0)
        places = 1.0 + np.c_[lead < -_TIE_MARGIN, lead > _TIE_MARGIN]
        strengths = Strengths(replace(blank, place=places.ravel()))
        # The first pair is that of the first two systems.
        p = strengths.tests(raters_fixed=blank.has_few_raters).p_adjusted[0]
        yield Trial(bool(strengths.difference[0] > 0 and p < ALPHA), *size)


def _unanswered(
    sample: ComparedSample, task: Codes, rater: Codes, per_comparison: int
) -> tuple[Judgements, Codes]:
    """The rows of the export, and for each the answer that it repeats; -1 for an automatic tie."""
    rows = [
        (*pair, answer)
        for answer, number in enumerate(task)
        for pair in product(*sample.shown[number])
    ]
    rows += [(*pair, -1) for pair in sample.identical] * per_comparison
    first, second, asked = np.array(rows).T
    judgements = Judgements(
        judgement=np.arange(len(rows)).repeat(2),
        response=np.arange(len(rows)).repeat(2),
        item=np.c_[first, second].ravel(),
        judged_by=np.where(asked >= 0, rater[asked], -1).repeat(2),
        place=np.ones(2 * len(rows)),
        is_identical=(asked < 0).repeat(2),
        position=np.tile([1, 2], len(rows)),
        design=sample.design,
    )
    return judgements, asked


def _gap_for(difference: float) -> float:
    """How much more the better system's questions must be worth."""

    def excess(gap: float) -> float:
        wins = special.ndtr((gap - _TIE_MARGIN) / _GAP_SPREAD)
        losses = special.ndtr((-gap - _TIE_MARGIN) / _GAP_SPREAD)
        return float(wins - losses - difference)

    return float(optimize.brentq(excess, 0, 20 * _GAP_SPREAD))


def _codes(names: list[str]) -> Codes:
    return pd.factorize(np.array(names))[0]

"""Raters for checking plans: simulated ones unlike the planner's, and QGEval's own, replayed.

The planner cuts a sum of normal parts into points. Here passages have heavy tails, questions are
skewed or fail outright, raters use more or less of the scale and sometimes click at random, and a
rating is the rounded, noisy place on a logistic curve.
"""

from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np
import pandas as pd
from scipy.special import expit

from qgeval.allocation.dealing import TaskInfo
from qgeval.allocation.workloads import allocate
from qgeval.analysis.data import Design, Ratings
from qgeval.specs.study import StudySpec


@dataclass(frozen=True)
class World:
    name: str
    points: int
    # Each system's quality. Plans are for the difference between the first two.
    systems: tuple[float, ...]
    severity: float = 0.4
    rater_by_system: float = 0.1
    noise: float = 0.6
    failures: float = 0.0
    careless: float = 0.02
    # The most raters that a study can have.
    raters: int | None = None

    def questions(self, passages, rng):
        shape = passages, len(self.systems)
        own = 0.5 * rng.standard_t(5, (passages, 1)) + 0.7 * (2 - rng.gamma(2, size=shape))
        return np.array(self.systems) + own - 4 * (rng.random(shape) < self.failures)

    def rate(self, questions, task, rater, rng):
        count, size = rater.max() + 1, len(task)
        bias = self.severity * rng.uniform(-1.7, 1.7, (count, 1))
        bias = bias + self.rater_by_system * rng.normal(size=(count, len(self.systems)))
        felt = questions.ravel()[task] + bias[rater, task % len(self.systems)]
        felt = rng.lognormal(0, 0.15, count)[rater] * felt
        felt += self.noise * rng.logistic(0, 0.55, size)
        value = 1 + np.round((self.points - 1) * expit(felt))
        at_random = rng.integers(1, self.points + 1, size)
        return np.where(rng.random(size) < self.careless, at_random, value)

    def metric(self, questions, rng):
        """It follows the quality, not the rating, is skewed, and favours some passages."""
        error = rng.normal(size=(len(questions), 1)) + 1.5 * rng.normal(size=questions.shape)
        return np.exp((questions + error) / 6).ravel()

    @cached_property
    def truth(self):
        """The systems' means, and the metric's correlation with what endless raters would say."""
        rng = np.random.default_rng(0)
        questions = self.questions(200_000, rng)
        task = np.arange(questions.size)
        first, second = (self.rate(questions, task, task // 20, rng) for _ in range(2))
        scores = self.metric(questions, rng)
        correlation = np.corrcoef(scores, first)[0, 1] / np.sqrt(np.corrcoef(first, second)[0, 1])
        return (first + second).reshape(questions.shape).mean(0) / 2, correlation

    def pilot(self, passages, rng):
        return self.scored_pilot(passages, rng)[0]

    def scored_pilot(self, passages, rng):
        """Tables of ratings, from workloads of 30 questions rated three times, and of scores."""
        spec = StudySpec(name="Pilot", questions_per_rater=30)
        rows = dealt(passages, len(self.systems), spec, rng)
        questions = self.questions(passages, rng)
        ratings = table(*rows, self.rate(questions, *rows, rng), len(self.systems))
        return ratings, scores_table(self.metric(questions, rng), len(self.systems))


@dataclass(frozen=True)
class Replay:
    """Real passages, drawn with replacement. Workloads go to the real raters in turn."""

    name: str
    # Passages x systems x raters, and a metric's scores for passages x systems.
    values: np.ndarray
    scores: np.ndarray
    points: int = 3

    @property
    def systems(self):
        return range(self.values.shape[1])

    def questions(self, passages, rng):
        return rng.integers(len(self.values), size=passages)

    def rate(self, questions, task, rater, rng):
        # A question's further ratings come from the other raters.
        turn = pd.Series(task).groupby(task).cumcount().to_numpy()
        first = pd.Series(rater).groupby(task).transform("first").to_numpy()
        passage, system = np.divmod(task, len(self.systems))
        return self.values[questions[passage], system, (first + turn + rng.integers(3)) % 3]

    def metric(self, questions, rng):
        return self.scores[questions].ravel()

    def pilot(self):
        passage, system, rater = np.indices(self.values.shape).reshape(3, -1)
        task = passage * len(self.systems) + system
        return table(task, rater, self.values.ravel(), len(self.systems))


def tasks(passages, systems):
    return [
        TaskInfo(at * systems + system, str(at), str(at), at, 750, frozenset({system}))
        for at in range(passages)
        for system in range(systems)
    ]


def dealt(passages, systems, spec, rng):
    return rows_of(allocate(tasks(passages, systems), spec, Random(int(rng.integers(2**32)))))


def rows_of(workloads):
    """Each rating's question and rater."""
    pairs = [(task, rater) for rater, (_, own) in enumerate(workloads) for task in own]
    return tuple(np.array(pairs).T)


def as_ratings(world, passages, task, rater, value):
    passage, system = np.divmod(np.arange(passages * len(world.systems)), len(world.systems))
    return Ratings(task, task, rater, value, Design(passage, passage, system), 1, world.points)


def table(task, rater, value, systems):
    return _items(task, systems).assign(rater=rater.astype(str), criterion="quality", value=value)


def scores_table(scores, systems):
    return _items(np.arange(len(scores)), systems).assign(metric_a=scores)


def _items(task, systems):
    return pd.DataFrame({"input_id": task // systems, "system": task % systems}).astype(str)

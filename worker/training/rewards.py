"""A weighted mix of metrics as one number, higher being better."""

from collections.abc import Sequence
from math import isfinite
from statistics import fmean

from qgeval.specs.base import Language
from qgeval.specs.judge import judge_column
from qgeval.specs.metrics import find_metric
from qgeval.specs.training import TrainingSettings
from qgeval.tables.records import Input
from worker.training.tracking import QuestionScorer


class Reward(QuestionScorer):
    """`also` names metrics that are measured beside the reward."""

    def __init__(
        self, settings: TrainingSettings, language: Language, corpus: Sequence[Input], *also: str
    ) -> None:
        scoring = settings.scoring(language, *also)
        super().__init__(scoring, corpus)
        self._columns = {name: [name] for name in scoring.metrics}
        if "judge" in self._columns:
            self._columns["judge"] = [judge_column(criterion) for criterion in scoring.criteria]
        self._weights = {
            name: -weight if find_metric(name).lower_is_better else weight
            for name, weight in settings.reward_weights.items()
        }

    def check(self, inputs: Sequence[Input]) -> None:
        self._check(inputs, "serve as a reward")

    def measure(self, inputs: Sequence[Input], questions: Sequence[str]) -> dict[str, list[float]]:
        """Each metric's values, and their mix as `reward`. Repeated questions are scored once."""
        scores = self._score(inputs, questions)
        values = {}
        for name, columns in self._columns.items():
            filled = [self._filled(name, [s.value for s in scores[column]]) for column in columns]
            values[name] = [fmean(row) for row in zip(*filled, strict=True)]
        values["reward"] = [
            sum(weight * values[name][index] for name, weight in self._weights.items())
            for index in range(len(questions))
        ]
        return values

    def _filled(self, name: str, values: list[float | None]) -> list[float]:
        """A question that cannot be scored, such as an empty one, must never come out ahead."""
        worst = min if self._weights.get(name, 1) > 0 else max
        floor = worst(find_metric(name).range)
        if not isfinite(floor):
            floor = worst((value for value in values if value is not None), default=0.0)
        return [floor if value is None else value for value in values]

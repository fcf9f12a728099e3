"""Metrics that are measured on held-out questions, and take no part in training."""

from collections.abc import Callable, Sequence
from statistics import fmean

import torch

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.specs.scoring import ScoringSettings
from qgeval.specs.training import TrainingSettings
from qgeval.specs.training_figures import UNSCORED
from qgeval.tables.records import Input, Item
from worker.metrics.results import Score
from worker.metrics.scoring import Scorer
from worker.runtime.devices import device
from worker.training.task import Figures

# Enough inputs to find one with the reference or the answer that a metric needs.
_PROBES = 8


class QuestionScorer:
    """Scores a model's questions while it is being trained."""

    def __init__(self, scoring: ScoringSettings, corpus: Sequence[Input]) -> None:
        # These questions seldom come again, so they would only swell the cache.
        self._scorer = Scorer(scoring, lambda: corpus, cache=False)
        self._language = scoring.language
        self.signature = "|".join(f"({info.signature})" for info in self._scorer.infos.values())

    def _score(
        self,
        inputs: Sequence[Input],
        questions: Sequence[str],
        pulse: Callable[[], None] = lambda: None,
    ) -> dict[str, list[Score]]:
        # A metric is as it is reported elsewhere, whatever the precision of training.
        with torch.autocast(device(), enabled=False):
            return self._scorer.score(as_items(inputs, questions), lambda done, total: pulse())

    def _check(self, inputs: Sequence[Input], use: str) -> None:
        """Refuse a metric that scores nothing, such as one whose model lacks the language."""
        stand_in = profile(self._language).samples.shortest_question
        probes = [next(iter(source.references), stand_in) for source in inputs]
        for column, scores in self._score(inputs, probes).items():
            if all(score.value is None for score in scores):
                raise QgevalError(f"{column} cannot {use} here: {scores[0].note}.")


class Tracker(QuestionScorer):
    def __init__(
        self, settings: TrainingSettings, language: Language, corpus: Sequence[Input]
    ) -> None:
        super().__init__(settings.scoring_of(settings.tracked_metrics, language), corpus)

    def check(self, inputs: Sequence[Input]) -> None:
        fullest = sorted(inputs, key=lambda one: (not one.references, one.answer_start is None))
        self._check(fullest[:_PROBES], "be tracked")

    def figures(
        self, inputs: Sequence[Input], questions: Sequence[str], pulse: Callable[[], None]
    ) -> Figures:
        """Each metric's mean, and the number of questions that it could not score, if any."""
        figures = {}
        for column, scores in self._score(inputs, questions, pulse).items():
            values = [score.value for score in scores if score.value is not None]
            if values:
                figures[column] = fmean(values)
            if len(values) < len(scores):
                figures[column + UNSCORED] = len(scores) - len(values)
        return figures


def as_items(inputs: Sequence[Input], questions: Sequence[str]) -> list[Item]:
    return [Item(source, "trained", text) for source, text in zip(inputs, questions, strict=True)]

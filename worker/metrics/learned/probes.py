"""A language's sample questions, whose scores show if an upgrade changed a predictor's input."""

from collections.abc import Sequence

import numpy as np

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.tables.records import Input, Item
from worker.metrics.cases import case_of
from worker.metrics.learned.features import text_table
from worker.metrics.results import ScoreSource

TEXT = "text features"
# Wide enough for another processor's rounding.
_TOLERANCE = 1e-3

Probed = dict[str, list[float | None]]


def probe_text(language: Language) -> Probed:
    cases = [case_of(item, ("passage", "answer")) for item in _items(language)]
    return {TEXT: [*text_table(cases, language).ravel().tolist()]}


def probe_metrics(scorer: ScoreSource, language: Language) -> Probed:
    scores = scorer.score(_items(language))
    return {name: [score.value for score in column] for name, column in scores.items()}


def reproduce(then: Sequence[float | None], now: Sequence[float | None]) -> bool:
    old, new = np.array(then, np.float64), np.array(now, np.float64)
    return len(old) == len(new) and np.allclose(new, old, _TOLERANCE, _TOLERANCE, equal_nan=True)


def _items(language: Language) -> list[Item]:
    samples = profile(language).samples
    answer_start = samples.passage.index(samples.answer)
    source = Input("", samples.passage, samples.answer, answer_start, (samples.reference,))
    return [Item(source, "", question) for question in samples.questions]

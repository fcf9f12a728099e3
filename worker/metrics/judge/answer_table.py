"""The judge's answers about a file of items, gathered into one table."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import astuple

import pandas as pd

from qgeval.tables.judge_answers import ANSWER_COLUMNS, JudgeAnswer
from qgeval.tables.records import Item
from worker.metrics.judge.judge import Judge


class AnswerTable:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._answers: list[tuple[tuple[str, str, int], JudgeAnswer]] = []

    def add(self, items: Sequence[Item], answers: Sequence[Sequence[JudgeAnswer]]) -> None:
        for item, own in zip(items, answers, strict=True):
            key = item.input.input_id, item.system, item.rank
            self._answers += [(key, answer) for answer in own]

    def frame(self) -> pd.DataFrame:
        rows = []
        for key, answer in self._answers:
            rows.append((*key, *astuple(answer), self._judge.infos[answer.metric].signature))
        return pd.DataFrame(rows, columns=ANSWER_COLUMNS).astype({"value": float})

    def notes(self) -> Counter[str]:
        notes: Counter[str] = Counter()
        unweighted = self._judge.unweighted
        for _, answer in self._answers:
            notes["answers for which the passage was cut to fit the judge"] += answer.passage_cut
            if answer.response and answer.metric in unweighted:
                notes["answers not weighted, as the service gives no probabilities for them"] += 1
        return +notes

    def missing_choices(self, score_columns: Collection[str]) -> Counter[tuple[str, str]]:
        """By column and reason. Choices have no scores among which to count them."""
        choices = (answer for _, answer in self._answers if answer.metric not in score_columns)
        return Counter((answer.metric, answer.note) for answer in choices if not answer.response)

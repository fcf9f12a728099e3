"""Tables about single questions that many raters answered, and about their options."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qgeval.analysis.data import Floats, Mask, Ratings, cross
from qgeval.analysis.item_analysis import (
    FEWEST_ANSWERS,
    RARELY_CHOSEN,
    difficulty,
    discrimination,
    rest_scores,
)
from qgeval.reports.dataset import KEY, Dataset
from qgeval.reports.rows import Rows
from qgeval.responses.answer import OPTION
from qgeval.responses.criterion import Value
from qgeval.text.answer_keys import option_named

COLUMNS = {
    "answer_items": "criterion input_id system rank question answers difficulty difficulty_low "
    "difficulty_high discrimination discrimination_low discrimination_high note distractors "
    "failing_distractors",
    "answer_options": "criterion input_id system rank option is_key count share discrimination "
    "discrimination_low discrimination_high flaw",
}
RARE, BEATS_KEY = "rarely chosen", "discriminates better than the key"


def add_items(
    rows: Rows, dataset: Dataset, criterion: str, right: Ratings, options: list[list[str]]
) -> None:
    places = pd.Series(right.item).groupby(right.item).indices
    enough = {item: at for item, at in places.items() if len(at) >= FEWEST_ANSWERS}
    if not enough:
        return
    rest = _rest_scores(right)
    answers = dataset.coded[criterion].responses
    items: list[Any] = dataset.items.to_dict("records")
    for code, at in enough.items():
        index = int(str(code))
        item, is_right = items[index], right.value[at] == 1
        keys = {"criterion": criterion} | {name: item[name] for name in KEY}
        chosen = _chosen_options([answers[row] for row in at], options[index])
        offered = _offered(chosen, options[index])
        right_ones = {*chosen[is_right], option_named(item.get("answer", ""), offered)}
        own_options = _option_rows(offered, right_ones, chosen, is_right, rest[at])
        for option in own_options:
            rows.add("answer_options", **keys, **option)
        share, separation = difficulty(is_right), discrimination(is_right, rest[at])
        rows.add(
            "answer_items",
            **keys,
            question=item.get("question", ""),
            answers=len(at),
            difficulty=share.estimate,
            difficulty_low=share.low,
            difficulty_high=share.high,
            discrimination=separation.estimate,
            discrimination_low=separation.low,
            discrimination_high=separation.high,
            note=separation.note,
            distractors=sum(not option["is_key"] for option in own_options),
            failing_distractors=sum(bool(option["flaw"]) for option in own_options),
        )


def _rest_scores(right: Ratings) -> Floats:
    """For each row. An answer that several systems share counts once towards a rater's score."""
    answer = cross(right.question, right.rater)
    first_rows = np.unique(answer, return_index=True)[1]
    return rest_scores(right[first_rows])[answer]


def _chosen_options(answers: Sequence[Value], options: list[str]) -> NDArray[np.object_]:
    """Empty where none was chosen. Answers from elsewhere may name an option by its letter."""
    texts = [answer["text"] if answer["by"] == OPTION else "" for answer in answers]
    named = {text: option_named(text, options) or text for text in set(texts) if text}
    return np.array([named.get(text, "") for text in texts], dtype=object)


def _offered(chosen: NDArray[np.object_], options: list[str]) -> list[str]:
    """The item's options, or else those that somebody chose."""
    seen = set(chosen) - {""}
    return options if options and seen <= set(options) else sorted(seen)


def _option_rows(
    offered: list[str],
    right_ones: set[Any],
    chosen: NDArray[np.object_],
    is_right: Mask,
    rest: Floats,
) -> list[dict[str, Any]]:
    of_the_key = discrimination(is_right, rest).estimate
    found = []
    for option in offered:
        chose = chosen == option
        separation = discrimination(chose, rest)
        is_key = option in right_ones
        found.append(
            {
                "option": option,
                "is_key": is_key,
                "count": int(chose.sum()),
                "share": chose.mean(),
                "discrimination": separation.estimate,
                "discrimination_low": separation.low,
                "discrimination_high": separation.high,
                "flaw": "" if is_key else _flaw(chose.mean(), separation.estimate, of_the_key),
            }
        )
    return found


def _flaw(share: float, separation: float, of_the_key: float) -> str:
    # The correlation of an option that a handful chose says little, so this comes first.
    if share < RARELY_CHOSEN:
        return RARE
    return BEATS_KEY if separation > max(of_the_key, 0) else ""

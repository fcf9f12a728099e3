"""A model judge's answers: a table that lies beside the scores, and never among the ratings."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.tables.formulas import unescape

SUFFIX = ".judge.csv"
FIRST_WINS, SECOND_WINS, NEITHER_WINS = "first", "second", "tie"


class JudgeAnswer(NamedTuple):
    """One answer on one criterion. A comparison belongs to the item that was shown first."""

    # The judge's column, such as `judge_fluency`.
    metric: str
    criterion: str
    # In a comparison: the system that was shown second.
    other_system: str = ""
    # A point of the scale, a choice's label, or the winner. Empty if `note` says why there is none.
    response: str = ""
    # The point, or 1 for a win of the first, 0.5 for a tie and 0 for a loss; perhaps weighted.
    value: float | None = None
    rationale: str = ""
    passage_cut: bool = False
    note: str = ""


ANSWER_COLUMNS = ("input_id", "system", "rank", *JudgeAnswer._fields, "signature")


def answers_path(scores: str | Path) -> Path:
    return Path(scores).with_suffix(SUFFIX)


def read_answers(path: Path) -> pd.DataFrame:
    try:
        return pd.concat(_typed_chunks(path), ignore_index=True)
    except (ValueError, OSError):
        raise QgevalError(f"{path} is not as qgeval wrote it. Score again, or remove it.") from None


def _typed_chunks(path: Path) -> Iterator[pd.DataFrame]:
    options = {"usecols": list(ANSWER_COLUMNS), "dtype": str, "na_filter": False}
    with pd.read_csv(path, chunksize=100_000, **options) as chunks:  # type: ignore[call-overload]
        for chunk in chunks:
            texts = chunk.map(unescape).astype(str)
            yield texts.assign(
                rank=texts["rank"].astype(int),
                value=pd.to_numeric(texts["value"]).astype(float),
                passage_cut=texts["passage_cut"].str.lower() == "true",
            )

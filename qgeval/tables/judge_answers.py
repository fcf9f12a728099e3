"""A model judge's answers: a table that lies beside the scores, and never among the ratings."""

from dataclasses import dataclass, fields
from pathlib import Path

SUFFIX = ".judge.csv"
FIRST_WINS, SECOND_WINS, NEITHER_WINS = "first", "second", "tie"


@dataclass(frozen=True, slots=True)
class JudgeAnswer:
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


ANSWER_COLUMNS = (
    "input_id",
    "system",
    "rank",
    *(one.name for one in fields(JudgeAnswer)),
    "signature",
)


def answers_path(scores: str | Path) -> Path:
    return Path(scores).with_suffix(SUFFIX)

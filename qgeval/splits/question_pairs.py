"""Labelled pairs of questions: reading them, and splitting them for training."""

from collections.abc import Sequence
from dataclasses import dataclass

from qgeval.errors import QgevalError
from qgeval.splits.groups import split_linked
from qgeval.splits.inputs import plain
from qgeval.tables.cells import CellError, to_truth
from qgeval.tables.columns import Layout
from qgeval.tables.records import Input
from qgeval.tables.source import Source
from qgeval.tables.table import open_tables

_PAIRS = Layout(
    "question pairs",
    ("question1", "question2", "label"),
    {
        "question1": ("question_1", "sentence1", "text1"),
        "question2": ("question_2", "sentence2", "text2"),
        "label": ("is_duplicate", "is_paraphrase", "paraphrase"),
    },
)


@dataclass(frozen=True, slots=True)
class Pair:
    """A question, whether it fits, and what it is judged against."""

    question: str
    label: bool
    reference: str
    source: Input | None = None


def read_pairs(source: Source) -> list[Pair]:
    pairs = []
    with open_tables(source, _PAIRS, {}, None) as tables:
        for table in tables:
            for number, cells in table.rows():
                first, second, label = (cells[table.known[n]].strip() for n in _PAIRS.required)
                if not (first and second and label):
                    raise table.error("a pair needs two questions and a label.", number)
                try:
                    pairs.append(Pair(first, bool(to_truth(label, "label")), second))
                except CellError as error:
                    raise table.error(str(error), number) from None
    if len({pair.label for pair in pairs}) < 2:
        raise QgevalError("The question pairs need both paraphrases (1) and others (0).")
    return pairs


def split_pairs(pairs: Sequence[Pair], seed: int) -> Sequence[list[Pair]]:
    """No question is in two splits."""
    distinct = list(dict.fromkeys(pairs))
    parts = split_linked(distinct, lambda pair: [plain(pair.question), plain(pair.reference)], seed)
    if parts is None:
        raise QgevalError("The question pairs need at least 3 groups that share no question.")
    return parts

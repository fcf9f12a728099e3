"""Inputs and items as the readers, the workers and the database hand them to each other."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

ItemStatus = Literal["kept", "dropped", "failed"]
# The further column of an item whose generator did not read all of the passage.
CHARACTERS_CUT = "characters_cut"
CUT_NOTE = "inputs whose text the model read only in part"
# The further column of an item that is a copy of another document's question.
SOURCE_DOCUMENT = "source_document"
KNOWN_COLUMNS = ("input_id", "passage_id", "document_id", "reference")


class Reason(StrEnum):
    """Why a row of a ratings table does not count, or counts without a rater."""

    # An earlier criterion failed.
    NOT_ASKED = "not asked"
    # The item has no answer to judge, or the rater could not judge an earlier criterion.
    NOT_APPLICABLE = "not applicable"
    CANNOT_JUDGE = "cannot judge"
    # An optional text.
    LEFT_EMPTY = "left empty"
    EXCLUDED = "rater excluded"
    UNFINISHED = "workload not finished"
    # In a team: some of the task's passes are still to do.
    TASK_UNFINISHED = "task not finished"
    LATE = "places already refilled"
    REPEAT = "repeat"
    CHECK = "quality check"
    # Outputs that are the same tie without being shown. Such a row counts.
    IDENTICAL = "identical outputs"


@dataclass(frozen=True, slots=True)
class Input:
    input_id: str
    context: str
    answer: str = ""
    # Where `answer` starts in `context`; None when it does not occur there.
    answer_start: int | None = None
    references: tuple[str, ...] = ()
    passage_id: str = ""
    document_id: str = ""
    extra: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> dict[str, str]:
        """Its cells besides the passage and the answer, without the empty ones."""
        reference = self.references[0] if self.references else ""
        cells = (self.input_id, self.passage_id, self.document_id, reference)
        known = dict(zip(KNOWN_COLUMNS, cells, strict=True))
        return {name: text for name, text in (self.extra | known).items() if text}


@dataclass(frozen=True, slots=True)
class Item:
    """One system's question for one input.

    An item that has its own answer carries it in its own copy of the input.
    """

    input: Input
    system: str
    question: str
    rank: int = 1
    status: ItemStatus = "kept"
    # Why the item was dropped or failed.
    reason: str = ""
    # The model's output before post-processing, where that differs from `question`.
    raw: str = ""
    extra: dict[str, str] = field(default_factory=dict)


def count_cut(items: Iterable[Item]) -> int:
    """How many inputs got their questions from only a part of their passage."""
    cut = (item for item in items if CHARACTERS_CUT in item.extra and item.status != "failed")
    return len({item.input.input_id for item in cut})

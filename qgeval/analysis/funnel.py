"""How many generated questions each stage of the document pipeline lets through."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

# The reason of a kept item that is a copy of another document's question.
RELATED = "related, from another document"


class Drop(StrEnum):
    """Why a question was dropped, in the order of the stages."""

    CUT_OFF = "cut off at the token limit"
    GARBLED = "letters missing from the vocabulary"
    UNANSWERABLE = "unanswerable"
    UNTRACED = "answer not in the document"
    TOXIC = "toxic"
    DUPLICATE = "near-duplicate"


@dataclass(frozen=True, slots=True)
class Stage:
    reason: str
    dropped: int
    remaining: int


@dataclass(frozen=True, slots=True)
class Funnel:
    documents: int
    # Kept and dropped questions. Failed items hold no question.
    generated: int
    stages: tuple[Stage, ...]
    kept: int
    failed: int
    # Copies of other documents' questions. As in the paper, no other figure counts them.
    related: int
    # Sankar and Dong's dropout: the share of generated questions that the reader could not answer.
    # Both rates are None when there is nothing to divide by.
    dropout_rate: float | None
    documents_per_100_questions: float | None


def funnel(counts: Mapping[tuple[str, str], int], documents: int, *, reader: bool = True) -> Funnel:
    """Summarise one system's run from its numbers of items by (status, reason).

    Without the `reader` stage there is no dropout rate.
    """
    related = counts.get(("kept", RELATED), 0)
    kept = sum(count for (status, _), count in counts.items() if status == "kept") - related
    failed = sum(count for (status, _), count in counts.items() if status == "failed")
    dropped = {reason: count for (status, reason), count in counts.items() if status == "dropped"}
    generated = remaining = kept + sum(dropped.values())
    stages = []
    for reason in dict.fromkeys([*map(str, Drop), *sorted(dropped)]):
        if dropped.get(reason):
            remaining -= dropped[reason]
            stages.append(Stage(reason, dropped[reason], remaining))
    return Funnel(
        documents=documents,
        generated=generated,
        stages=tuple(stages),
        kept=kept,
        failed=failed,
        related=related,
        dropout_rate=dropped.get(Drop.UNANSWERABLE, 0) / generated
        if generated and reader
        else None,
        documents_per_100_questions=100 * documents / kept if kept else None,
    )

"""A study's judgements as the rows of comparisons.csv or of rankings.csv."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from annotations.domain.results.item_rows import ItemKey, Row
from annotations.domain.results.judgements import Judgement, JudgementCells, read_judgements
from annotations.models import Study
from qgeval.responses.criterion import Value
from qgeval.responses.pairwise import FIRST, NEITHER, SECOND
from qgeval.tables.csv_text import csv_chunks
from qgeval.tables.records import Reason

_WINNERS = {FIRST: "a", SECOND: "b", NEITHER: "tie"}
_LAST_COLUMNS = (*JudgementCells._fields, "earlier_values", "source")


class _Pair(NamedTuple):
    input_id: str
    system_a: str
    system_b: str
    rank_a: int
    rank_b: int
    passage_id: str | None
    document_id: str | None
    winner: str | None


def comparisons_csv(study: Study, reasons: Counter[str]) -> Iterator[bytes]:
    """`reasons` counts the judgements by why they do not count; those that do, under ""."""
    return csv_chunks(_Pair._fields + _LAST_COLUMNS, _pair_rows(study, reasons))


def rankings_csv(study: Study, reasons: Counter[str]) -> Iterator[bytes]:
    """`reasons` counts the judgements, each of which has a row for every item in it."""
    header = (*ItemKey._fields, "place", *_LAST_COLUMNS, "position_shown")
    return csv_chunks(header, _place_rows(study, reasons))


def _pair_rows(study: Study, reasons: Counter[str]) -> Iterator[Row]:
    for judgement in read_judgements(study):
        earlier = [_WINNERS.get(value, Reason.CANNOT_JUDGE) for value in judgement.earlier_values]
        _count(judgement, reasons)
        for pair in _pairs(judgement):
            yield *pair, *judgement.cells, " > ".join(earlier), study.source


def _pairs(judgement: Judgement) -> Iterator[_Pair]:
    if judgement.is_automatic_tie:
        pairs = list(combinations(judgement.shown[0], 2))
        value = NEITHER
    else:
        pairs = list(product(judgement.shown[0], judgement.shown[1]))
        value = judgement.value
    for first, second in pairs:
        yield _Pair(
            input_id=first.input_id,
            system_a=first.system,
            system_b=second.system,
            rank_a=first.rank,
            rank_b=second.rank,
            passage_id=first.passage_id,
            document_id=first.document_id,
            winner=_WINNERS.get(value),
        )


def _place_rows(study: Study, reasons: Counter[str]) -> Iterator[Row]:
    """A judgement's rows come in the order in which its questions were shown."""
    for judgement in read_judgements(study):
        _count(judgement, reasons)
        places = [1] if judgement.is_automatic_tie else judgement.value
        for position, alike in enumerate(judgement.shown):
            place = places[position] if places else None
            earlier = [_earlier_place(value, position) for value in judgement.earlier_values]
            cells = judgement.cells
            if cells.counts and len(alike) > 1:
                cells = cells._replace(reason=Reason.IDENTICAL)
            for item in alike:
                yield *item, place, *cells, " > ".join(earlier), study.source, position + 1


def _earlier_place(places: Value, position: int) -> str:
    return Reason.CANNOT_JUDGE if places is None else str(places[position] or "-")


def _count(judgement: Judgement, reasons: Counter[str]) -> None:
    if not judgement.is_automatic_tie:
        reasons["" if judgement.cells.counts else judgement.cells.reason] += 1

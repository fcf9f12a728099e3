"""An imported study's judgements, as the rows of its export and as an item's wins and losses."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from annotations.domain.rating.responses import Response, read_responses
from annotations.domain.results.item_rows import KEY_FIELDS, ItemKey, Row, key_of
from annotations.models import Item, Study
from qgeval.analysis.preferences.data import BETWEEN, TIE
from qgeval.tables.csv_text import csv_chunks
from qgeval.tables.records import Reason

_PAIR_COLUMNS = (
    *("input_id", "system_a", "system_b", "rank_a", "rank_b"),
    *("passage_id", "document_id", "winner"),
)
_PLACE_COLUMNS = (*ItemKey._fields, "place", "position_shown")
_WINNERS = {1.0: "a", 0.0: "b", TIE: "tie"}
# For a row that does not count, such as an attention check's.
_NO_ITEM = ItemKey(input_id="", system="", rank=1)


def imported_judgements_csv(study: Study, reasons: Counter[str]) -> Iterator[bytes]:
    """`reasons` counts the judgements by why they do not count; those that do, under ""."""
    header = [*(_PAIR_COLUMNS if study.task == "pairwise" else _PLACE_COLUMNS)]
    header += ["task_id", "criterion", "counts", "reason", "source", "rater"]
    rows = _rows(study, reasons)
    if study.imported_responses.exclude(rater="").exists():
        return csv_chunks(header, rows)
    return csv_chunks(header[:-1], (row[:-1] for row in rows))


def imported_outcomes(own: Response, judgement: list[Response]) -> Iterator[tuple[int, float]]:
    """Each rival's id, with this response's outcome against it. None if nothing was answered."""
    if all(response.value is None for response in judgement):
        return
    for other in judgement:
        if other.task != own.task:
            yield other.task.item_ids[0], _outcome(own, other)


def _rows(study: Study, reasons: Counter[str]) -> Iterator[Row]:
    items = Item.objects.filter(pk__in=study.study_items.values("item"))
    keys = {row.pk: key_of(row) for row in items.values_list("pk", *KEY_FIELDS, named=True)}
    positions = study.imported_responses.order_by("pk").values_list("cell", flat=True).iterator()
    for key, group in groupby(read_responses(study), lambda one: one.task.imported_key):
        task_id, _, copy = key.partition("-")
        responses = list(group)
        first = responses[0]
        if not copy and any(one.rater or one.reason != Reason.IDENTICAL for one in responses):
            reasons["" if first.counts else first.reason or "no reason given"] += 1
        shown = [keys[one.task.item_ids[0]] if one.task.items else _NO_ITEM for one in responses]
        if study.task == "pairwise":
            winner = None if first.value is None else _WINNERS[_outcome(*responses)]
            yield *_pair_cells(*shown), winner, *_last_cells(task_id, first, study)
        else:
            for item, response in zip(shown, responses, strict=True):
                place = None if response.value is None else f"{response.value:g}"
                yield *item, place, next(positions), *_last_cells(task_id, response, study)


def _outcome(own: Response, other: Response) -> float:
    own_place, other_place = own.value or BETWEEN, other.value or BETWEEN
    return TIE if own_place == other_place else float(own_place < other_place)


def _pair_cells(first: ItemKey, second: ItemKey) -> Row:
    return (
        first.input_id,
        first.system,
        second.system,
        first.rank,
        second.rank,
        first.passage_id,
        first.document_id,
    )


def _last_cells(task_id: str, response: Response, study: Study) -> Row:
    return (
        task_id,
        response.criterion,
        response.counts,
        response.reason,
        study.source,
        response.rater,
    )

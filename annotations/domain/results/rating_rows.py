"""Every stored rating of a study as a row of the long ratings table. Read it in a snapshot."""

import json
from array import array
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, TypeVar

from annotations.domain.database import as_text, listed
from annotations.domain.rating.rater_status import reason_not_counting
from annotations.domain.results.item_rows import KEY_COLUMNS, KEY_FIELDS
from annotations.models import Assignment, Item, Question, Step, Study, StudyItem
from qgeval.specs.study import StudySpec
from qgeval.tables.csv_text import csv_cells, line_chunks
from qgeval.tables.records import Reason

T = TypeVar("T")
# The ratings and the history of each of a question's passes, as JSON.
_Passes = tuple[tuple[str | None, str], ...]
# A criterion, its value, why it has none, the pass in which it was given, and earlier values.
_Rating = tuple[str, int | None, Reason | None, int | None, str]

_COLUMNS = (
    *KEY_COLUMNS,
    *("rater", "criterion", "value", "question_id", "counts", "reason"),
    *("seconds", "comment", "broken", "earlier_values", "source"),
)
# The items of this many ratings are looked up at once.
_BATCH = 5000
_NO_STEP = ",,"
_ITEM = Question.Kind.ITEM.value


def ratings_csv(study: Study, reasons: Counter[str]) -> Iterator[bytes]:
    """`reasons` counts the ratings by why they do not count; those that do, under ""."""
    # Lines are joined from stretches that many of them share, which is twice as quick.
    lines = _imported if study.state == Study.State.IMPORTED else _collected
    return line_chunks(chain([csv_cells(_COLUMNS)], lines(study, reasons)))


def _imported(study: Study, reasons: Counter[str]) -> Iterator[str]:
    own = ("rater", "criterion", "value", "question_key", "counts", "reason")
    rest, unknown = f"{_NO_STEP},,{study.source}", _no_item("check", "unknown")
    cells = lru_cache(maxsize=_BATCH)(csv_cells)
    ratings = study.imported_ratings.order_by("pk").values_list("item", *own)
    for batch in _batched(ratings.iterator()):
        items = Item.objects.filter(pk__in=listed({row[0] for row in batch if row[0]}, alone=True))
        keys = {row[0]: csv_cells(row[1:]) for row in items.values_list("pk", *KEY_FIELDS)}
        reasons.update(["" if row[5] else row[6] or "no reason given" for row in batch])
        yield from [f"{keys.get(row[0], unknown)},{cells(row[1:])},{rest}" for row in batch]


def _collected(study: Study, reasons: Counter[str]) -> Iterator[str]:
    assignments = Assignment.objects.filter(rater__study=study).select_related("rater")
    raters = {
        assignment.pk: (assignment.rater.pseudonym, reason_not_counting(assignment))
        for assignment in assignments.iterator()
    }
    source = study.source
    # A question goes by its place in the study, which outlasts a move to another database.
    order = array("q", study.questions.order_by("pk").values_list("pk", flat=True).iterator())

    # Most questions get one of a few combinations of ratings.
    @lru_cache(maxsize=_BATCH)
    def stretches(passes: _Passes, has_answer: bool, reason: Reason | None) -> list[Any]:
        return [
            (why, csv_cells((name, value)), csv_cells((not why, why)), home, csv_cells([earlier]))
            for name, value, own, home, earlier in _ratings(study.spec, passes, has_answer)
            for why in [str(reason or own or "")]
        ]

    for batch in _batched(_questions_rated(study)):
        ids = {key[1] for key, _ in batch}
        items = _items_by_question(ids)
        about = Question.objects.filter(pk__in=listed(ids, alone=True)).values_list(
            "pk", "kind", "answer"
        )
        questions = {pk: (kind, bool(answer)) for pk, kind, answer in about}
        for (assignment, question, is_repeat), steps in batch:
            rater, reason = raters[assignment]
            kind, has_answer = questions[question]
            is_check = kind != _ITEM
            if is_check or is_repeat:
                reason = Reason.CHECK if is_check or reason else Reason.REPEAT
            number = bisect(order, question)
            targets = items.get(question) or [_no_item(kind if is_check else "check", number)]
            notes = [csv_cells(step[5:]) for step in steps]
            passes = tuple([step[3:5] for step in steps])
            for why, rating, counts, home, earlier in stretches(passes, has_answer, reason):
                reasons[why] += len(targets)
                step = _NO_STEP if home is None else notes[home]
                for item in targets:
                    yield f"{item},{rater},{rating},q{number},{counts},{step},{earlier},{source}"


def _questions_rated(study: Study) -> Iterator[tuple[Any, list[Any]]]:
    """Each assignment, question and whether it is a repeat, with its step in every pass."""
    assignments = Assignment.objects.filter(rater__study=study)
    steps = (
        Step.objects.filter(assignment__in=assignments, question__isnull=False)
        .order_by("assignment", "question", "is_repeat", "number")
        .values_list(
            *("assignment", "question", "is_repeat", as_text("ratings"), as_text("history")),
            *("seconds", "comment", "broken"),
        )
    )
    return ((key, list(group)) for key, group in groupby(steps.iterator(), itemgetter(0, 1, 2)))


def _items_by_question(ids: set[int]) -> dict[int, list[str]]:
    # An item that a search never put to raters takes no ratings from a duplicate.
    members = (
        StudyItem.objects.filter(question__in=listed(ids, alone=True))
        .exclude(stage=None)
        .order_by("pk")
    )
    items = defaultdict(list)
    for row in members.values_list("question", *(f"item__{field}" for field in KEY_FIELDS)):
        items[row[0]].append(csv_cells(row[1:]))
    return items


def _ratings(spec: StudySpec, passes: _Passes, has_answer: bool) -> list[_Rating]:
    """One rater's ratings of one question, over all its passes."""
    given = [json.loads(ratings or "null") for ratings, _ in passes]
    homes = {name: place for place, ratings in enumerate(given) for name in ratings or ()}
    found: dict[str | None, _Rating] = {}
    for name, criterion in spec.by_name.items():
        if (home := homes.get(name)) is not None:
            value = given[home][name]
            earlier = [ratings[name] for ratings in json.loads(passes[home][1]) if name in ratings]
            changed = any(before != value for before in earlier)
            written = " > ".join(map(_written, earlier)) if changed else ""
            found[name] = name, value, Reason.CANNOT_JUDGE if value is None else None, home, written
        elif None not in given:
            # Pass rates count "not asked" as a failure, so an unknown must not be called that.
            required = found.get(criterion.requires)
            unknown = required and required[2] not in (None, Reason.NOT_ASKED)
            pointless = criterion.needs_answer and not has_answer
            reason = Reason.NOT_APPLICABLE if unknown or pointless else Reason.NOT_ASKED
            found[name] = name, None, reason, None, ""
    return list(found.values())


def _written(value: int | None) -> str:
    return Reason.CANNOT_JUDGE if value is None else str(value)


def _no_item(kind: str, name: object) -> str:
    return csv_cells((f"{kind}-{name}", f"({kind})", 1, None, None))


def _batched(rows: Iterable[T]) -> Iterator[list[T]]:
    rows = iter(rows)
    while batch := list(islice(rows, _BATCH)):
        yield batch

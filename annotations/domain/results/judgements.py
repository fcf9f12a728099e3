"""Every judgement of a study that compares questions, with the ties of identical ones."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from annotations.domain.rating import places
from annotations.domain.rating.comparisons import StoredComparison, stored_comparisons
from annotations.domain.rating.responses import final_responses, read_responses
from annotations.domain.results.item_rows import KEY_FIELDS, ItemKey, key_of
from annotations.models import Item, Step, Study, Task
from qgeval.responses.criterion import Value
from qgeval.tables.records import Reason


class JudgementCells(NamedTuple):
    """The columns that comparisons.csv and rankings.csv share."""

    rater: str
    criterion: str
    # The same in every order of a comparison.
    task_id: str
    counts: bool
    reason: str
    seconds: float | None = None
    comment: str = ""
    broken: bool | None = None


class Judgement(NamedTuple):
    # For each position, the items that look like the question there.
    shown: list[list[ItemKey]]
    cells: JudgementCells
    value: Value = None
    earlier_values: Sequence[Value] = ()

    @property
    def is_automatic_tie(self) -> bool:
        return len(self.shown) == 1


def read_judgements(study: Study) -> Iterator[Judgement]:
    """Read them in a snapshot."""
    items = Item.objects.filter(pk__in=study.study_items.values("item"))
    keys = {row.pk: key_of(row) for row in items.values_list("pk", *KEY_FIELDS, named=True)}
    comparisons = stored_comparisons(study)
    yield from _by_raters(study, comparisons, keys)
    yield from _automatic_ties(study, comparisons, keys)


def _by_raters(
    study: Study, comparisons: list[StoredComparison], keys: Mapping[int, ItemKey]
) -> Iterator[Judgement]:
    names = {order.task: f"c{one.number}" for one in comparisons for order in one.orders}
    shown_in_checks = {}
    checks = study.tasks.exclude(kind=Task.Kind.ITEM).order_by("pk")
    for number, check in enumerate(checks.iterator(), 1):
        names[check.pk] = f"{check.kind}-{number}"
        # A check belongs to no item.
        shown_in_checks[check.pk] = [
            [ItemKey(input_id=names[check.pk], system=f"({check.kind} {at + 1})", rank=1)]
            for at in range(len(check.outputs))
        ]
    for response in chain(read_responses(study), final_responses(study)):
        task = response.task
        assert task.id
        shown = shown_in_checks.get(task.id) or [[keys[pk] for pk in one] for one in task.items]
        cells = JudgementCells(
            rater=response.rater,
            criterion=response.criterion,
            task_id=names[task.id],
            counts=response.counts,
            reason=response.reason,
            seconds=response.seconds,
            comment=response.comment,
            broken=response.broken,
        )
        yield Judgement(shown, cells, response.value, response.earlier_values)


def _automatic_ties(
    study: Study, comparisons: list[StoredComparison], keys: Mapping[int, ItemKey]
) -> Iterator[Judgement]:
    """As many as other comparisons have judgements so far, so that they weigh no more or less."""
    judged = _count_judged(study)
    identical = [comparison for comparison in comparisons if not comparison.is_shown]
    remainder = 0
    for comparison in identical:
        # The mean number of judgements need not be whole, so what is left is carried forward.
        ties, remainder = divmod(remainder + judged, len(comparisons) - len(identical))
        shown = [[keys[pk] for pk in comparison.item_ids]]
        for criterion in study.spec.criteria:
            if criterion.needs_answer and not comparison.has_answer:
                continue
            for tie in range(1, ties + 1):
                cells = JudgementCells(
                    rater="",
                    criterion=criterion.name,
                    task_id=f"c{comparison.number}-{tie}",
                    counts=True,
                    reason=Reason.IDENTICAL,
                )
                yield Judgement(shown, cells)


def _count_judged(study: Study) -> int:
    counting = places.counting(study.pk)
    if study.spec.is_team:
        return Step.objects.filter(assignment__in=counting, response_group__isnull=False).count()
    return sum(len(tasks) for tasks in counting.values_list("workload__task_ids", flat=True))

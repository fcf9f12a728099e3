"""What raters wrote: comments on questions, reports of broken items, and closing feedback."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Q
from typing_extensions import TypedDict

from annotations.domain.rating.page_order import DONE
from annotations.models import Assignment, Rater, Step, Study, TaskItem
from annotations.models.raters import REMARKED


class RemarkedItem(TypedDict):
    id: int
    input_id: str
    system: str
    rank: int


class Remark(TypedDict):
    """`about` is `item`, a kind of check, or `study` for closing feedback."""

    rater: str
    about: str
    # The number that this rater saw on the screen. None for closing feedback.
    number: int | None
    question: str
    items: list[RemarkedItem]
    comment: str
    broken: bool


class RemarkSource(NamedTuple):
    """Enough to count and page through remarks without loading them."""

    rater_id: int
    # None for closing feedback.
    step_id: int | None = None
    feedback: str = ""


def remarks_of(study: Study) -> list[RemarkSource]:
    """Rater by rater, the latest first."""
    sources = []
    finished = Assignment.objects.filter(Q(page=DONE) | Q(answered__gt=0), rater__study=study)
    for rater_id, answers in finished.values_list("rater", "answers"):
        for page, _, answer in answers:
            if page == "feedback":
                sources.append(RemarkSource(rater_id, feedback=answer))
    steps = Step.objects.filter(REMARKED, assignment__rater__study=study).order_by("-pk")
    for rater_id, step_id in steps.values_list("assignment__rater", "pk"):
        sources.append(RemarkSource(rater_id, step_id))
    return sorted(sources, key=lambda source: -source.rater_id)


def describe_remarks(sources: list[RemarkSource]) -> list[Remark]:
    raters = Rater.objects.in_bulk({source.rater_id for source in sources})
    step_ids = [source.step_id for source in sources if source.step_id]
    steps = Step.objects.select_related("task").in_bulk(step_ids)
    items = _items_by_task(step.task_id for step in steps.values())
    remarks = []
    for source in sources:
        remark = Remark(
            rater=raters[source.rater_id].pseudonym,
            about="study",
            number=None,
            question="",
            items=[],
            comment=source.feedback,
            broken=False,
        )
        if source.step_id is not None:
            step = steps.get(source.step_id)
            if step is None or step.task is None:
                # Its rater has withdrawn since the remarks were listed.
                continue
            remark["about"] = step.task.kind
            remark["number"] = step.number
            remark["question"] = "\n".join(output["question"] for output in step.task.outputs)
            remark["items"] = items[step.task.pk]
            remark["comment"] = step.comment
            remark["broken"] = step.broken
        remarks.append(remark)
    return remarks


def _items_by_task(task_ids: Iterable[int | None]) -> dict[int, list[RemarkedItem]]:
    shown = TaskItem.objects.filter(task__in=set(task_ids)).exclude(stage=None).order_by("pk")
    rows = shown.values_list("task", "item", "item__input__key", "item__system__name", "item__rank")
    items = defaultdict(list)
    for task_id, item_id, input_id, system, rank in rows:
        items[task_id].append(RemarkedItem(id=item_id, input_id=input_id, system=system, rank=rank))
    return items

"""Correcting and deleting a project's inputs, with all that was made from them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Min, QuerySet
from pydantic import Field

from annotations.domain.accounts.access import require
from annotations.domain.accounts.members import end_previews
from annotations.domain.database import batches, listed, locked
from annotations.domain.items import item_storage
from annotations.domain.items.related import items_from
from annotations.domain.items.tallies import tallying
from annotations.models import Input, Item, Job, Project, StudyItem, System, Task
from qgeval.errors import QgevalError
from qgeval.specs.base import Spec, SpecError
from qgeval.tables import limits
from qgeval.tables.answers import locate_answer
from qgeval.tables.inputs import passage_id_of
from qgeval.tables.records import SOURCE_DOCUMENT

_JOBS_READING_INPUTS = (Job.Kind.GENERATE, Job.Kind.SCORE, Job.Kind.IMPORT)


class InputCorrection(Spec):
    """What is left out stays as it is."""

    context: str = Field("", max_length=limits.TEXT_FILE_CHARACTERS, title="Passage")
    answer: str = Field("", max_length=limits.CELL_CHARACTERS, title="Answer")
    references: tuple[str, ...] = Field((), title="Reference questions", description="One a line.")


def correctable_values(row: Input) -> dict[str, Any]:
    return {"context": row.passage.text, "answer": row.answer, "references": row.references}


@transaction.atomic
def correct_input(user: User, row: Input, values: Mapping[str, Any]) -> Input:
    """A new passage holds for every input that shares the old one."""
    require(user, row.project)
    project = locked(row.project)
    row = locked(row)
    given = InputCorrection.parse(values).model_dump(mode="json", exclude_unset=True)
    before = correctable_values(row)
    changes = {name: value for name, value in given.items() if value != before[name]}
    if "context" in changes:
        _replace_passage(project, row, changes["context"])
        row.refresh_from_db()
    if "answer" in changes:
        _replace_answer(project, row, changes["answer"])
    if "references" in changes:
        _replace_references(project, row, changes["references"])
    return Input.objects.get(pk=row.pk)


def delete_input(user: User, row: Input) -> None:
    _delete(user, row.project, row.project.inputs.filter(pk=row.pk))


def delete_all_inputs(user: User, project: Project) -> None:
    _delete(user, project, project.inputs.all())


@transaction.atomic
def _delete(user: User, project: Project, inputs: QuerySet[Input]) -> None:
    require(user, project)
    items = _release_items(locked(project), inputs)
    passage_ids = set(inputs.values_list("passage", flat=True))
    passage_ids.update(items.values_list("passage", flat=True))
    items.delete()
    inputs.delete()
    delete_unused_passages(project, passage_ids)


def _replace_passage(project: Project, row: Input, context: str) -> None:
    if not context.strip():
        raise SpecError({"context": "write the passage, or delete the input instead"})
    old = row.passage_id
    sharing = project.inputs.filter(passage=old)
    items = _release_items(project, sharing)
    passage_ids = {old, *items.values_list("passage", flat=True)}
    items.exclude(system__kind=System.Kind.UPLOAD).delete()
    _, record = next(item_storage.input_records(sharing))
    passage_id = record.passage_id or passage_id_of(context)
    record = replace(record, context=context, passage_id=passage_id)
    (new,) = item_storage.store_passages(project, [record])
    for one in [*items.filter(passage=old), *sharing]:
        one.passage_id = new
        one.answer_start = locate_answer(context, one.answer, one.answer_start)
        one.save(update_fields=["passage", "answer_start"])
    delete_unused_passages(project, passage_ids)


def _replace_answer(project: Project, row: Input, answer: str) -> None:
    own = project.inputs.filter(pk=row.pk)
    items = _release_items(project, own)
    items.exclude(system__kind=System.Kind.UPLOAD).delete()
    start = locate_answer(row.passage.text, answer, row.answer_start)
    # An uploaded question may have come with an answer of its own, which it keeps.
    items.filter(passage=row.passage_id, answer=row.answer).update(
        answer=answer, answer_start=start
    )
    own.update(answer=answer, answer_start=start)


def _replace_references(project: Project, row: Input, references: list[str]) -> None:
    own = project.inputs.filter(pk=row.pk)
    items = _release_items(project, own)
    items.filter(system__kind=System.Kind.REFERENCES).delete()
    items.filter(references=row.references).update(references=references)
    own.update(references=references)


def _release_items(project: Project, inputs: QuerySet[Input]) -> QuerySet[Item]:
    """The inputs' items, stripped of their scores, provided that nothing else rests on them."""
    require_unused(project, inputs)
    end_previews([project])
    items = items_from(project, inputs)
    project.systems.filter(pk__in=items.values("system")).update(figures={})
    item_ids = list(items.values_list("pk", flat=True))
    for metric in project.metrics.all():
        for some in batches(item_ids):
            with tallying(metric, some):
                metric.scores.filter(item__in=listed(some)).delete()
            metric.answers.filter(item__in=listed(some)).delete()
    return items


def require_unused(project: Project, inputs: QuerySet[Input]) -> None:
    job = project.jobs.filter(kind__in=_JOBS_READING_INPUTS, state__in=Job.ACTIVE).first()
    if job:
        raise QgevalError(f"The job “{job.title}” uses the inputs. Wait for it, or cancel it.")
    uses = StudyItem.objects.filter(item__in=items_from(project, inputs))
    if use := uses.select_related("study").first():
        is_own = inputs.filter(pk=use.item.input_id).exists()
        key = use.item.input.key if is_own else use.item.extra[SOURCE_DOCUMENT]
        raise QgevalError(
            f"The study {use.study.name} holds questions about the input {key}, "
            "which must therefore stay as it is. Upload a corrected input under a new id."
        )
    first_id = inputs.aggregate(first=Min("pk", default=0))["first"]
    training = project.trainings.filter(pairs="", last_input__gte=first_id).first()
    if training:
        raise QgevalError(
            f"The training {training.name} has learned from these inputs, or is tested on them. "
            "Delete that training first."
        )


def delete_unused_passages(project: Project, ids: set[int]) -> None:
    for model in (Input, Item, Task):
        in_use = model.objects.filter(passage__in=listed(ids, alone=True))
        ids = ids - set(in_use.values_list("passage", flat=True))
    project.passages.filter(pk__in=listed(ids)).delete()

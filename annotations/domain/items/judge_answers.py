"""Storing and reading a model judge's answers, with their rationales."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Count, Q, QuerySet

from annotations.domain.database import digest, insert_rows, listed, listed_rows
from annotations.domain.items.scores import info_of, latest_metrics, signed_metric
from annotations.models import Item, Metric, Project
from annotations.models.material import JudgeAnswer
from qgeval.specs.manifest import MetricInfo
from qgeval.tables import judge_answers as table
from qgeval.tables.csv_text import csv_chunks

_SAID = ("response", "value", "rationale", "passage_cut", "note")
# In the order of the fields of `table.JudgeAnswer`.
_ANSWER = ("metric__name", "criterion", "other_system__name", *_SAID)


@dataclass(frozen=True)
class AnswerCounts:
    """Of one of the judge's columns. `missing` counts by why there is no answer."""

    name: str
    signature: str
    is_choice: bool
    answered: int
    with_rationale: int
    passage_cut: int
    missing: dict[str, int]


def store_answers(
    project: Project,
    name: str,
    info: MetricInfo,
    answers: Mapping[int, Sequence[table.JudgeAnswer]],
    *,
    is_choice: bool,
) -> None:
    """Set those of the items' answers that belong to this column. Call inside a transaction."""
    metric = signed_metric(project, name, info, is_choice=is_choice)
    metric.answers.filter(item__in=listed(list(answers))).delete()
    # A system may have been deleted while its items were being judged.
    present = Item.objects.filter(pk__in=listed(list(answers), alone=True)).order_by("pk")
    systems = {"": None, **dict(project.systems.values_list("name", "pk"))}
    rows = []
    for item_id in present.values_list("pk", flat=True):
        for answer in answers[item_id]:
            if answer.metric == name and answer.other_system in systems:
                about = metric.pk, item_id, answer.criterion, systems[answer.other_system]
                rows.append((*about, *(getattr(answer, field) for field in _SAID)))
    insert_rows(JudgeAnswer, ("metric_id", "item_id", "criterion", "other_system_id", *_SAID), rows)


def has_answers(project: Project, infos: Mapping[str, MetricInfo], item_ids: list[int]) -> bool:
    """Whether the judge with these signatures has itself answered about any of the items."""
    metrics = project.metrics.filter(digest__in=[digest(one.signature) for one in infos.values()])
    answers = JudgeAnswer.objects.filter(metric__in=metrics, item__in=listed(item_ids))
    return answers.filter(note="").exists()


def judge_metrics(project: Project) -> list[Metric]:
    """The judge's columns that have answers, each under its most recent signature."""
    labelled = (one for one in latest_metrics(project).values() if info_of(one).model_labelled)
    return [metric for metric in labelled if metric.answers.exists()]


def answer_counts(project: Project) -> list[AnswerCounts]:
    return [_counts(metric) for metric in judge_metrics(project)]


def answers_by_item(project: Project, items: QuerySet[Item]) -> dict[int, list[table.JudgeAnswer]]:
    found = defaultdict(list)
    for item_id, *cells in _answers(judge_metrics(project), items).values_list("item", *_ANSWER):
        answer = table.JudgeAnswer(*cells)
        found[item_id].append(replace(answer, other_system=answer.other_system or ""))
    return found


def answers_csv(metrics: Sequence[Metric], items: QuerySet[Item]) -> Iterator[bytes]:
    signatures = {metric.pk: info_of(metric).signature for metric in metrics}
    fields = ("metric", "item__input__key", "item__system__name", "item__rank", *_ANSWER)
    stored = _answers(metrics, items).values_list(*fields).iterator()
    rows = ((*cells, signatures[metric_id]) for metric_id, *cells in stored)
    return csv_chunks(table.ANSWER_COLUMNS, rows)


def _answers(metrics: Sequence[Metric], items: QuerySet[Item]) -> QuerySet[JudgeAnswer]:
    answers = JudgeAnswer.objects.filter(metric__in=metrics, item__in=listed_rows(items))
    return answers.order_by("item", "metric", "other_system")


def _counts(metric: Metric) -> AnswerCounts:
    groups: Any = metric.answers.values("note").annotate(
        answered=Count("pk", filter=~Q(response="")),
        missing=Count("pk", filter=Q(response="")),
        explained=Count("pk", filter=~Q(response="") & ~Q(rationale="")),
        cut=Count("pk", filter=Q(passage_cut=True)),
    )
    return AnswerCounts(
        name=metric.name,
        signature=info_of(metric).signature,
        is_choice=metric.is_choice,
        answered=sum(group["answered"] for group in groups),
        with_rationale=sum(group["explained"] for group in groups),
        passage_cut=sum(group["cut"] for group in groups),
        missing=dict(+Counter({group["note"]: group["missing"] for group in groups})),
    )

"""What an archive holds: every model that belongs to a project, but for those named here."""

from functools import cache
from typing import Any

from django.apps import apps
from django.db.models import Field, Model, QuerySet
from pydantic import NonNegativeInt

from annotations.domain.accounts.access import path_to_project
from annotations.domain.accounts.projects import ProjectSpec
from annotations.models import (
    Calibration,
    Chunk,
    Input,
    Item,
    Job,
    Membership,
    Project,
    StagedUpload,
    Training,
)
from annotations.models.projects import MemberInvitation
from annotations.models.prolific import ProlificToken
from qgeval.archive import Header
from qgeval.specs.base import Spec

# Accounts and credentials belong to an instance, and uploads that wait are gone within a day.
LEFT_OUT = (Membership, MemberInvitation, ProlificToken, StagedUpload)
# The kinds of job that are carried, with what their chunks' ids stand for. The others are
# errands, whose settings name users, pages and files of this instance.
CARRIED_JOBS: dict[str, type[Model] | None] = {
    Job.Kind.GENERATE: Input,
    Job.Kind.SCORE: Item,
    Job.Kind.TRAIN: None,
    Job.Kind.CALIBRATE: None,
    Job.Kind.PLAN: None,
    Job.Kind.REPORT: None,
}
# Settings name these as a prefix and an id.
NAMED_BY_ID: dict[str, type[Model]] = {Training.PREFIX: Training, Calibration.PREFIX: Calibration}


class Table(Spec):
    """Each line of its file is a JSON list of these columns. A row's id is its line's number."""

    columns: tuple[str, ...]
    rows: NonNegativeInt


class Contents(Header):
    TITLE = "a project archive"
    format: str = "qgeval-project"
    format_version: int = 2
    # The last migration of the release that wrote it. Format 1 did not say.
    migration: str = "0003_tally_scores"
    project: ProjectSpec
    tables: dict[str, Table]


@cache
def carried_models() -> dict[str, type[Model]]:
    """By name. Jobs come before their chunks, as they are declared."""
    return {
        model.__name__: model
        for model in apps.get_models()
        if path_to_project(model) and model not in (Project, *LEFT_OUT)
    }


def columns_of(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    """All but the row's id, its project, and its links to what is not carried."""
    return {
        field.attname: field
        for field in model._meta.fields
        if not field.primary_key
        if not field.is_relation or field.related_model in carried_models().values()
    }


@cache
def linked_models() -> set[type[Model]]:
    """Those whose ids other rows hold."""
    fields = (one for model in carried_models().values() for one in columns_of(model).values())
    targets = {field.related_model for field in fields if isinstance(field.related_model, type)}
    return targets | set(NAMED_BY_ID.values())


def carried_rows(model: type[Model], project: Project) -> QuerySet[Any]:
    rows = model._default_manager.filter(**{str(path_to_project(model)): project.pk})
    if model is Job:
        rows = rows.filter(kind__in=CARRIED_JOBS)
    elif model is Chunk:
        rows = rows.filter(job__kind__in=CARRIED_JOBS).exclude(job__state=Job.State.DONE)
    return rows.order_by("pk")


def table_file(name: str) -> str:
    return f"tables/{name}.jsonl"

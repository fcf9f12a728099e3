"""Training runs."""

from typing import Any

from pydantic import Field, Json

from annotations.api.calls import Call, File, Page
from annotations.api.operations import Routes
from annotations.domain.descriptions import (
    StudyDetail,
    TrainingData,
    describe_study_fully,
    describe_training,
)
from annotations.domain.jobs import job_control
from annotations.domain.training import trainings
from annotations.models import Project, System, Training
from qgeval.specs.base import Spec
from qgeval.specs.training import TrainingSettings

route = Routes("Training")
_EXAMPLE = {"name": "fine-tuned", "settings": {"model": "google-t5/t5-small"}}


class NewTraining(Spec):
    name: str = ""
    settings: TrainingSettings


class TrainingForm(Spec):
    name: str = ""
    settings: Json[dict[str, Any]] = Field(description="The settings, as JSON text.")
    file: tuple[File, ...] = Field((), max_length=1, description="Question pairs, for `qpp`.")


class TrainingDetail(TrainingData):
    """Each curve lists epochs with their values."""

    curves: dict[str, list[tuple[float, float]]]


@route("GET projects/<int:pk>/trainings/")
def list_trainings(call: Call, project: Project) -> Page[TrainingData]:
    rows = project.trainings.select_related("job").defer("seen").order_by("pk")
    served = job_control.served_queues()
    return call.page_of_each(rows, lambda one: describe_training(one, served))


@route(
    "POST projects/<int:pk>/trainings/",
    body=NewTraining,
    form=TrainingForm,
    status=202,
    example=_EXAMPLE,
)
def start_training(call: Call, project: Project) -> TrainingData:
    name, settings = call.body.get("name", ""), call.body["settings"]
    pairs = next(iter(call.uploads), None)
    return describe_training(
        trainings.start_training(call.user, project, name=name, values=settings, pairs=pairs)
    )


@route("GET trainings/<int:pk>/")
def get_training(call: Call, training: Training) -> TrainingDetail:
    return TrainingDetail(**describe_training(training), curves=trainings.curves_of(training))


@route("POST systems/<int:pk>/compare/", status=201)
def compare_variants(call: Call, base: System) -> StudyDetail:
    """Drafts a study of this system and all that was trained from it."""
    return describe_study_fully(call.user, trainings.compare_variants(call.user, base))

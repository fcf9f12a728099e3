"""The models that a researcher may name: the hub's, the operator's and the project's own."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotations.models import Calibration, Project, Training
from qgeval.errors import QgevalError
from qgeval.specs.base import Spec, SpecError
from qgeval.specs.operator import check_model_name

S = TypeVar("S", bound=Spec)
M = TypeVar("M", Training, Calibration)


def trained_models(project: Project) -> QuerySet[Training]:
    return project.trainings.filter(result__isnull=False).defer("seen").order_by("pk")


def learned_metrics(project: Project) -> QuerySet[Calibration]:
    return project.calibrations.filter(result__isnull=False).defer("result").order_by("pk")


def training_named(project: Project, name: str) -> Training | None:
    return _named(trained_models(project), name)


def resolve_models(project: Project, settings: S, names: Iterable[str | None]) -> S:
    """Check each of the names, and return the settings with trained models as their folders."""
    values, folders = settings.model_dump(), {}
    for name in filter(None, names):
        try:
            if training := training_named(project, name):
                folders[name] = default_storage.path(training.folder)
            elif calibration := _named(learned_metrics(project), name):
                # The operator may since have withdrawn a model that it learned from.
                resolve_models(project, settings, calibration.job.settings["models"].values())
                folders[name] = default_storage.path(calibration.folder)
            else:
                check_model_name(name)
        except QgevalError as error:
            key = next((key for key, value in values.items() if value == name), "")
            raise SpecError({key: str(error)}) from None
    return settings.parse(_replaced(values, folders))


def _named(finished: QuerySet[M], name: str) -> M | None:
    if not name.startswith(finished.model.PREFIX):
        return None
    for one in finished:
        if one.model_name == name:
            return one
    raise QgevalError(f"The project has no finished {finished.model._meta.verbose_name} {name}.")


def _replaced(value: Any, folders: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(inner, folders) for key, inner in value.items()}
    return folders.get(value, value) if isinstance(value, str) else value

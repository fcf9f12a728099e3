"""Training on a project's inputs, and putting the result before raters beside its base model."""

from collections.abc import Mapping
from functools import partial
from math import isfinite
from pathlib import Path, PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Avg, F, Max

from annotations.domain.accounts.access import require
from annotations.domain.database import locked
from annotations.domain.items import scores, systems
from annotations.domain.items.model_names import resolve_models, training_named
from annotations.domain.jobs.job_control import create_job
from annotations.domain.studies import lifecycle
from annotations.domain.training import splitting
from annotations.domain.training.given_data import GivenData, read_given, store_given
from annotations.domain.training.next_study import draft_next_study
from annotations.models import Job, Project, Role, Study, System, Training
from qgeval.errors import QgevalError
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.training import TrainingSettings
from qgeval.specs.training_figures import VALIDATION
from qgeval.splits.inputs import Splits
from qgeval.splits.question_pairs import read_pairs, split_pairs
from qgeval.splits.training_checks import check_training
from qgeval.tables.source import Upload

_POINTS_SHOWN = 150


def checked_settings(project: Project, values: Any) -> TrainingSettings:
    """The settings as a worker needs them."""
    settings = TrainingSettings.parse(values)
    names = list(settings.model_names(systems.language_of(project)))
    names.extend(settings.reward_models.values())
    return resolve_models(project, settings, names)


@transaction.atomic
def start_training(
    user: User,
    project: Project,
    *,
    name: str,
    values: Any,
    pairs: Upload | None = None,
    validation: Upload | None = None,
    test: Upload | None = None,
) -> Training:
    """`pairs` are DPO's preferences, or QPP's question pairs. The other two are official splits."""
    require(user, project)
    settings = TrainingSettings.parse(values)
    if pairs is None or settings.objective != "qpp":
        language = systems.language_of(project)
        given = read_given(settings, language, preferences=pairs, validation=validation, test=test)
        return train_on(user, project, name=name, values=values, given=given)
    if validation or test:
        raise QgevalError("Question pairs are split 80/10/10. Give no validation or test file.")
    checked_settings(project, values)
    settings = _on_earlier_split(project, settings)
    split_pairs(read_pairs(pairs), settings.split_seed)
    training = _create(project, name, settings, splits=None)
    path = f"{training.folder}-pairs{PurePath(pairs.name).suffix}"
    training.pairs = default_storage.save(path, File(pairs.file))
    training.save(update_fields=["pairs"])
    return training


@transaction.atomic
def train_on(user: User, project: Project, *, name: str, values: Any, given: GivenData) -> Training:
    """Start a training on the project's inputs, or for DPO on the given preferences."""
    training = create_training(user, project, name=name, values=values, given=given)
    store_given(training, given)
    return training


def create_training(
    user: User, project: Project, *, name: str, values: Any, given: GivenData
) -> Training:
    """Call in a transaction, and end it with `store_given`, so that a refusal leaves no file."""
    require(user, project)
    checked = checked_settings(project, values)
    settings = _on_earlier_split(project, TrainingSettings.parse(values))
    last_input = splitting.last_input_of(locked(project))
    model = Path(checked.model).expanduser()
    splits = splitting.splits_of(project, settings, given, last_input, model)
    check_training(checked, splits, systems.language_of(project))
    if given.preferences or given.test:
        splitting.add_test_inputs(project, splits)
    return _create(project, name, settings, splits)


def _on_earlier_split(project: Project, settings: TrainingSettings) -> TrainingSettings:
    earlier = training_named(project, settings.model)
    return settings.on_split(earlier.job.settings["split_seed"]) if earlier else settings


def _create(
    project: Project, name: str, settings: TrainingSettings, splits: Splits | None
) -> Training:
    kind = settings.method or settings.objective
    name = name or " ".join(filter(None, (settings.model, kind, settings.reward)))
    name = systems.free_name(project, name)
    last_input = splitting.last_input_of(project)
    earlier = training_named(project, settings.model)
    exposure = splitting.exposure_of(project, splits, earlier, last_input)
    if settings.trains_generator and len(exposure.seen) == project.inputs.count():
        raise QgevalError("The model has seen all the test inputs. Upload more articles.")
    job = create_job(
        project,
        kind=Job.Kind.TRAIN,
        title=f"Train {name}",
        settings=settings.model_dump(mode="json"),
        chunks=[[]],
    )
    return project.trainings.create(job=job, name=name, last_input=last_input, **vars(exposure))


def store_point(training: Training, name: str, step: int, epoch: float, value: float) -> None:
    """A resumed run sends some points again."""
    if isfinite(value):
        values = {"epoch": epoch, "value": value}
        training.points.update_or_create(name=name, step=step, defaults=values)


def finish_training(training: Training, result: Mapping[str, Any]) -> None:
    """A generator and its base become systems, on the inputs that it has not seen."""
    training.result = dict(result)
    training.save(update_fields=["result"])
    settings = TrainingSettings.parse(training.job.settings)
    project = locked(training.project)
    if not settings.trains_generator:
        return
    if training.pairing is not None:
        # They hold raters' words. They go before generation, which signs the folder's files.
        transaction.on_commit(partial(default_storage.delete, training.given_file))
    own = GenerationSettings.parse({"model": training.model_name})
    training.system = systems.add_held_out(training, training.name, own)
    earlier = training_named(project, settings.model)
    if earlier and earlier.system:
        training.base = earlier.system
    elif settings.objective != "shared_bert":
        base = settings.generation()
        same = (
            one
            for one in project.systems.order_by("pk")
            if one.settings == base.model_dump(mode="json") and _covers_test(one, training)
        )
        training.base = next(same, None) or systems.add_held_out(training, settings.model, base)
    training.save(update_fields=["system", "base"])
    if training.base:
        # A base that was there before lacks the test inputs that came with this run.
        systems.generate_lacking(training.base)
    if training.base and training.pairing is not None:
        draft_next_study(training)


def _covers_test(system: System, training: Training) -> bool:
    """The base of a run with another split has questions for other inputs."""
    return not system.held_out_from or set(system.held_out_from.seen) == set(training.seen)


@transaction.atomic
def compare_variants(user: User, base: System) -> Study:
    """Draft a study of a base system and all that was trained from it, and score their rewards."""
    project = base.project
    require(user, project)
    variants = project.trainings.filter(base=base, system__isnull=False).order_by("pk")
    if not variants:
        raise QgevalError("No finished training started from this system.")
    names = [base.name]
    names.extend(training.system.name for training in variants if training.system)
    if project.jobs.filter(system__name__in=names, state__in=Job.ACTIVE).exists():
        raise QgevalError("The systems are still generating. Compare them when that has ended.")
    for training in variants:
        settings = TrainingSettings.parse(training.job.settings)
        if settings.reward_weights:
            scoring = settings.scoring(systems.language_of(project)).model_dump(mode="json")
            scores.start_scoring(user, project, scoring | {"systems": names})
    name = f"{base.name} and its trained variants"[-200:]
    design = {"name": name, "systems": names, "shared_inputs": True}
    return lifecycle.create_study(user, project, design)


def curves_of(training: Training) -> dict[str, list[tuple[float, float]]]:
    """Each curve's epochs and values. Neighbouring steps of a long run are averaged."""
    last = training.points.aggregate(last=Max("step", default=0))["last"]
    groups = training.points.values("name", group=F("step") / (1 + last // _POINTS_SHOWN))
    curves: dict[str, list[tuple[float, float]]] = {}
    for row in groups.annotate(at=Avg("epoch"), mean=Avg("value")).order_by("name", "group"):
        curves.setdefault(row["name"], []).append((row["at"], row["mean"]))
    return curves


def curves_figure(user: User, training: Training) -> bytes:
    """A PDF of the validation figures so far."""
    # Imported here, since every worker and web process would wait for Matplotlib.
    from qgeval.reports.training_curves import draw_curves

    require(user, training.project, Role.VIEWER)
    points = training.points.filter(name__startswith=VALIDATION).order_by("step", "pk")
    return draw_curves(points, training.result["best_step"] if training.result else None)

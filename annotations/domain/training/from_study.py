"""Training a model on a finished study's preferences, for a next study on other passages."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotations.domain.accounts.access import require
from annotations.domain.database import locked
from annotations.domain.items import item_storage
from annotations.domain.items.systems import IS_DOCUMENT
from annotations.domain.rating import places
from annotations.domain.rating.derived_results import raters_in_export
from annotations.domain.results.export import has_ratings
from annotations.domain.team.progress import team_progress
from annotations.domain.training import trainings
from annotations.domain.training.given_data import GivenData, store_given
from annotations.domain.training.study_pairs import pairs_of
from annotations.models import Input, Job, Passage, Project, Study, System, Training
from qgeval.errors import QgevalError
from qgeval.specs.base import SpecError
from qgeval.specs.operator import is_endpoint
from qgeval.specs.preferences import StudyTrainingSettings
from qgeval.specs.training import PROMPT_SETTINGS
from qgeval.splits.memory import passage_digest
from qgeval.tables.limits import NAME_CHARACTERS

NO_OTHER_PASSAGES = (
    "The next study needs passages that neither the raters nor the training saw, and the project "
    "has none. Upload inputs on other passages, from other articles, and try again."
)


@transaction.atomic
def train_from_study(user: User, study: Study, values: Any) -> Training:
    """Start DPO, after which the next study is drafted. Asked again, it gives the same training."""
    require(user, study.project)
    chosen = StudyTrainingSettings.parse(values)
    project = locked(study.project)
    # Under the study's lock, a withdrawal either comes first or finds this training.
    study = locked(study)
    if reason := why_not_finished(study):
        raise QgevalError(reason)
    settings = _training_settings(study, chosen)
    trainings.checked_settings(project, settings)
    raters = raters_in_export(study.pk)
    pairing = chosen.pairing()
    going_well = study.trainings.filter(job__state__in=(*Job.ACTIVE, Job.State.DONE))
    for earlier in going_well.filter(outdated=False).select_related("job"):
        is_alike = settings.items() <= earlier.job.settings.items() and earlier.pairing == pairing
        if is_alike and earlier.raters_read == raters:
            return earlier

    pairs = pairs_of(user, study, pairing)
    given = GivenData(preferences=pairs.inputs)
    name = chosen.name or _usual_name(study, settings["model"])
    training = trainings.create_training(user, project, name=name, values=settings, given=given)
    # The new model then generates for none of these, so no later study of it can hold them.
    training.seen = sorted({*training.seen, *_inputs_shown(study)})
    if not set(_usable_inputs(project).values_list("pk", flat=True)).difference(training.seen):
        raise QgevalError(NO_OTHER_PASSAGES)
    training.study, training.raters_read = study, raters
    training.pairing, training.pairs_summary = pairing, pairs.summary
    training.save()
    store_given(training, given)
    return training


def check_settings(project: Project, values: Any) -> None:
    """As far as that can be done without the study."""
    chosen = StudyTrainingSettings.parse(values)
    if chosen.model:
        trainings.checked_settings(project, chosen.training())


def why_not_finished(study: Study) -> str:
    if study.preview_of_id or not has_ratings(study):
        return "No responses count yet, so there is nothing to learn from."
    if study.state in (Study.State.CLOSED, Study.State.IMPORTED) or _is_complete(study):
        return ""
    return "The study has not finished. Wait for its raters, or close it."


def may_have_other_passages(study: Study) -> bool:
    """Quick enough for a page. It overlooks near copies, and passages of the same articles."""
    rated = study.study_items.values("item__input__passage__digest")
    return _usable_inputs(study.project).exclude(passage__digest__in=rated).exists()


def trainable_systems(study: Study) -> list[System]:
    in_study = Exists(study.study_items.filter(item__system=OuterRef("pk")))
    models = study.project.systems.filter(in_study, kind=System.Kind.MODEL).order_by("pk")
    return [system for system in models if not is_endpoint(system.settings["model"])]


def _is_complete(study: Study) -> bool:
    if study.spec.is_team:
        progress = team_progress(study)
        return progress["done"] >= progress["length"]
    return places.counting(study.pk).count() >= study.workloads.count()


def _training_settings(study: Study, chosen: StudyTrainingSettings) -> dict[str, Any]:
    """A model that the study rated is given the prompt that it had there."""
    rated = {system.settings["model"]: system for system in reversed(trainable_systems(study))}
    if not chosen.model and len(rated) != 1:
        listed = f" The study rated {', '.join(sorted(rated))}." if rated else ""
        raise SpecError({"model": f"Name the model to start from.{listed}"})
    model = chosen.model or next(iter(rated))
    settings = chosen.training() | {"model": model}
    if model in rated and chosen.format == "auto" and not chosen.template:
        own = rated[model].settings
        settings |= {name: own[name] for name in PROMPT_SETTINGS if name in own}
    return settings


def _usual_name(study: Study, model: str) -> str:
    earlier = study.trainings.count()
    ending = f" ({earlier + 1})" if earlier else ""
    name = " ".join(f"{model.rpartition('/')[2]} after {study.name}".split())
    return name[: NAME_CHARACTERS - len(ending)] + ending


def _usable_inputs(project: Project) -> QuerySet[Input]:
    return project.inputs.exclude(IS_DOCUMENT)


def _inputs_shown(study: Study) -> set[int]:
    """The study's own, and all others on a passage that its raters may have read."""
    passages = Passage.objects.filter(pk__in=study.study_items.values("item__passage"))
    texts = list(passages.values_list("text", flat=True))
    if study.state != Study.State.IMPORTED:
        texts += [example.context for example in (*study.spec.gold, *study.spec.practice)]
    shown = set(map(passage_digest, texts))
    records = item_storage.input_records(study.project.inputs.all())
    same_passage = {pk for pk, record in records if passage_digest(record.context) in shown}
    return same_passage.union(study.study_items.values_list("item__input", flat=True))

"""A study's life: drafted, edited, paused, resumed, closed and cloned."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotations.domain.accounts.access import require
from annotations.domain.accounts.users import link_to
from annotations.domain.database import locked
from annotations.domain.rating.derived_results import delete_report
from annotations.domain.rating.wording import standard_wording
from annotations.models import Project, Study
from qgeval.allocation.answering import why_not_scorable
from qgeval.allocation.shown import example_task
from qgeval.errors import QgevalError
from qgeval.responses.answer import RIGHT
from qgeval.specs.base import SpecError
from qgeval.specs.criteria import translated
from qgeval.specs.study import StudySpec
from qgeval.specs.study_parts import Example
from qgeval.specs.study_tasks import RATING, converted

State = Study.State
MOVES: dict[str, tuple[tuple[State, ...], State]] = {
    "pause": ((State.OPEN,), State.PAUSED),
    "resume": ((State.PAUSED,), State.OPEN),
    "close": ((State.OPEN, State.PAUSED), State.CLOSED),
}


def studies_of(project: Project) -> QuerySet[Study]:
    return project.studies.filter(preview_of=None).order_by("-pk")


def create_study(user: User, project: Project, values: Mapping[str, Any]) -> Study:
    require(user, project)
    spec = _checked({"language": project.language, **values})
    check_gold(spec)
    return _store_draft(project, spec)


def draft_study(project: Project, values: Mapping[str, Any]) -> Study:
    """For a job that an editor has started, with settings that a study has had before."""
    return _store_draft(project, _checked({"language": project.language, **values}))


@transaction.atomic
def edit_study(user: User, study: Study, changes: Mapping[str, Any]) -> Study:
    require(user, study.project)
    study = locked_draft(study)
    before, values = study.spec, study.settings | dict(changes)
    for key in ("recruiting", "wording"):
        if isinstance(changes.get(key), Mapping):
            values[key] = study.settings[key] | changes[key]
    task = str(values.get("task", RATING)).lower()
    if "criteria" not in changes and values["protocol"] != before.protocol:
        values["criteria"] = []
    elif "criteria" not in changes and task != before.task:
        values["criteria"] = converted(values["criteria"], task, before.language)
    if "ratings_per_item" not in changes and _leaves_sharing_to_the_team(before, values):
        # Left out, it becomes the number of annotators.
        del values["ratings_per_item"]
    spec = _checked(values)
    # One that was stored earlier must not block every edit; launching refuses it.
    check_gold(spec, overlooking=before.unpassable_gold)
    if "criteria" not in changes and spec.language != before.language:
        criteria = [translated(one, before.language, spec.language) for one in spec.criteria]
        spec = spec.model_copy(update={"criteria": tuple(criteria)})
    Study.objects.filter(pk=study.pk).update(name=spec.name, settings=spec.model_dump(mode="json"))
    return Study.objects.get(pk=study.pk)


def _leaves_sharing_to_the_team(before: StudySpec, values: Mapping[str, Any]) -> bool:
    """Whether the edit names annotators, and nobody has asked that they share the tasks."""
    recruiting = values["recruiting"]
    if not isinstance(recruiting, Mapping) or not recruiting.get("annotators"):
        return False
    if values["overlap_share"]:
        return False
    if before.recruiting.annotators:
        return before.ratings_per_item == len(before.recruiting.annotators)
    default: int = StudySpec.model_fields["ratings_per_item"].default
    return before.ratings_per_item == default


def clone_study(user: User, study: Study) -> Study:
    """A new draft with the same settings, and no ratings."""
    if study.state == State.IMPORTED:
        raise QgevalError("Imported ratings have no design to clone.")
    require(user, study.project)
    name = f"Copy of {study.name}"[:200]
    return _store_draft(study.project, _checked(study.settings | {"name": name}))


@transaction.atomic
def delete_study(user: User, study: Study) -> None:
    require(user, study.project)
    if locked(study).state not in (State.DRAFT, State.IMPORTED):
        raise QgevalError("A launched study holds raters' work, so it cannot be deleted.")
    if unfinished := study.trainings.filter(result__isnull=True).first():
        raise QgevalError(
            f"The training “{unfinished.name}” still holds this study's preferences. Let it "
            "finish, or delete it first."
        )
    for report in study.reports.all():
        delete_report(user, report)
    study.project.jobs.filter(plan__study=study).delete()
    study.delete()


def move_study(user: User, study: Study, move: str) -> Study:
    """Pause, resume or close. Raters who have begun can always finish."""
    require(user, study.project)
    sources, target = MOVES[move]
    if not Study.objects.filter(pk=study.pk, state__in=sources).update(state=target):
        study.refresh_from_db()
        raise QgevalError(f"Cannot {move} a study that is {study.state}.")
    return Study.objects.get(pk=study.pk)


def open_all_places(user: User, study: Study) -> Study:
    require(user, study.project)
    Study.objects.filter(pk=study.pk).update(open_places=None)
    return Study.objects.get(pk=study.pk)


def locked_draft(study: Study) -> Study:
    study = locked(study)
    if study.state != State.DRAFT:
        raise QgevalError("A study is frozen once launched. Clone it to make changes.")
    return study


def entry_link(study: Study) -> str:
    return link_to("enter", study.slug)


def links_are_local() -> bool:
    return urlsplit(str(settings.BASE_URL)).hostname in ("127.0.0.1", "localhost", "::1")


def check_gold(spec: StudySpec, overlooking: Sequence[Example] = ()) -> None:
    for example in spec.unpassable_gold:
        if example not in overlooking:
            problem = (
                f"nobody could pass the gold item {example.question!r}: it has no answer, so "
                f"raters are not asked for {' or '.join(example.expected)}. Give it an answer, "
                "or expect ratings of another criterion"
            )
            raise SpecError({"gold": problem})


def _check_examples_to_answer(spec: StudySpec) -> None:
    for key, examples in (("gold", spec.gold), ("practice", spec.practice)):
        for example in examples:
            expects_right = any(RIGHT in example.expected.get(name, ()) for name in spec.answering)
            lack = why_not_scorable(example_task(example))
            if expects_right and lack:
                problem = f"the example {example.question!r} has {lack}. Give it the right answer"
                raise SpecError({key: problem})


def _store_draft(project: Project, spec: StudySpec) -> Study:
    return project.studies.create(name=spec.name, settings=spec.model_dump(mode="json"))


def _checked(values: Mapping[str, Any]) -> StudySpec:
    """A draft keeps only the wording that differs from its language's."""
    spec = StudySpec.parse(values)
    _check_examples_to_answer(spec)
    standard = standard_wording(spec)
    if unknown := sorted(spec.wording.keys() - standard.keys()):
        raise SpecError({f"wording.{unknown[0]}": f"choose one of: {', '.join(standard)}"})
    own = {
        key: text for key, text in spec.wording.items() if text.strip() not in ("", standard[key])
    }
    if "{value}" not in own.get("attention_check", "{value}"):
        raise SpecError({"wording.attention_check": "add {value} where the rating is to stand"})
    return spec.model_copy(update={"wording": own})

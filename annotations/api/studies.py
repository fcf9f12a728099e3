"""Studies."""

from django.http import HttpResponseBase
from typing_extensions import TypedDict

from annotations.api.calls import Call, Page
from annotations.api.operations import Routes
from annotations.domain.descriptions import (
    StudyData,
    StudyDetail,
    describe_studies,
    describe_study,
    describe_study_fully,
)
from annotations.domain.rating.wording import default_wording
from annotations.domain.studies import launch, lifecycle
from annotations.domain.studies.actions import ACTIONS
from annotations.models import Project, Role, Study
from annotations.views.transfers import export_download
from qgeval.specs.base import Language, Spec
from qgeval.specs.criteria import Criterion, presets
from qgeval.specs.study import StudySpec

route = Routes("Studies")
_EXAMPLE = {"name": "Pilot", "criteria": ["fluency", {"name": "relevance", "points": 3}]}


class MoreRatings(Spec):
    count: int = 1


class InLanguage(Spec):
    language: Language = "en"


class Presets(TypedDict):
    criteria: dict[str, Criterion]
    wording: dict[str, str]


@route("GET presets/", query=InLanguage)
def get_presets(call: Call) -> Presets:
    """The ready-made criteria, and the texts that a study's `wording` may replace."""
    language = call.query.language
    return Presets(criteria=presets(language), wording=dict(default_wording(language)))


@route("GET projects/<int:pk>/studies/")
def list_studies(call: Call, project: Project) -> Page[StudyData]:
    rows = lifecycle.studies_of(project).defer("settings")
    return call.page(rows, lambda shown: describe_studies(call.user, project, shown))


@route("POST projects/<int:pk>/studies/", body=StudySpec, status=201, example=_EXAMPLE)
def create_study(call: Call, project: Project) -> StudyDetail:
    """Makes a draft. Its language is the project's unless given."""
    return describe_study_fully(call.user, lifecycle.create_study(call.user, project, call.body))


@route("GET studies/<int:pk>/")
def get_study(call: Call, study: Study) -> StudyDetail:
    return describe_study_fully(call.user, study)


@route("PATCH studies/<int:pk>/", body=StudySpec)
def edit_study(call: Call, study: Study) -> StudyDetail:
    """Changes a draft. `recruiting` and `wording` are merged; a list is replaced."""
    return describe_study_fully(call.user, lifecycle.edit_study(call.user, study, call.body))


@route("DELETE studies/<int:pk>/")
def delete_study(call: Call, study: Study) -> None:
    """Deletes a draft, or imported ratings."""
    lifecycle.delete_study(call.user, study)


@route("POST studies/<int:pk>/*/", Role.VIEWER, each=["preview"])
@route("POST studies/<int:pk>/*/", each=[name for name in ACTIONS if name != "preview"])
def study(call: Call, study: Study, action: str) -> StudyData:
    """Gives the study to turn to, which after `preview` and `clone` is a new one."""
    return describe_study(call.user, ACTIONS[action](call.user, study))


@route("POST studies/<int:pk>/add-ratings/", body=MoreRatings)
def add_ratings(call: Call, study: Study) -> StudyData:
    """Adds places for `count` more ratings of every item."""
    count = MoreRatings.parse(call.body).count
    return describe_study(call.user, launch.add_ratings(call.user, study, count=count))


@route("GET studies/<int:pk>/export/", media="application/zip")
def export_study(call: Call, study: Study) -> HttpResponseBase:
    return export_download(call.user, study)

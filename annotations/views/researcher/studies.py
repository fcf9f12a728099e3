"""Studies: the list, a new draft, and a launched study's dashboard."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotations.domain import large_actions
from annotations.domain.rating import search_state
from annotations.domain.results import dashboard
from annotations.domain.studies import lifecycle, searches
from annotations.domain.studies.actions import ACTIONS
from annotations.domain.team.progress import team_progress
from annotations.models import Role, Study
from annotations.views.researcher import handover
from annotations.views.researcher.base import (
    act,
    errors_on,
    paged,
    posted,
    project_for,
    show,
    study_for,
    user_of,
)
from annotations.views.researcher.forms import build_form, spec_fields, spec_values
from annotations.views.researcher.stale_forms import require_unchanged
from qgeval.specs.study import StudySpec


def study_list(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk)
    return show(request, "studies", project, page=paged(request, lifecycle.studies_of(project)))


def new_study(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_for(request, pk, Role.EDITOR)
    fields = spec_fields(StudySpec, ("name", "language", "task", "protocol", "ratings_per_item"))
    form = build_form(fields, posted(request), {"language": project.language})
    if form.is_valid():
        with errors_on(form):
            study = lifecycle.create_study(user_of(request), project, spec_values(form, StudySpec))
            return redirect("design", study.pk)
    return show(
        request,
        "form",
        project,
        form=form,
        section="studies",
        title="New study",
        intro="You can change the criteria and all else, and preview the study, before you launch.",
        submit="Create draft",
    )


def study_home(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_for(request, pk)
    if study.launched_at is None:
        return redirect("design" if study.state == Study.State.DRAFT else "reports", pk)
    return show(
        request,
        "dashboard",
        study,
        progress=dashboard.progress_of(study),
        team=team_progress(study) if study.spec.is_team else None,
        search=searches.search_of(study),
        stage=search_state.last_stage(study) if study.planned_analyses else None,
        agreement=dashboard.agreement_so_far(study),
        recent=dashboard.RECENT_RATERS,
        link=lifecycle.entry_link(study),
        link_is_local=lifecycle.links_are_local(),
    )


@require_POST
def study_action(request: HttpRequest, pk: int, action: str) -> HttpResponseBase:
    user, study = user_of(request), study_for(request, pk)
    if action in large_actions.ACTIONS:
        return _press(request, action, study)

    def run() -> HttpResponse:
        result = ACTIONS[action](user, study)
        return (
            redirect("enter", result.slug) if action == "preview" else redirect("study", result.pk)
        )

    return act(request, run, "study", pk)


@require_POST
def add_ratings(request: HttpRequest, pk: int) -> HttpResponseBase:
    return _press(request, "add-ratings", study_for(request, pk), count=1)


@require_POST
def delete_study(request: HttpRequest, pk: int) -> HttpResponseBase:
    return _press(request, "delete-study", study_for(request, pk))


def _press(request: HttpRequest, action: str, study: Study, **arguments: int) -> HttpResponseBase:
    """Acts only on the design that the button's page showed."""

    def run() -> HttpResponseBase:
        require_unchanged(request, study.settings)
        return handover.press(request, action, study, **arguments)

    return act(request, run, "study", study.pk)

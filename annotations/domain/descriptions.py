"""The plain data that several of the API's topics, or the API and `--json`, have in common."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated, Any, NotRequired, cast

from django.contrib.auth.models import User
from django.db.models import TextChoices
from pydantic import GetPydanticSchema, SerializeAsAny, WithJsonSchema
from typing_extensions import TypedDict

from annotations.domain.accounts.access import has_role
from annotations.domain.items.importing.rater_addresses import addresses_for
from annotations.domain.jobs import job_control
from annotations.domain.rating.pay import PlannedCost
from annotations.domain.results import dashboard
from annotations.domain.results.live_agreement import AgreementRow
from annotations.domain.studies.estimates import estimate_study
from annotations.domain.studies.launch import obstacle
from annotations.domain.studies.lifecycle import entry_link
from annotations.domain.studies.searches import search_of
from annotations.domain.studies.selection import AllocationSummary
from annotations.domain.team.progress import TeamProgress, team_progress
from annotations.models import Job, Project, Report, Role, Study
from qgeval.errors import QgevalError
from qgeval.specs.base import Language
from qgeval.specs.manifest import Manifest
from qgeval.specs.report import ReportSettings
from qgeval.specs.search import Search
from qgeval.specs.study import PRIVATE_SETTINGS, StudySpec

Data = dict[str, Any]


def shaped(kind: Any) -> GetPydanticSchema:
    """Tells the API's schema that plain data, such as a stored spec, has the shape of `kind`."""
    return GetPydanticSchema(lambda _, handler: handler(cast(Any, SerializeAsAny)[kind]))


def one_of(choices: type[TextChoices]) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", "enum": choices.values})


class ProjectData(TypedDict):
    id: int
    name: str
    language: Annotated[str, shaped(Language)]


class JobData(TypedDict):
    """`no_worker` is true while the job waits and no worker for it is alive."""

    id: int
    project: int
    kind: str
    title: str
    state: Annotated[str, one_of(Job.State)]
    done: int
    total: int
    error: str
    system: int | None
    no_worker: bool


class StudyData(TypedDict):
    """Whoever has the link can take a place, so viewers get only a preview's."""

    id: int
    link: str | None
    project: int
    name: str
    state: Annotated[str, one_of(Study.State)]
    source: Annotated[str, one_of(Study.Source)]


class StudyDetail(StudyData):
    """With a draft's plan or the problem with it, or a launched study's progress."""

    settings: Annotated[Data, shaped(StudySpec | Manifest)]
    codes: NotRequired[dict[str, str]]
    # For editors: by their codes, the raters whom an upload named by e-mail address.
    rater_addresses: NotRequired[dict[str, str]]
    plan: NotRequired[AllocationSummary]
    plan_is_estimate: NotRequired[bool]
    cost: NotRequired[PlannedCost]
    problem: NotRequired[str]
    progress: NotRequired[Annotated[Data, shaped(dashboard.StudyProgress)]]
    agreement: NotRequired[list[AgreementRow]]
    team: NotRequired[TeamProgress]
    search: NotRequired[Annotated[Data, shaped(Search)]]
    winner: NotRequired[str | None]


class ReportData(TypedDict):
    id: int
    study: int
    settings: Annotated[Data, shaped(ReportSettings)]
    job: JobData
    files: list[str]
    outdated: bool


def describe_project(project: Project) -> ProjectData:
    return ProjectData(id=project.pk, name=project.name, language=project.language)


def describe_job(job: Job, served: set[str] | None = None) -> JobData:
    return JobData(
        id=job.pk,
        project=job.project_id,
        kind=job.kind,
        title=job.title,
        state=job.state,
        done=job.done,
        total=job.total,
        error=job.error,
        system=job.system_id,
        no_worker=job_control.lacks_worker(
            job, job_control.served_queues() if served is None else served
        ),
    )


def describe_studies(user: User, project: Project, studies: Iterable[Study]) -> list[StudyData]:
    is_editor = has_role(user, project, Role.EDITOR)
    return [
        StudyData(
            id=one.pk,
            link=entry_link(one) if _has_link(one, is_editor=is_editor) else None,
            project=one.project_id,
            name=one.name,
            state=one.state,
            source=one.source,
        )
        for one in studies
    ]


def _has_link(study: Study, *, is_editor: bool) -> bool:
    """A team has only its annotators' personal links."""
    if study.preview_of_id:
        return True
    return is_editor and study.launched_at is not None and not study.spec.is_team


def describe_study(user: User, study: Study) -> StudyData:
    return describe_studies(user, study.project, [study])[0]


def describe_study_fully(user: User, study: Study) -> StudyDetail:
    data = cast(StudyDetail, describe_study(user, study))
    data["settings"] = study.manifest if study.state == Study.State.IMPORTED else study.settings
    if has_role(user, study.project, Role.EDITOR) or study.state == Study.State.IMPORTED:
        data["codes"] = study.codes
    else:
        data["settings"] = study.spec.model_dump(mode="json", exclude=PRIVATE_SETTINGS)
    if addresses := addresses_for(user, study):
        data["rater_addresses"] = addresses
    if study.launched_at:
        _add_progress(data, study)
    elif study.state == Study.State.DRAFT:
        _add_estimate(data, study)
    return data


def _add_progress(data: StudyDetail, study: Study) -> None:
    data["progress"] = asdict(dashboard.progress_of(study))
    data["agreement"] = dashboard.agreement_so_far(study)
    if study.spec.is_team:
        data["team"] = team_progress(study)
    search = search_of(study)
    if search:
        data["search"] = search.model_dump(mode="json")
        data["winner"] = search.winner


def _add_estimate(data: StudyDetail, draft: Study) -> None:
    try:
        estimate = estimate_study(draft.project, draft.spec)
        data["plan"] = estimate.summary()
        data["plan_is_estimate"] = estimate.scale is not None
        data["cost"] = estimate.cost(draft.spec)
    except QgevalError as error:
        data["problem"] = obstacle(draft, error)


def describe_report(report: Report, served: set[str] | None = None) -> ReportData:
    return ReportData(
        id=report.pk,
        study=report.study_id,
        settings=report.job.settings,
        job=describe_job(report.job, served),
        files=report.files,
        outdated=report.outdated,
    )

"""Planning a draft's size and cost."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from annotations.api.calls import Call
from annotations.api.operations import Routes
from annotations.domain import power_plans
from annotations.domain.accounts.access import NotFound
from annotations.domain.descriptions import (
    Data,
    JobData,
    StudyDetail,
    describe_job,
    describe_study_fully,
    shaped,
)
from annotations.models import Study, StudyPlan
from qgeval.power.plan import Plan
from qgeval.specs.base import Spec
from qgeval.specs.plan import PlanSettings

route = Routes("Planning")


class NewPlan(PlanSettings):
    pilot: int | None = Field(None, description="An earlier or imported study of the project.")


class ChosenOption(Spec):
    option: int = Field(0, ge=0, description="Counted from 0, which is the one recommended.")


class PlanData(TypedDict):
    """`result` is null until the job is done."""

    settings: Annotated[Data, shaped(PlanSettings)]
    pilot: int | None
    job: JobData
    result: Plan | None


@route("GET studies/<int:pk>/plan/")
def get_plan(call: Call, study: Study) -> PlanData:
    if (plan := power_plans.last_plan(call.user, study)) is None:
        raise NotFound(f"Study {study.pk} has not been planned.")
    return _describe(plan)


@route("POST studies/<int:pk>/plan/", body=NewPlan, status=202)
def start_plan(call: Call, study: Study) -> PlanData:
    """Replaces the draft's last plan."""
    values = {name: value for name, value in call.body.items() if name != "pilot"}
    return _describe(
        power_plans.start_plan(call.user, study, values, NewPlan.parse(call.body).pilot)
    )


@route("POST studies/<int:pk>/plan/apply/", body=ChosenOption)
def apply_plan(call: Call, study: Study) -> StudyDetail:
    """Fills in the draft with one of its plan's options."""
    option = ChosenOption.parse(call.body).option
    return describe_study_fully(call.user, power_plans.apply_plan(call.user, study, option))


def _describe(plan: StudyPlan) -> PlanData:
    return PlanData(
        settings=plan.job.settings,
        pilot=plan.pilot_id,
        job=describe_job(plan.job),
        result=power_plans.result_of(plan),
    )

"""Planning a draft's size and cost."""

from typing import Annotated

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from annotations.api.base import ObjectView
from annotations.api.parsers import split_off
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
from qgeval.power.plan import PowerPlan
from qgeval.specs.base import Spec
from qgeval.specs.plan import PlanSettings


class ChosenPilot(Spec):
    pilot: int | None = Field(None, description="An earlier or imported study of the project.")


class NewPlan(ChosenPilot, PlanSettings):
    pass


class ChosenOption(Spec):
    option: int = Field(0, ge=0, description="Counted from 0, which is the one recommended.")


class PlanData(TypedDict):
    """`result` is null until the job is done."""

    settings: Annotated[Data, shaped(PlanSettings)]
    pilot: int | None
    job: JobData
    result: PowerPlan | None


class PlanView(ObjectView[Study]):
    model = Study

    @extend_schema(responses=PlanData)
    def get(self, request: Request, pk: int) -> Response:
        plan = power_plans.last_plan(self.user, self.get_object())
        if plan is None:
            raise NotFound(f"Study {pk} has not been planned.")
        return Response(_describe(plan))

    @extend_schema(request=NewPlan, responses={202: PlanData})
    def post(self, request: Request, pk: int) -> Response:
        """Replaces the draft's last plan."""
        study = self.get_object()
        chosen, settings = split_off(ChosenPilot, request.data)
        plan = power_plans.start_plan(self.user, study, settings, chosen.pilot)
        return Response(_describe(plan), status=202)


class ApplyPlanView(ObjectView[Study]):
    model = Study

    @extend_schema(request=ChosenOption, responses=StudyDetail)
    def post(self, request: Request, pk: int) -> Response:
        """Fills in the draft with one of its plan's options."""
        study = self.get_object()
        body = ChosenOption.parse(request.data)
        changed = power_plans.apply_plan(self.user, study, body.option)
        return Response(describe_study_fully(self.user, changed))


def _describe(plan: StudyPlan) -> PlanData:
    return PlanData(
        settings=plan.job.settings,
        pilot=plan.pilot_id,
        job=describe_job(plan.job),
        result=power_plans.result_of(plan),
    )

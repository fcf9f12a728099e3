"""Background work."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import ObjectViewSet
from annotations.domain.descriptions import (
    JobData,
    describe_job,
)
from annotations.domain.jobs import job_control
from annotations.models import Job, Project


class ProjectJobsViewSet(ObjectViewSet[Project]):
    model = Project

    @extend_schema(responses=JobData)
    def list(self, request: Request, pk: int) -> Response:
        page = self.get_page(self.get_object().jobs.order_by("-pk"))
        served = job_control.served_queues()
        return self.get_paginated_response([describe_job(job, served) for job in page])


@extend_schema(responses=JobData)
class JobViewSet(ObjectViewSet[Job]):
    model = Job

    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(describe_job(self.get_object()))

    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: int) -> Response:
        """What the job has stored stays."""
        job_control.cancel_job(self.user, self.get_object())
        return self.retrieve(request, pk)

    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: int) -> Response:
        """Does the rest of a failed or cancelled job."""
        job_control.retry_job(self.user, self.get_object())
        return self.retrieve(request, pk)

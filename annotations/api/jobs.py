"""Background work."""

from annotations.api.calls import Call, Page
from annotations.api.operations import Routes
from annotations.domain.descriptions import JobData, describe_job
from annotations.domain.jobs import job_control
from annotations.models import Job, Project

route = Routes("Jobs")


@route("GET projects/<int:pk>/jobs/")
def list_jobs(call: Call, project: Project) -> Page[JobData]:
    served = job_control.served_queues()
    return call.page_of_each(project.jobs.order_by("-pk"), lambda job: describe_job(job, served))


@route("GET jobs/<int:pk>/")
def get_job(call: Call, job: Job) -> JobData:
    return describe_job(job)


@route("POST jobs/<int:pk>/*/", each=job_control.ACTIONS)
def job(call: Call, job: Job, action: str) -> JobData:
    """What a cancelled job has stored stays, and a retry does the rest."""
    job_control.ACTIONS[action](call.user, job)
    return describe_job(Job.objects.get(pk=job.pk))

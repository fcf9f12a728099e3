"""What the commands that work on the platform's database share."""

import json
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from qgeval.cli.progress import progress_bar
from qgeval.errors import QgevalError

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from annotations.models import Job

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
_POLL_SECONDS = 0.3


def start(*, broker: bool = True) -> "User":
    """Set the platform up, and return the operator's account. Domain modules import after this."""
    from qgeval.site.startup import prepare

    prepare(broker=broker)
    from annotations.domain.accounts.users import operator

    return operator()


def find_as_operator(model: str, pk: int, *, broker: bool = True) -> tuple["User", Any]:
    user = start(broker=broker)
    from django.apps import apps

    from annotations.domain.accounts.access import find

    return user, find(user, apps.get_model("annotations", model), pk)


def answer(data: Any, text: str, as_json: bool) -> None:
    click.echo(json.dumps(data, ensure_ascii=False) if as_json else text)


def follow(job: "Job", wait: Callable[[], object] | None = None) -> None:
    """Show a job's progress until it ends. With no worker alive and no `wait`, do the work here."""
    from annotations.domain.jobs import chunks, job_control
    from worker.tasks import run_job

    with progress_bar(job.title, "item") as progress:
        while job.is_active:
            if wait:
                wait()
            elif job.queue in job_control.served_queues() or not run_job(job.pk):
                chunks.revive_jobs()
                time.sleep(_POLL_SECONDS)
            job.refresh_from_db()
            progress(job.done, job.total)
    if job.state != job.State.DONE:
        raise QgevalError(job.error or f"The job was {job.state}.")

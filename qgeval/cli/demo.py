from functools import partial
from itertools import count
from typing import TYPE_CHECKING

import click

from qgeval.cli.platform import follow, start

if TYPE_CHECKING:
    from annotations.models import Job

_HOST = "127.0.0.1"


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free from 8000]")
@click.option("--stop", is_flag=True, help="Stop once the demo is built, instead of serving it.")
def demo(port: int | None, stop: bool) -> None:
    """Generate, score and launch a small example study, and serve it until Ctrl-C."""
    from qgeval.site import ports, supervisor

    port = port or next(port for port in count(8000) if not ports.answers(_HOST, port))
    supervisor.claim_address(_HOST, port)
    user = start()
    from django.conf import settings
    from django.urls import reverse

    from annotations.domain.accounts.users import sign_in_link
    from annotations.domain.studies.lifecycle import entry_link
    from qgeval.demo.build import build_demo

    with supervisor.platform(_HOST, port) as running:

        def show(job: "Job") -> None:
            click.echo(f"{job.title}...")
            follow(job, partial(running.tend, 0.3))

        click.echo("Building the demo. The first run downloads three small models.")
        study, report = build_demo(user, show)
        click.echo(f"\nResearcher sign-in: {sign_in_link(user)}")
        click.echo(f"Rater link:         {entry_link(study)}")
        address = settings.BASE_URL + reverse("report", args=[report.pk])
        click.echo(f"Example report:     {address} (simulated raters; sign in first)")
        if not stop:
            click.echo("\nCtrl-C stops the demo.")
            running.run_until_stopped()

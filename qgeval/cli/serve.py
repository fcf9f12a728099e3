"""Commands that run the platform's processes."""

import os
import sys
from collections.abc import Callable

import click

from qgeval.site import QUEUES, SCHEDULER

_Command = Callable[..., None]
_PARTS = ("database", "disk", "broker", SCHEDULER, *QUEUES)


def _address_options(command: _Command) -> _Command:
    host = click.option("--host", default="127.0.0.1", show_default=True)
    port = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
    return host(port(command))


@click.command()
@_address_options
def serve(host: str, port: int) -> None:
    """Run the web server, the workers and the scheduler, until Ctrl-C."""
    from qgeval.site import supervisor
    from qgeval.site.startup import prepare

    host = supervisor.claim_address(host, port)
    prepare()
    from django.conf import settings

    from annotations.domain.accounts.users import operator, sign_in_link

    user = operator()
    with supervisor.platform(host, port) as running:
        click.echo(f"qgeval is running at {settings.BASE_URL}. Ctrl-C stops it.")
        if not user.has_usable_password():
            # Anything but a terminal may be a log, such as a service's journal.
            how = sign_in_link(user) if sys.stdout.isatty() else "`qgeval user link` prints a link."
            click.echo(f"Sign in: {how}")
        if host in ("0.0.0.0", "::") and not os.environ.get("QGEVAL_BASE_URL"):
            click.echo(
                "Other machines are let in once QGEVAL_BASE_URL is the address that they use."
            )
        running.run_until_stopped()


@click.command()
@click.option("--queue", type=click.Choice(QUEUES), help="Serve only this queue.")
def worker(queue: str | None) -> None:
    """Run workers for generating and scoring, for training, and for reports and the rest."""
    from qgeval.site import processes, supervisor

    _start(f"a worker for {queue}" if queue else "workers")
    if queue:
        processes.run_worker(queue)
    else:
        with supervisor.supervised(*supervisor.WORKERS) as running:
            running.run_until_stopped()


@click.command()
@_address_options
def web(host: str, port: int) -> None:
    """Run the web server alone."""
    from qgeval.site import processes

    _start(f"the web server on {host}:{port}")
    processes.run_web(host, port)


@click.command()
def scheduler() -> None:
    """Run the scheduler alone: it revives jobs, expires leases and syncs with panels."""
    _start("the scheduler")
    from qgeval.site.scheduler import run_scheduler

    run_scheduler()


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
def health(parts: tuple[str, ...]) -> None:
    """Say which parts of the platform work. Fails if any does not, or any of those named."""
    from qgeval.site.startup import set_up

    set_up()
    from qgeval.site.health import check_parts

    found = {name: works for name, works in check_parts().items() if name in (parts or _PARTS)}
    for name, works in found.items():
        click.echo(f"{name}: {'ok' if works else 'failing'}")
    raise click.exceptions.Exit(not all(found.values()))


def _start(what: str) -> None:
    import logging

    from qgeval.site import processes, supervisor
    from qgeval.site.logs import log_as_a_service
    from qgeval.site.startup import prepare

    if is_supervised := os.environ.get(supervisor.SUPERVISED):
        processes.exit_with_parent()
    prepare()
    log_as_a_service()
    if not is_supervised:
        logging.getLogger("qgeval").info("Starting %s", what)

"""The `qgeval` command. Commands import their heavy parts when they run, to keep --help quick."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from qgeval.cli import (
    analyze,
    archives,
    calibrate,
    demo,
    generate,
    plan,
    preferences,
    project,
    prolific,
    score,
    serve,
    study,
    team,
    train,
    user,
)
from qgeval.errors import QgevalError

project.project.add_command(archives.export_archive)
project.project.add_command(archives.import_archive)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except QgevalError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[
        *(generate.generate, score.score, analyze.analyze, calibrate.calibrate, train.train),
        *(plan.plan, preferences.preferences),
        *(demo.demo, serve.serve, serve.web, serve.worker, serve.scheduler, serve.health),
        *(archives.backup, archives.restore),
        *(project.project, project.job, study.study, team.team, prolific.prolific, user.user),
    ],
)
@click.version_option(package_name="qgeval")
def main() -> None:
    """Generate questions, score them, have people rate them, and compare."""
    # Otherwise the collector walks through the large libraries again and again while they load.
    gc.set_threshold(50_000)
    # It would walk through them again at the exit, when their memory is about to go anyway.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows writes a redirected output in its code page, which may lack a system's name.
        sys.stdout.reconfigure(errors="backslashreplace")

"""`qgeval project` and `qgeval job`."""

import atexit
import gc
from pathlib import Path
from typing import Any, Literal

import click

from qgeval.cli import corrections, ownership
from qgeval.cli.analyze import echo_report, rating_column_options, report_options, report_settings
from qgeval.cli.generate import echo_losses, generation_settings, require_questions, setting_options
from qgeval.cli.options import given_options, language_option, reading_options, table_format_option
from qgeval.cli.platform import answer, find_as_operator, follow, json_option, start
from qgeval.cli.preview import preview_lines
from qgeval.cli.progress import progress_bar
from qgeval.cli.score import scoring_options
from qgeval.errors import QgevalError

_KINDS = ["inputs", "documents", "items", "scores", "ratings"]


@click.group(commands=[*ownership.COMMANDS, *corrections.COMMANDS])
def project() -> None:
    """Make projects on the platform, and fill them."""


@project.command()
@click.argument("name")
@language_option()
@json_option
def create(name: str, language: str, as_json: bool) -> None:
    """Create a project."""
    user = start()
    from annotations.domain.accounts.projects import create_project
    from annotations.domain.descriptions import describe_project

    made = create_project(user, {"name": name, "language": language})
    answer(describe_project(made), f"Created project {made.pk}.", as_json)


@project.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List the projects."""
    user = start()
    from annotations.domain.accounts.projects import listed_projects
    from annotations.domain.descriptions import describe_project

    rows = [describe_project(one) for one in listed_projects(user).order_by("pk")]
    answer(rows, "\n".join(f"{row['id']}\t{row['name']}" for row in rows), as_json)


@project.command("import")
@click.argument("project_id", metavar="PROJECT", type=int)
@click.argument("kind", type=click.Choice(_KINDS))
@click.argument("files", nargs=-1, required=True)
@rating_column_options
@click.option("--lowest", type=int, help="Ratings: the scale's lowest point.")
@click.option("--highest", type=int, help="Ratings: the scale's highest point.")
@click.option("--system", default="", help="Items: its name, if no column gives it.")
@click.option("--preview", is_flag=True, help="Show how the files are read, and import nothing.")
@reading_options
@json_option
def import_(
    project_id: int, files: tuple[str, ...], preview: bool, as_json: bool, **values: Any
) -> None:
    """Import files into a project: all of them, or nothing."""
    # Rows hold no cycles, and looking for some takes a fifth of the time.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    user, found = find_as_operator("Project", project_id, broker=False)
    from django.db import connection

    from annotations.domain.items.importing.imports import (
        import_files,
        preview_files,
        with_side_files,
    )

    # Python looks once more as it exits, which is also what would close the database.
    atexit.register(gc.freeze)
    atexit.register(connection.close)
    values = given_options(values)
    if preview:
        shown = preview_files(user, found, with_side_files(files), values)
        answer(shown.model_dump(mode="json"), "\n".join(preview_lines(shown)), as_json)
        if shown.problem:
            raise QgevalError(shown.problem)
        return
    done = import_files(user, found, with_side_files(files), values)
    became = f" They are study {done.study_id}." if done.study_id else ""
    answer(done.summary(), "\n".join([*done.understood, f"{done}{became}"]), as_json)


@project.command()
@click.argument("project_id", metavar="PROJECT", type=int)
@click.option("--out", required=True, metavar="DIR", type=Path)
@table_format_option
def download(project_id: int, out: Path, table_format: Literal["csv", "xlsx"]) -> None:
    """Write all of a project's items and scores to a folder."""
    user, found = find_as_operator("Project", project_id, broker=False)
    from annotations.domain.results.export import export_project

    export_project(user, found, out, table_format)
    click.echo(f"The files are in {out}.")


@project.command()
@click.argument("project_id", metavar="PROJECT", type=int)
@click.option("--out", required=True, metavar="DIR", type=Path)
@report_options
def compare(project_id: int, out: Path, **options: Any) -> None:
    """Write a report that compares a project's systems on its metrics."""
    _, found = find_as_operator("Project", project_id, broker=False)
    from annotations.domain.results.comparisons import write_comparison
    from qgeval.specs.report import ReportSettings

    settings = ReportSettings.parse(report_settings(options))
    with progress_bar("Analysing", "step") as progress:
        written = write_comparison(found, settings, out, progress)
    echo_report(written, out)


@project.command()
@click.argument("project_id", metavar="PROJECT", type=int)
@click.option("--model", required=True, help="A hub name, a listed folder or endpoint:NAME.")
@click.option("--name", default="", help="The system's name.  [default: the model's]")
@setting_options
def generate(project_id: int, model: str, name: str, **options: Any) -> None:
    """Add a model as a system, and generate its questions."""
    user, found = find_as_operator("Project", project_id)
    from annotations.domain.items.systems import add_model, item_counts
    from qgeval.tables.records import CUT_NOTE

    job = add_model(user, found, name=name, values={"model": model, **generation_settings(options)})
    follow(job)
    click.echo(f"Generated questions for {job.total:,} inputs.")
    system = found.systems.get(pk=job.system_id)
    if system.passages_cut:
        click.echo(f"  {CUT_NOTE}: {system.passages_cut:,}")
    counts = +item_counts([system])[system.pk]
    echo_losses(counts, ("failed", "dropped", "kept"))
    require_questions(counts)


@project.command("add-references")
@click.argument("project_id", metavar="PROJECT", type=int)
def add_references(project_id: int) -> None:
    """Add the inputs' reference questions as a system."""
    user, found = find_as_operator("Project", project_id)
    from annotations.domain.items import systems

    click.echo(f"Added {systems.add_references(user, found).items.count():,} references.")


@project.command()
@click.argument("project_id", metavar="PROJECT", type=int)
@scoring_options
def score(project_id: int, **values: Any) -> None:
    """Score all of a project's items."""
    user, found = find_as_operator("Project", project_id)
    from annotations.domain.items import scores
    from qgeval.specs.judge import with_files_read

    values = with_files_read(values)
    if "judge" in scores.checked_settings(found, values).metrics:
        click.echo(f"The judge will get {scores.judge_cost(user, found, values)}.")
    job = scores.start_scoring(user, found, values)
    follow(job)
    click.echo(f"Scored {job.total:,} items.")


@click.command()
@click.argument("action", type=click.Choice(["list", "cancel", "retry"]))
@click.argument("job_id", metavar="[ID]", type=int, required=False)
def job(action: str, job_id: int | None) -> None:
    """List, cancel or retry the platform's jobs."""
    user = start()
    from annotations.domain.accounts.access import find, projects_of
    from annotations.domain.jobs import job_control
    from annotations.models import Job

    if action == "list":
        for one in Job.objects.filter(project__in=projects_of(user)).order_by("pk"):
            click.echo(f"{one.pk}\t{one.state}\t{one.done}/{one.total}\t{one.title}\t{one.error}")
        return
    if job_id is None:
        raise click.UsageError(f"Name the job to {action}.")
    job_control.ACTIONS[action](user, find(user, Job, job_id))
    if action == "retry":
        follow(find(user, Job, job_id))

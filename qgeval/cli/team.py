"""`qgeval team`."""

import json
from typing import TYPE_CHECKING, Any

import click

from qgeval.cli.platform import answer, find_as_operator, json_option
from qgeval.cli.study import study_id
from qgeval.errors import QgevalError

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from annotations.domain.team.adjudication import Selection
    from annotations.models import Rater, Study

_REVIEWS_AT_ONCE = 500
_ANNOTATOR_LINE = "{name}\t{pseudonym}\t{status}\t{done} of {length}\t{link}"


@click.group()
def team() -> None:
    """Manage a study's team of annotators, and adjudicate their disagreements."""


@team.command()
@study_id
@json_option
def status(study_id: int, as_json: bool) -> None:
    """Show each annotator's progress and personal link."""
    user, study = _find(study_id)
    from annotations.domain.team.descriptions import describe_annotators

    rows = describe_annotators(user, study)
    answer(rows, "\n".join(map(_ANNOTATOR_LINE.format_map, rows)), as_json)


@team.command()
@study_id
@click.argument("name")
@click.option("--no-tasks", is_flag=True, help="Give them none, in order to reassign some to them.")
def add(study_id: int, name: str, no_tasks: bool) -> None:
    """Add an annotator who gets all the tasks, and print their link."""
    user, study = _find(study_id)
    from annotations.domain.team.annotators import add_annotator

    _echo_link(user, add_annotator(user, study, values={"name": name, "all_tasks": not no_tasks}))


@team.command()
@study_id
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@click.option("--count", type=int, help="Move at most this many.")
def reassign(study_id: int, **values: Any) -> None:
    """Move tasks that FROM has not begun, and that TO lacks."""
    user, study = _find(study_id)
    from annotations.domain.team.annotators import reassign_tasks

    click.echo(f"Tasks moved: {reassign_tasks(user, study, values=values):,}.")


@team.command("replace-link")
@study_id
@click.argument("name")
def replace_link(study_id: int, name: str) -> None:
    """Print a new link for an annotator. The earlier one stops working."""
    user, study = _find(study_id)
    from annotations.domain.team import annotators

    _echo_link(user, annotators.replace_link(user, study, values={"annotator": name}))


@team.command()
@study_id
@click.option(
    "--show", type=click.Choice(["unsettled", "flagged", "adjudicated"]), default="unsettled"
)
@json_option
def disagreements(study_id: int, show: "Selection", as_json: bool) -> None:
    """List the tasks that wait for adjudication, with each annotator's responses."""
    user, study = _find(study_id)
    from annotations.domain.database import batches
    from annotations.domain.team import adjudication
    from annotations.domain.team.descriptions import ReviewData, describe_review

    ids = list(adjudication.tasks_to_review(user, study, show).values_list("pk", flat=True))
    rows: list[ReviewData] = []
    for some in batches(ids, _REVIEWS_AT_ONCE):
        rows += map(describe_review, adjudication.reviews_of(study, some))
    lines = []
    for row in rows:
        lines.append(f"Task {row['number']}: {' | '.join(row['questions'])}")
        given = [(one["name"], one["responses"]) for one in row["originals"]]
        for name, responses in [*given, ("(final)", row["final"])]:
            if responses:
                lines.append(f"  {name}\t{json.dumps(responses, ensure_ascii=False)}")
    answer(rows, "\n".join(lines) or "There are none.", as_json)


@team.command()
@study_id
@click.argument("number", metavar="TASK", type=click.IntRange(1, 10**9))
@click.argument("responses", metavar="[CRITERION=RESPONSE]...", nargs=-1)
@click.option("--like", default="", metavar="NAME", help="Take this annotator's responses.")
@click.option("--remove", is_flag=True, help="Remove the final responses.")
def adjudicate(
    study_id: int, number: int, responses: tuple[str, ...], like: str, remove: bool
) -> None:
    """Record the final responses to a task. Those on which all agree may be left out."""
    user, study = _find(study_id)
    from annotations.domain.team import adjudication

    team_task = study.team_tasks.filter(number=number).first()
    if team_task is None:
        raise QgevalError(f"Study {study_id} has no task {number}.")
    if remove:
        adjudication.remove_final(user, team_task)
        click.echo(f"Task {number} has no final responses.")
    else:
        adjudication.record_responses(user, team_task, dict(map(_response, responses)), like=like)
        click.echo(f"Task {number} is adjudicated.")


def _find(study_id: int) -> tuple["User", "Study"]:
    user, _ = find_as_operator("Study", study_id)
    from annotations.domain.team.annotators import find_team_study

    return user, find_team_study(user, study_id)


def _echo_link(user: "User", annotator: "Rater") -> None:
    from annotations.domain.team.links import personal_links

    name = annotator.panel_id
    click.echo(f"{name}\t{personal_links(user, annotator.study)[name]}")


def _response(argument: str) -> tuple[str, Any]:
    """A response is JSON, as `disagreements` prints it. A text needs no quotes."""
    name, _, text = argument.partition("=")
    try:
        return name, json.loads(text)
    except ValueError:
        return name, text

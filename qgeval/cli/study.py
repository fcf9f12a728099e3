"""`qgeval study`."""

from pathlib import Path
from typing import Any, Literal

import click

from qgeval.cli.analyze import echo_report, report_options, report_settings
from qgeval.cli.options import table_format_option
from qgeval.cli.platform import answer, find_as_operator, json_option, start
from qgeval.cli.progress import progress_bar

study_id = click.argument("study_id", metavar="ID", type=int)
out_option = click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))


@click.group()
def study() -> None:
    """Launch and manage rating studies, and export their data and reports."""


@study.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--preview", is_flag=True, help="Keep it as a draft, and print a link to try it.")
@click.option("--simulate", is_flag=True, help="Have simulated raters do it, to try its report.")
@json_option
def launch(file: Path, preview: bool, simulate: bool, as_json: bool) -> None:
    """Launch the study that a YAML file describes, and print the raters' link."""
    if preview and simulate:
        raise click.UsageError("Give --preview or --simulate, not both.")
    user = start()
    from django.db import transaction

    from annotations.domain.descriptions import describe_study
    from annotations.domain.rating.pay import planned_cost
    from annotations.domain.studies.actions import ACTIONS
    from annotations.domain.studies.simulation import rehearse_study
    from annotations.domain.studies.study_file import draft_from_file
    from annotations.domain.team.links import personal_links

    with transaction.atomic():
        draft, imports = draft_from_file(user, file)
        action = rehearse_study if simulate else ACTIONS["preview" if preview else "launch"]
        opened = action(user, draft)
    for imported in imports:
        click.echo(str(imported), err=True)
    if simulate:
        text = f"Study {draft.pk} is closed. Its ratings are simulated, so they are no evidence."
        answer(describe_study(user, opened), text, as_json)
        return
    if opened.spec.is_team and not preview:
        links = personal_links(user, opened)
        lines = [f"Study {draft.pk} is open. Send each annotator their link:"]
        lines += [f"{name}\t{link}" for name, link in links.items()]
        answer(describe_study(user, opened) | {"links": links}, "\n".join(lines), as_json)
        return
    places = opened.workloads.count()
    data = describe_study(user, opened) | {"id": draft.pk, "places": places}
    if not preview:
        cost = planned_cost(opened.spec.recruiting, places=places, minutes=opened.minutes)
        click.echo(f"Its raters will cost {cost['total']}: {cost['explanation']}.", err=True)
    text = "is a draft. Preview" if preview else f"is open for {places:,} raters. Link"
    if opened.planned_analyses:
        text = f"is open for the {places:,} raters of its first stage. Link"
    answer(data, f"Study {draft.pk} {text}: {data['link']}", as_json)


@study.command("list")
@json_option
def list_studies(as_json: bool) -> None:
    """List the studies of all projects."""
    user = start()
    from annotations.domain.descriptions import describe_study
    from annotations.models import Study

    listed = Study.objects.filter(preview_of=None, project__purge_at=None)
    rows = [describe_study(user, one) for one in listed.order_by("pk")]
    lines = ("{id}\t{state}\t{source}\t{name}".format_map(row) for row in rows)
    answer(rows, "\n".join(lines), as_json)


@study.command()
@study_id
@json_option
def status(study_id: int, as_json: bool) -> None:
    """Show a study's progress."""
    user, found = find_as_operator("Study", study_id)
    import yaml

    from annotations.domain.descriptions import describe_study_fully

    data = describe_study_fully(user, found)
    summary = {key: value for key, value in data.items() if key != "settings"}
    answer(data, yaml.safe_dump(summary, sort_keys=False, allow_unicode=True).rstrip(), as_json)


def _action(name: str, text: str, command: str = "") -> None:
    @study.command(command or name, help=text)
    @study_id
    def run(study_id: int) -> None:
        user, found = find_as_operator("Study", study_id)
        from annotations.domain.descriptions import describe_study
        from annotations.domain.studies.actions import ACTIONS

        data = describe_study(user, ACTIONS[name](user, found))
        link = f" Link: {data['link']}" if data["state"] == "open" and data["link"] else ""
        click.echo(f"Study {data['id']} is {data['state']}.{link}")


_action("launch", "Launch a draft.", command="open")
_action("clone", "Make a draft with the same settings.")
_action("pause", "Let no new raters in for now.")
_action("resume", "Let raters in again.")
_action("close", "Let no new raters in, for good.")
_action("open-all", "Open the places that waited for the first few to finish.")


@study.command("add-ratings")
@study_id
@click.argument("count", type=int, default=1)
def add_ratings(study_id: int, count: int) -> None:
    """Ask for COUNT more ratings of every item."""
    user, found = find_as_operator("Study", study_id)
    from annotations.domain.studies import launch

    total = launch.add_ratings(user, found, count=count).spec.ratings_per_item
    click.echo(f"Each item now gets {total} ratings.")


@study.command()
@study_id
@click.argument("names", nargs=-1, required=True)
def invite(study_id: int, names: tuple[str, ...]) -> None:
    """Print a personal link for each name."""
    user, found = find_as_operator("Study", study_id)
    from annotations.domain.studies import invitations

    invitations.invite(user, found, names)
    for name, link in invitations.invitation_links(user, found).items():
        click.echo(f"{name}\t{link}")


@study.command()
@study_id
@click.argument("pseudonym", metavar="RATER")
@click.option("--reason", default="", help="Reported with the results.")
@click.option("--undo", is_flag=True, help="Undo an exclusion, or the rater's own stop.")
def exclude(study_id: int, pseudonym: str, reason: str, undo: bool) -> None:
    """Leave a rater, such as r3, out of the results, and reopen their place."""
    user, found = find_as_operator("Study", study_id)
    from annotations.domain.rating import exclusions

    rater = next((one for one in found.raters.all() if one.pseudonym == pseudonym), None)
    if rater is None:
        raise click.BadParameter(f"study {study_id} has no rater {pseudonym}.")
    if undo:
        click.echo(exclusions.reinstate_rater(user, rater))
    else:
        exclusions.exclude_rater(user, rater, reason=reason)
        click.echo(f"{pseudonym} is excluded.")


@study.command()
@study_id
@out_option
@table_format_option
def export(study_id: int, out: Path, table_format: Literal["csv", "xlsx"]) -> None:
    """Write a study's items, ratings, scores and study.json to a folder."""
    user, found = find_as_operator("Study", study_id)
    from annotations.domain.results.export import export_study

    click.echo(f"{export_study(user, found, out, table_format)} The files are in {out}.")


@study.command()
@study_id
@out_option
@report_options
def report(study_id: int, out: Path, **options: Any) -> None:
    """Write a study's report to a folder."""
    _, found = find_as_operator("Study", study_id)
    from annotations.domain.results.reports import write_report
    from qgeval.specs.report import ReportSettings

    settings = ReportSettings.parse(report_settings(options))
    with progress_bar("Analysing", "step") as progress:
        written = write_report(found, settings, out, progress)
    echo_report(written, str(out))


@study.command()
@study_id
@out_option
def datasheet(study_id: int, out: Path) -> None:
    """Write a Human Evaluation Datasheet from a study's design, as for a preregistration."""
    user, found = find_as_operator("Study", study_id)
    from annotations.domain.results.datasheets import write_datasheet

    write_datasheet(user, found, out)
    click.echo(f"The datasheet is in {out}.")

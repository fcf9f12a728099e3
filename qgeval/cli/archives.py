"""Commands that save and bring back an instance, or one project."""

from pathlib import Path

import click

from qgeval.cli.platform import answer, find_as_operator, json_option, start
from qgeval.cli.progress import progress_bar

_out_option = click.option("--out", required=True, type=click.Path(path_type=Path), metavar="FILE")
_file_argument = click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)


@click.command()
@_out_option
def backup(out: Path) -> None:
    """Save the database, stored files and secret key. The server may keep running."""
    from qgeval.site.backup import back_up

    kind = back_up(out)
    click.echo(
        f"Wrote {out} from {kind}. Keep it private: it holds the secret key and raters' ids."
    )


@click.command()
@_file_argument
def restore(file: Path) -> None:
    """Restore a backup into an empty data folder and database."""
    from qgeval.site import backup, home

    with file.open("rb") as opened:
        backup.restore(opened)
    click.echo(f"Restored {file} into {home.HOME}.")
    _name_copies()


@click.command("export-archive")
@click.argument("project_id", metavar="PROJECT", type=int)
@_out_option
def export_archive(project_id: int, out: Path) -> None:
    """Write a whole project to one file, to move it to another instance."""
    user, project = find_as_operator("Project", project_id, broker=False)
    from annotations.domain.archives.moving import export_project

    with progress_bar("Exporting", "row") as progress:
        export_project(user, project, out, progress)
    click.echo(f"Wrote {out}. It holds raters' ids and links, so keep it private.")


@click.command("import-archive")
@_file_argument
@json_option
def import_archive(file: Path, as_json: bool) -> None:
    """Make a new project from a file that export-archive wrote."""
    user = start(broker=False)
    from annotations.domain.archives.moving import import_project
    from annotations.domain.descriptions import describe_project

    with file.open("rb") as opened, progress_bar("Importing", "row") as progress:
        project = import_project(user, opened, progress)
    answer(describe_project(project), f"Imported as project {project.pk}.", as_json)


def _name_copies() -> None:
    from annotations.models.prolific import Listing

    for listing in Listing.objects.filter(awaits_take_over=True).order_by("study"):
        click.echo(
            f"Study {listing.study_id} changes nothing on Prolific until you confirm that this "
            f"copy is the one in use: qgeval prolific take-over {listing.study_id}"
        )

"""`qgeval plan`."""

from pathlib import Path
from typing import Any

import click

from qgeval.cli.analyze import rating_value_options, scale_option
from qgeval.cli.options import given_options, reading_options
from qgeval.cli.progress import progress_bar
from qgeval.errors import QgevalError


@click.command()
@click.option("--difference", type=float, help="Detect this difference in means or win rates.")
@click.option("--margin", type=float, help="Find a system within this many points of the best.")
@click.option("--half-width", type=float, help="Pin a metric's correlation to plus or minus this.")
@click.option("--budget", type=float, help="The most to spend. Alone, it asks what that can do.")
@click.option("--inputs", type=int, help="Judge a study of exactly this many inputs.")
@click.option(
    "--goal", metavar="NAME", help="With a budget or inputs: ranking, best or correlations."
)
@click.option("--pilot", multiple=True, metavar="FILE", help="Earlier ratings. Repeatable.")
@click.option("--pilot-items", metavar="FILE", help="The pilot's items, for their passages.")
@click.option("--pilot-scores", metavar="FILE", help="The pilot's scores, for a correlation.")
@click.option("--pair", nargs=2, metavar="A B", help="The pilot's two systems that are to differ.")
@click.option("--metric", metavar="NAME", help="Of those scores.  [default: the best]")
@scale_option
@click.option("--criterion", metavar="NAME", help="[default: the one whose ratings vary most]")
@click.option("--study", metavar="FILE", help="A study file, for criteria, checks, pay and items.")
@click.option("--items", metavar="FILE", help="The questions to rate.")
@click.option("--systems", type=int, help="Without items: how many.  [default: the pilot's, or 2]")
@click.option("--raters", type=int, help="The most raters there are, for a panel of experts.")
@click.option("--power", type=float, help="The chance of success.  [default: 0.8]")
@click.option("--correlation", type=float, help="As expected.  [default: the pilot's, or 0.4]")
@click.option("--fee", type=float, help="Percent on top of pay.  [default: 33.3 on Prolific, or 0]")
@click.option("--seed", type=int, help="For the simulation.  [default: 0]")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the recommended design's study-file keys to this new file.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
@rating_value_options
@reading_options
def plan(out: Path | None, as_json: bool, **options: Any) -> None:
    """Work out how large a study must be, what it costs, and which design is cheapest."""
    from qgeval.power.plan_files import plan as run

    if out and out.exists():
        raise QgevalError(f"{out} exists already. Name a new file, and copy the keys from there.")
    given = given_options(options)
    with progress_bar("Simulating", "design") as progress:
        found = run(progress=progress, **given)
    click.echo(found.model_dump_json(indent=2) if as_json else found)
    if out:
        try:
            out.write_text(found.study_keys(), encoding="utf-8")
        except OSError as error:
            raise QgevalError(f"{out}: cannot be written ({error.strerror}).") from None

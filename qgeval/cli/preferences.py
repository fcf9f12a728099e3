"""`qgeval preferences`, and the commands that lead from a study to the next."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from qgeval.cli.analyze import rating_column_options, scale_option
from qgeval.cli.options import given_options, language_option, reading_options, with_options

_PAIR_OPTIONS = (
    click.option(
        "--accept",
        multiple=True,
        metavar="CATEGORY",
        help="A category that accepts a question. The others reject it. Repeatable.",
    ),
    click.option(
        "--min-difference",
        type=float,
        help="Closer questions are a tie. 0.25 is a quarter of the scale.  [default: 0]",
    ),
)
_out_option = click.option(
    "--out",
    default="preferences.jsonl",
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
)


def _pair_options(command: Callable[..., None]) -> Callable[..., None]:
    return with_options(command, _PAIR_OPTIONS)


@click.command()
@click.argument("responses", nargs=-1, required=True)
@click.option("--items", metavar="FILE", help="The questions, unless the ratings hold them.")
@_out_option
@_pair_options
@rating_column_options
@scale_option
@language_option(None, "The language of the prompts, if no study.json says.")
@reading_options
def preferences(responses: tuple[str, ...], **options: Any) -> None:
    """Make pairs of a chosen and a rejected question, for `qgeval train` or for TRL.

    RESPONSES are ratings, edits, comparisons or rankings, as `qgeval analyze` reads them.
    """
    from qgeval.pairing import files

    pairs = files.preferences(responses, **given_options(options))
    for note in pairs.reading_notes:
        click.echo(note)
    click.echo(f"{pairs.summary}\nThe pairs are in {options['out']}.")

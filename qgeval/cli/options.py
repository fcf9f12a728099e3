"""Options that several commands share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

from qgeval.errors import QgevalError
from qgeval.languages.tags import canonical_tag
from qgeval.tables.mapping import column_mapping

Command = Callable[..., None]


def with_options(command: Command, options: Iterable[Callable[[Command], Command]]) -> Command:
    """As if they stood above the command, in this order."""
    for option in reversed(list(options)):
        command = option(command)
    return command


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those left out, so that the settings' own defaults hold."""
    return {name: value for name, value in options.items() if value is not None}


def _mapping(_context: click.Context, _option: click.Parameter, pairs: list[str]) -> dict[str, str]:
    try:
        return column_mapping(pairs)
    except QgevalError as error:
        raise click.BadParameter(str(error)) from None


def role_models(
    _context: click.Context, _option: click.Parameter, pairs: list[str]
) -> dict[str, str]:
    models = {role: name for role, _, name in (pair.partition("=") for pair in pairs)}
    if not all(models.values()):
        raise click.BadParameter("it should look like reader=deepset/roberta-base-squad2.")
    return models


def language_option(
    default: str | None = "en", help: str = "The language of the texts."
) -> Callable[[Command], Command]:
    return click.option(
        "--language",
        type=canonical_tag,
        metavar="TAG",
        default=default,
        show_default=True,
        help=f"{help} Any tag, such as de or pt-BR.",
    )


_READING_OPTIONS = (
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="OURS=THEIRS",
        callback=_mapping,
        help="Read the column THEIRS as OURS, as in system=source, or split it, as in "
        "'{dataset}_{system}=source'. THEIRS may be a pattern for several headers, as in "
        "'question=Output {system}'. Also skip=COLUMN and sheet=NAME. Repeatable.",
    ),
    click.option("--encoding", metavar="NAME", help="Such as cp1252 or macintosh."),
    click.option("--separator", metavar="CHARACTER", help="Such as ';' or tab."),
    click.option("--header-row", type=int, metavar="N", help="The row that names the columns."),
)


table_format_option = click.option(
    "--format",
    "table_format",
    type=click.Choice(["csv", "xlsx"]),
    default="csv",
    show_default=True,
    help="Excel shows accents and Arabic properly only in XLSX.",
)
READING_KEYS = ("columns", "encoding", "separator", "header_row")


def reading_options(command: Command) -> Command:
    """They arrive as `READING_KEYS`."""
    return with_options(command, _READING_OPTIONS)


def take_reading(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.pop(name) for name in READING_KEYS}

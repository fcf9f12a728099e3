"""`qgeval analyze`, and the options that it shares with `qgeval study report`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from qgeval.cli.options import (
    given_options,
    language_option,
    reading_options,
    take_reading,
    with_options,
)
from qgeval.cli.progress import progress_bar

if TYPE_CHECKING:
    from qgeval.reports.report import Report

_Command = Callable[..., None]


def _names(_context: click.Context, _option: click.Parameter, values: list[str]) -> Any:
    names = [name.strip() for value in values for name in value.split(",") if name.strip()]
    return list(dict.fromkeys(names)) or None


def _scale(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*(-?\d+)\s*(?:-|,|:|\.\.)\s*(-?\d+)\s*", text)):
        raise click.BadParameter(f'"{text}" should look like 1-5.')
    return int(found[1]), int(found[2])


def _key(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None or not Path(text).is_file():
        return text and [text]
    from qgeval.tables.ratings.answer_sheets import read_key

    return read_key(text)


def _list(*declarations: str, help: str) -> Callable[[_Command], _Command]:
    return click.option(*declarations, multiple=True, metavar="A,B", callback=_names, help=help)


def _flag(name: str, help: str) -> Callable[[_Command], _Command]:
    return click.option(name, is_flag=True, default=None, help=help)


_RATING_VALUE_OPTIONS = (
    _list("--criteria", help="Only these columns of the ratings are criteria."),
    _list("--missing", help="Codes that stand for no rating, such as 99."),
    _list("--labels", help="The words of the scale, lowest first."),
    _list("--lower-is-better", help="Criteria and metrics for which lower is better."),
    _list("--higher-is-better", help="Those for which higher is better, despite their names."),
)
categories_option = _list("--categories", help="Criteria whose values are categories, not amounts.")
_RATING_COLUMN_OPTIONS = (
    *_RATING_VALUE_OPTIONS,
    _list(
        "--metrics", help="Only these columns of the scores, or else of the ratings, are metrics."
    ),
    categories_option,
    click.option(
        "--key",
        metavar="FILE|COLUMN|ANSWER",
        callback=_key,
        help="The right answers, where the table holds answers to multiple-choice questions.",
    ),
)
scale_option = click.option(
    "--scale", metavar="LOW-HIGH", callback=_scale, help="The scale, as in 1-5."
)
_OPTIONS = (
    _list(
        "--format",
        "formats",
        help="Of csv, html, pdf, latex, figures, xlsx, json, bundle; or all.  [default: csv,html]",
    ),
    click.option("--resamples", type=int, help="Resamples and permutations.  [default: 1000]"),
    click.option("--seed", type=int, help="For the resamples.  [default: 0]"),
    *_RATING_COLUMN_OPTIONS,
    scale_option,
    _list("--slice-by", help="Columns of the items, language or question_type."),
    language_option(None, "The questions' language, for their types and lengths."),
    _list("--exclude-raters", help="Leave these raters out, and show what that changes."),
    click.option(
        "--coefficient",
        metavar="NAME",
        help="pearson, spearman or kendall, for the findings and figures.  [default: pearson]",
    ),
    _flag("--resample-systems", "Treat the systems as a sample of possible ones."),
    _flag("--all-metric-pairs", "Test every pair of metrics, not only each against the best."),
    _flag("--mixed-model", "Also fit a cumulative-link mixed model."),
    _flag("--original-responses", "Ignore the final responses of a team's editor."),
    _list(
        "--judges",
        help="Also test these columns of the scores as raters. {criterion} stands for each "
        "criterion.",
    ),
    click.option(
        "--rater-type",
        metavar="NAME",
        help="crowd, skilled or expert: whom a judge would replace.  [default: crowd]",
    ),
    _flag(
        "--random-sample",
        "The rated questions were drawn at random from the scored ones: combine both.",
    ),
    _list(
        "--combine-with",
        help="The columns of the scores to combine with the ratings, named as for --judges.  "
        "[default: the learned metric, or else the judge]",
    ),
    click.option(
        "--item-noun",
        metavar="WORD[,PLURAL]",
        help="What a system's output is called, such as summary.  [default: question]",
    ),
    click.option(
        "--settings", metavar="FILE", help="A bundle's settings.json; options override it."
    ),
)


def rating_value_options(command: _Command) -> _Command:
    return with_options(command, _RATING_VALUE_OPTIONS)


def rating_column_options(command: _Command) -> _Command:
    return with_options(command, _RATING_COLUMN_OPTIONS)


def report_options(command: _Command) -> _Command:
    return with_options(command, _OPTIONS)


def report_settings(options: dict[str, Any]) -> dict[str, Any]:
    """The fields of `ReportSettings` that the values of `report_options` set."""
    from qgeval.specs.json_files import read_json
    from qgeval.specs.report import FORMATS, ReportSettings

    given = given_options(options)
    if file := given.pop("settings", None):
        given = read_json(Path(file), ReportSettings).model_dump() | given
    if "all" in given.get("formats", ()):
        given["formats"] = FORMATS
    return given


def echo_report(report: "Report", out: str | Path) -> None:
    who = [f"{code} is {address}." for code, address in report.rater_addresses.items()]
    for line in (*report.understood, *who, *report.notes, str(report), f"The report is in {out}."):
        click.echo(line)


@click.command()
@click.argument("ratings", nargs=-1)
@click.option(
    "--scores", multiple=True, metavar="FILE", help="Metrics' scores of the items. Repeatable."
)
@click.option(
    "--items",
    multiple=True,
    metavar="FILE",
    help="The questions, for passages, slices and corpus BLEU. Repeatable.",
)
@click.option("--out", required=True, metavar="DIR", help="The folder to write the report to.")
@report_options
@reading_options
def analyze(
    ratings: tuple[str, ...],
    scores: tuple[str, ...],
    items: tuple[str, ...],
    out: str,
    **options: Any,
) -> None:
    """Compare systems, measure agreement, and correlate metrics with RATINGS.

    RATINGS may also be pairwise comparisons, rankings or best-worst judgements.
    With --scores and no RATINGS, compare the systems on the metrics.
    """
    from qgeval.reports.analyze import analyze as run

    reading = take_reading(options)
    settings = report_settings(options)
    with progress_bar("Analysing", "step") as progress:
        report = run(
            ratings,
            scores=scores,
            items=items,
            out=out,
            progress=progress,
            **reading,
            **settings,
        )
    echo_report(report, out)

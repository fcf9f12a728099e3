"""`qgeval calibrate`, and `qgeval study calibrate`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from qgeval.cli.analyze import categories_option, rating_value_options, scale_option
from qgeval.cli.options import given_options, language_option, reading_options, with_options
from qgeval.cli.platform import answer, find_as_operator, follow, json_option
from qgeval.cli.progress import progress_bar
from qgeval.cli.score import model_option
from qgeval.cli.study import study, study_id

if TYPE_CHECKING:
    from qgeval.specs.calibration import Findings

_OPTIONS = (
    click.option(
        "--metrics",
        metavar="A,B|none",
        help="The metrics to learn from, beside text features. With none, no model runs.",
    ),
    model_option,
    scale_option,
    click.option(
        "--good",
        multiple=True,
        metavar="CRITERION=CATEGORY",
        help="For a choice, a category that is good, as in verdict=accept. May be repeated.",
    ),
    click.option(
        "--transfer", metavar="COLUMN", help="Also predict each group of items from the others."
    ),
    click.option("--folds", type=int, help="For cross-validation.  [default: 5]"),
    click.option("--seed", type=int, help="For the folds and the trees.  [default: 0]"),
)


def _calibration_options(command: Callable[..., None]) -> Callable[..., None]:
    return with_options(command, _OPTIONS)


@click.command()
@click.argument("ratings", nargs=-1, required=True)
@click.option("--items", required=True, metavar="FILE", help="The questions that were rated.")
@click.option("--scores", metavar="FILE", help="Learn from these, in place of the default metrics.")
@click.option("--out", required=True, metavar="DIR", help="The folder to write the metric to.")
@_calibration_options
@language_option(None, "The language, if no study.json says.")
@rating_value_options
@categories_option
@reading_options
def calibrate(ratings: tuple[str, ...], **options: Any) -> None:
    """Learn a metric from RATINGS, and test it on passages that it has not seen.

    RATINGS may also hold choices, comparisons or rankings.

    Afterwards DIR serves as a metric in `qgeval score`, and as a reward in `qgeval train`.
    """
    from worker.calibration import calibrate

    with progress_bar("Calibrating", "step") as progress:
        result = calibrate.calibrate(ratings, progress=progress, **given_options(options))
    click.echo(_text(result.findings))
    click.echo(f"The metric and its predictions for the rated questions are in {options['out']}.")


@study.command("calibrate")
@study_id
@_calibration_options
@json_option
def calibrate_study(study_id: int, as_json: bool, **options: Any) -> None:
    """Learn a metric from a study's responses, for use in its project."""
    user, found = find_as_operator("Study", study_id)
    from annotations.domain.results.calibrations import start_calibration
    from qgeval.specs.calibration import Findings

    calibration = start_calibration(user, found, given_options(options))
    follow(calibration.job)
    calibration.refresh_from_db()
    name, findings = calibration.model_name, Findings.parse(calibration.result)
    text = f"{_text(findings)}\nTo use it: --metrics calibrated --model calibrated={name}"
    answer({"id": calibration.pk, "model": name, "result": calibration.result}, text, as_json)


def _text(findings: "Findings") -> str:
    lines = [*findings.notes, findings.summary]
    for table in findings.tables:
        lines += ["", table.title, *_aligned([table.header, *table.rows])]
    return "\n".join([*lines, ""])


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

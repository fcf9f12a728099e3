"""`qgeval score`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from qgeval.cli.options import (
    language_option,
    reading_options,
    role_models,
    take_reading,
    with_options,
)
from qgeval.cli.progress import progress_bar
from qgeval.errors import QgevalError


def _list_metrics(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    from qgeval.specs.metrics import available_metrics

    groups: dict[str, list[tuple[str, str]]] = {}
    for name, spec in available_metrics().items():
        role = f" [model: {spec.role}]" if spec.role else ""
        groups.setdefault(spec.group, []).append((name, spec.description + role))
    formatter = context.make_formatter()
    for group, rows in groups.items():
        with formatter.section(group):
            formatter.write_dl(rows)
    click.echo(formatter.getvalue(), nl=False)
    context.exit()


model_option = click.option(
    "--model",
    "models",
    multiple=True,
    metavar="ROLE=NAME",
    callback=role_models,
    help="A hub name or folder in place of a default; `qgeval score --list` shows the roles. "
    "Repeatable.",
)
_SCORING_OPTIONS = (
    click.option(
        "--metrics",
        required=True,
        metavar="A,B",
        help="Such as bleu4,rouge_l,bertscore. For a file, also a folder from `qgeval calibrate`.",
    ),
    model_option,
    click.option(
        "--precision",
        type=click.Choice(["float32", "int8"]),
        default="float32",
        show_default=True,
        help="For BERTScore. int8 is faster on a CPU, but changes the scores slightly.",
    ),
    click.option(
        "--judge", default="", metavar="NAME", help="A hub name, folder or endpoint:NAME."
    ),
    click.option(
        "--criteria",
        default="",
        metavar="A,B|FILE",
        help="The judge's criteria: presets, or a study's YAML file. Default: the standard five.",
    ),
    click.option(
        "--judge-prompt",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Your own prompt, with {passage}, {answer}, {question} and {criterion}.",
    ),
    click.option("--judge-rationale", is_flag=True, help="Ask for a reason with each answer."),
    click.option(
        "--judge-weighted", is_flag=True, help="Weight scores by their probabilities, as in G-Eval."
    ),
    click.option("--judge-together", is_flag=True, help="Ask about all criteria in one request."),
    click.option(
        "--judge-pairs", is_flag=True, help="Compare the systems' questions, in both orders."
    ),
    click.option(
        "--list",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_list_metrics,
        help="List the metrics and exit.",
    ),
)


def scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    """They arrive under the settings' own keys. `with_files_read` completes them."""
    return with_options(command, _SCORING_OPTIONS)


@click.command()
@click.argument("items", nargs=-1, required=True, type=click.Path(path_type=Path))
@scoring_options
@click.option("--out", type=click.Path(path_type=Path), default="scores.csv", show_default=True)
@language_option()
@click.option("--estimate", is_flag=True, help="Say what the judge would cost, and score nothing.")
@click.option("--types", is_flag=True, help="Add a column with each question's type.")
@click.option("--cache/--no-cache", default=True, help="Reuse and keep models' scores.")
@reading_options
def score(items: tuple[Path, ...], out: Path, estimate: bool, **options: Any) -> None:
    """Score the questions in ITEMS, one file or several, with automatic metrics.

    An interrupted run resumes when it is started again.
    """
    from qgeval.judging.cost import estimate_cost
    from qgeval.reports.wording import plural
    from qgeval.specs.scoring import ScoringSettings
    from qgeval.tables.items import read_items
    from qgeval.tables.judge_answers import answers_path
    from worker.metrics import score

    if not estimate:
        _require_default_free(out)
    reading = take_reading(options)
    given = options.keys() & ScoringSettings.model_fields
    settings = score.file_settings({key: options[key] for key in given})
    if "judge" in settings.metrics:
        cost = estimate_cost(settings, read_items(items, **reading))
        click.echo(f"The judge will get {cost}.")
    elif estimate:
        raise click.UsageError("--estimate is for the metric judge.")
    if estimate:
        return
    with progress_bar("Scoring", "item") as progress:
        result = score.score(items, out=out, progress=progress, **reading, **options)
    click.echo(f"Wrote the scores of {plural(result.count, 'item')} to {out}.")
    if "judge" in settings.metrics:
        click.echo(f"The judge's answers are in {answers_path(out)}.")
    for note, count in result.notes.items():
        click.echo(f"  {note}: {count:,}")
    for (column, reason), count in result.missing.items():
        click.echo(f"  {column} left empty ({reason}): {count:,}")
    if result.judge_failure:
        raise click.ClickException(result.judge_failure)


def _require_default_free(out: Path) -> None:
    """The user's own scores may have the default name. Ours have their signatures beside them."""
    source = click.get_current_context().get_parameter_source("out")
    is_users_own = out.exists() and not out.with_suffix(".metrics.json").exists()
    if source == ParameterSource.DEFAULT and is_users_own:
        raise QgevalError(f"{out} exists, and qgeval did not write it. Name a file with --out.")

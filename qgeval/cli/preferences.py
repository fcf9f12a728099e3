"""`qgeval preferences`, and the commands that lead from a study to the next."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from qgeval.cli.analyze import rating_column_options, scale_option
from qgeval.cli.generate import options_for
from qgeval.cli.options import given_options, language_option, reading_options, with_options
from qgeval.cli.platform import answer, find_as_operator, follow, json_option
from qgeval.cli.study import study, study_id
from qgeval.cli.train import SETTINGS, echo_preference

_TRAINING = (
    *("lora", "epochs", "max_steps", "batch_size", "accumulation", "learning_rate", "beta"),
    *("cross_entropy_weight", "format", "template", "max_input_tokens", "max_question_tokens"),
    "seed",
)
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


_criteria_option = click.option("--criteria", metavar="A,B", help="Only these criteria decide.")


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


@study.command("preferences")
@study_id
@_out_option
@_criteria_option
@_pair_options
def study_preferences(study_id: int, out: Path, **options: Any) -> None:
    """Write a study's pairs of a chosen and a rejected question, as TRL reads them."""
    user, found = find_as_operator("Study", study_id)
    from annotations.domain.training.study_pairs import pairs_of

    pairs = pairs_of(user, found, _values(options), out)
    click.echo(f"{pairs.summary}\nThe pairs are in {out}.")


@study.command("train")
@study_id
@click.option("--model", help="The model to start from. By default, the one that was rated.")
@click.option("--name", help="The new model's name as a system.")
@_criteria_option
@_pair_options
@options_for({name: SETTINGS[name] for name in _TRAINING})
@json_option
def train_on_study(study_id: int, as_json: bool, **options: Any) -> None:
    """Train a model on a finished study's preferences, and draft the next study.

    That compares the new model with its base, on passages that neither the raters nor the training
    saw. After a stop, the same command resumes.
    """
    user, found = find_as_operator("Study", study_id)
    from pydantic import TypeAdapter

    from annotations.domain.training.from_study import train_from_study
    from annotations.models import Job
    from worker.training.preference_rates import PreferenceRates

    training = train_from_study(user, found, _values(options))
    click.echo(training.pairs_summary, err=True)
    follow(training.job)
    training.refresh_from_db()
    systems = [training.system_id, training.base_id]
    for job in found.project.jobs.filter(system__in=systems, state__in=Job.ACTIVE):
        follow(job)
    draft, result = training.next_study_id, training.result or {}
    if not as_json:
        echo_preference(TypeAdapter(PreferenceRates).validate_python(result["preference"]))
    text = f"The new model is {training.model_name}."
    if training.next_study and training.next_study.launched_at is None:
        text += f" Study {draft} compares it with its base. To launch: qgeval study open {draft}"
    data = {"id": training.pk, "model": training.model_name, "next_study": draft, "result": result}
    answer(data, text, as_json)


def _values(options: dict[str, Any]) -> dict[str, Any]:
    from qgeval.specs.scoring import split_names

    return given_options(options) | {"criteria": split_names(options["criteria"] or "")}

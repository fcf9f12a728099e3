"""`qgeval train`. Its options are the fields of the training settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from qgeval.cli import generate
from qgeval.cli.options import given_options, language_option, reading_options, role_models
from qgeval.cli.progress import progress_bar

if TYPE_CHECKING:
    from worker.training.preference_rates import PreferenceRates, Share
    from worker.training.task import Point
    from worker.training.train import Run

_AS_IN_GENERATION = ("format", "template", "normalize_arabic", "remove_stop_words")
SETTINGS: generate.Options = {
    "objective": (
        str,
        "teacher_forcing (the default), self_critical, dpo, biswas or shared_bert; or a "
        "classifier: c_rel, ca_rel, caq_rel, qpp.",
    ),
    "preset": (
        str,
        "A paper's system: galhoz, galhoz_self_critical, biswas, lafkiar, lopez, liu or yue.",
    ),
    "reward": (
        str,
        "For self_critical: a metric, a folder from `qgeval calibrate`, or a mix such as "
        "qa_loss=0.7,bertscore=0.3.",
    ),
    "metrics": (str, "Metrics to track on validation at each epoch, such as bleu4,qa_loss."),
    "judge": (str, "For the metric judge: a model or endpoint:NAME."),
    "cross_entropy_weight": (float, "For self_critical and dpo: the share of cross-entropy."),
    "kl_weight": (float, "For self_critical: the KL penalty. 0.1 by default; 0 with a preset."),
    "beta": (float, "For dpo: higher stays nearer to the starting model. 0.1 by default."),
    "gamma": (float, "For biswas: the weight of QSS and ANSS. 0.3 by default."),
    **{name: generate.SETTINGS[name] for name in _AS_IN_GENERATION},
    "questions_per_line": (str, "For lopez: one (the default) or all."),
    "delimiter": (str, "For lopez: natural_number (the default), natural_question or artificial."),
    "clue_model": (str, "For liu: another embedding model, to find related words."),
    "max_input_tokens": generate.SETTINGS["max_input_tokens"],
    "max_question_tokens": (int, "References are cut, and generation stops, here."),
    "lora": (int, "Train only LoRA adapters of this rank, such as 16."),
    "epochs": (int, "Passes over the data. 3 by default."),
    "max_steps": (int, "Train for this many updates, in place of a number of epochs."),
    "batch_size": (int, "Examples held in memory at once. 8 by default."),
    "accumulation": (int, "Batches that make one update."),
    "learning_rate": (float, "By default, one that suits the objective."),
    "adam_epsilon": (float, "AdamW's epsilon."),
    "precision": (str, "float32 (the default), bf16, or with CUDA fp16."),
    "seed": (int, "For new weights, the order of examples, dropout and sampling."),
    "split_seed": (int, "For the 80/10/10 split. Keep it equal across runs that you compare."),
    "evaluation_size": (int, "The most held-out examples behind a figure. 1,000 by default."),
    "checkpoint_steps": (int, "Steps between checkpoints. 100 by default."),
}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("data", nargs=-1, type=_FILE)
@click.option("--model", required=True, help="A Hugging Face name or a folder, to start from.")
@click.option("--out", required=True, type=click.Path(file_okay=False), help="The new folder.")
@language_option()
@click.option("--validation", type=_FILE, help="An official validation split, laid out like DATA.")
@click.option("--test", type=_FILE, help="An official test split, laid out like DATA.")
@click.option("--pairs", type=_FILE, help="For qpp, in place of DATA: question1, question2, label.")
@click.option(
    "--reward-model",
    "reward_models",
    callback=role_models,
    multiple=True,
    metavar="ROLE=MODEL",
    help="Another model for a metric, such as reader=FOLDER. Repeatable.",
)
@reading_options
@generate.options_for(SETTINGS)
def train(data: tuple[Path, ...], **options: Any) -> None:
    """Train a question generator, or a classifier that serves as a metric.

    DATA are tables of passages, answers and reference questions, or SQuAD JSON files. For dpo,
    they have the columns chosen and rejected too. They are merged and split by article. After a
    stop, the same command resumes.
    """
    from worker.training import train

    given = given_options(options)
    with progress_bar("Training", "step") as progress:
        run = train.train(data, progress=progress, on_point=_show, **given)
    _summarize(run, options["out"])


def _show(point: "Point") -> None:
    from tqdm import tqdm

    if point.name.startswith("validation_"):
        tqdm.write(f"step {point.step:,}, epoch {point.epoch:.3g}: {point.name} {point.value:.4f}")


def _summarize(run: "Run", out: str) -> None:
    trained = run.trained
    if run.splits:
        click.echo(run.splits.summary)
    for note, count in run.notes.items():
        click.echo(f"  {note}: {count:,}")
    for reason, count in trained.notes.items():
        click.echo(f"  left out, as {reason}: {count:,}")
    click.echo(f"Wrote the model of step {trained.best_step:,} of {trained.steps:,} to {out}.")
    click.echo(f"  validation, before training: {_listed(trained.start)}")
    click.echo(f"  validation: {_listed(trained.validation)}")
    click.echo(f"  test: {_listed(trained.test)}")
    if trained.preference:
        echo_preference(trained.preference)
    if trained.samples:
        click.echo("Questions on validation inputs:")
    for sample in trained.samples:
        click.echo(f"  before: {sample.before!r}\n   after: {sample.after!r}")
    click.echo(f"Signature: {trained.signature}")


def echo_preference(rates: "PreferenceRates") -> None:
    click.echo(
        f"It prefers the chosen question in this share of {rates.pairs:,} test pairs on "
        f"{rates.passages:,} passages, with 95% intervals by passage:"
    )
    click.echo(f"  before training: {_share(rates.before)}")
    click.echo(f"  after training: {_share(rates.after)}")
    click.echo(f"  gain: {_share(rates.gain)}")


def _share(share: "Share") -> str:
    if share.low is None:
        return f"{share.value:.3f} (one passage gives no interval)"
    return f"{share.value:.3f} [{share.low:.3f}, {share.high:.3f}]"


def _listed(figures: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.4f}" for name, value in figures.items())

"""`qgeval generate`. Its options are the fields of the generation and pipeline settings."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from qgeval.cli.options import language_option, reading_options, take_reading
from qgeval.cli.progress import progress_bar

if TYPE_CHECKING:
    from worker.generation.generate import Run

# By name, with the type (bool for a switch) and the help. Defaults and limits live in the specs.
Options = dict[str, tuple[type, str]]

SETTINGS: Options = {
    "format": (
        str,
        "auto (the default), instruction, answer_context, labelled, tokens, highlight, "
        "highlight_plain or boa_eoa.",
    ),
    "template": (
        str,
        "Your own prompt, with {context} and {answer}, or {before} and {after}. "
        "Any other {name} is a column of the inputs.",
    ),
    "system_message": (str, "What the model is told before every prompt."),
    "examples": (Path, "A table of a few inputs with good questions, to show to the model."),
    "reply": (str, "Ask a chat model for a question (the default), a list, or json with options."),
    "style": (str, "Start each question with: who, what, when, where, why, how, which, how_many."),
    "beams": (int, "Beam search with this many beams. Greedy by default."),
    "questions": (int, "Questions per input: the best beams, samples, or the length of a list."),
    "top_k": (int, "Sample among this many of the likeliest tokens."),
    "top_p": (float, "Nucleus sampling with this probability mass."),
    "temperature": (float, "For sampling."),
    "seed": (int, "For sampling, and for triples."),
    "max_input_tokens": (int, "A longer passage is cut to a window around its answer."),
    "max_question_tokens": (int, "Generation stops here."),
    "max_thinking_tokens": (int, "What a reasoning model may spend before its reply."),
    "keep_cut_off": (bool, "Keep a question that stops at the token limit. Dropped by default."),
    "normalize_arabic": (bool, "Clean and normalise Arabic for the model. Off by default."),
    "remove_stop_words": (bool, "From the passage that the model sees. Off by default."),
    "postprocess": (bool, "Tidy spaces and end at one question mark. Off by default."),
    "precision": (str, "float32 (the default), or int8, which changes many questions."),
    "phrases": (int, "Preset yue: the most opening phrases per input. 5 by default; 0 for none."),
    "triples": (int, "Preset liu: the answer-clue-style triples per input. 5 by default."),
    "min_entailment": (float, "Preset liu: drop what is less entailed. 0.05 by default."),
    "min_answer_f1": (float, "Preset liu: drop what the reader answers worse. 0.9 by default."),
    "entailment_model": (str, "Preset liu: another entailment classifier."),
    "answer_model": (str, "Preset liu: another reader."),
}
PIPELINE: Options = {
    "coreference": (bool, "Documents: put names for pronouns. On by default."),
    "keyphrases": (bool, "Documents: ask about keyphrases, not whole sentences. On by default."),
    "keyphrases_per_document": (int, "Documents: how many keyphrases to ask about."),
    "reader": (bool, "Documents: drop unanswerable questions, answer the rest. On by default."),
    "toxicity_filter": (bool, "Documents: drop toxic questions. On by default."),
    "toxicity_threshold": (float, "Documents: the probability that counts as toxic."),
    "deduplicate": (bool, "Documents: drop near-duplicates. On by default."),
    "duplicate_threshold": (float, "Documents: the similarity that counts as a duplicate."),
    "related_questions": (int, "Documents: give each this many questions from the others too."),
    "summarizer": (str, "Documents: ask about this model's summary instead."),
    "reader_model": (str, "Documents: another SQuAD 2 reader."),
    "embedding_model": (str, "Documents: another sentence embedding model."),
    "toxicity_model": (str, "Documents: another toxicity classifier."),
    "entity_model": (str, "Documents: another named entity recogniser."),
}


def options_for(settings: Options) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds an option for each setting, whose value is None unless it is given."""

    def add(command: Callable[..., None]) -> Callable[..., None]:
        for name, (kind, text) in reversed(settings.items()):
            flag = name.replace("_", "-")
            spelling = f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}"
            command = click.option(spelling, name, type=kind, default=None, help=text)(command)
        return command

    return add


def setting_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of generation. Give their values to `generation_settings`."""
    command = options_for(SETTINGS | PIPELINE)(command)
    text = "Generate from documents without answers. Implied by any option for documents."
    return click.option("--documents", is_flag=True, help=text)(command)


def generation_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """The values for `GenerationSettings`, without the model."""

    def given(names: Options) -> dict[str, Any]:
        return {name: options[name] for name in names if options[name] is not None}

    values, pipeline = given(SETTINGS), given(PIPELINE)
    if "examples" in values:
        # Imported here, as the readers would slow down every command's start.
        from qgeval.tables.examples import read_examples

        values["examples"] = read_examples(values["examples"])
    return values | ({"pipeline": pipeline} if pipeline or options["documents"] else {})


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--model", required=True, help="A Hugging Face name, a folder, or endpoint:NAME.")
@click.option("--out", required=True, type=click.Path(dir_okay=False), help="The items file.")
@language_option()
@click.option("--system", help="The system's name in the items file. By default, the model's.")
@click.option(
    "--sample-inputs",
    type=int,
    metavar="N",
    help="Only N inputs or documents, drawn at random. Every system gets the same ones.",
)
@reading_options
@setting_options
def generate(inputs: tuple[Path, ...], **options: Any) -> None:
    """Generate questions.

    INPUTS is a table of passages and answers (CSV, TSV, XLSX, JSON Lines, SQuAD JSON), or
    documents without answers (.txt and .md files, folders of them, or with --documents a table).
    """
    from worker.generation import generate

    own = {name: options[name] for name in ("model", "out", "language", "system", "sample_inputs")}
    own |= take_reading(options)
    with progress_bar("Generating", "input") as progress:
        run = generate.generate(inputs, progress=progress, **own, **generation_settings(options))
    _summarize(run, options["out"])
    require_questions(run.counts)


def echo_losses(counts: Counter[tuple[str, str]], statuses: tuple[str, ...]) -> None:
    from worker.generation.reply_items import ENDED_EARLY
    from worker.runtime.generator_types import OutOfThinkingError

    advice = {
        ENDED_EARLY: " (raise --max-question-tokens)",
        str(OutOfThinkingError(raw="")): " (raise --max-thinking-tokens)",
    }
    for (status, reason), count in counts.most_common():
        if reason and status in statuses:
            outcome = "failed, as" if status == "failed" else f"{status},"
            click.echo(f"  {outcome} {reason}: {count:,}{advice.get(reason, '')}")


def require_questions(counts: Counter[tuple[str, str]]) -> None:
    if not any(status == "kept" for status, _ in counts):
        raise click.ClickException("No usable question was generated.")


def _summarize(run: "Run", out: str) -> None:
    from qgeval.reports.wording import plural

    inputs = plural(run.inputs, "document" if run.funnel else "input")
    click.echo(f"Wrote {plural(run.counts.total(), 'item')} for {inputs} to {out}.")
    for note, count in run.notes.items():
        click.echo(f"  {note}: {count:,}")
    echo_losses(run.counts, ("failed", "kept") if run.funnel else ("failed", "dropped", "kept"))
    if funnel := run.funnel:
        click.echo(f"  generated: {funnel.generated:,}")
        for stage in funnel.stages:
            click.echo(f"  {stage.reason}: {stage.dropped:,} dropped, {stage.remaining:,} left")
        if funnel.dropout_rate is not None:
            click.echo(f"  dropout rate: {funnel.dropout_rate:.1%}")
        if funnel.documents_per_100_questions is not None:
            click.echo(f"  documents per 100 questions: {funnel.documents_per_100_questions:.1f}")
    click.echo(f"Signature: {run.signature}")

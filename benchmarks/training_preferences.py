"""DPO on Quiz Design (Laban et al., 2022): does a model learn which questions teachers accept?

The documents form two folds. A model learns from each and is tested on the other, so every pair
is held out once.

OMP_NUM_THREADS=1 python benchmarks/training_preferences.py --out verdicts.csv
"""

import time
from collections.abc import Sequence
from itertools import chain, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import pandas as pd
import torch

from harness.quiz_design import read_quiz_design
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.splits.memory import passage_digest
from qgeval.tables.preferences import JudgedInput, Preference, judged
from qgeval.tables.records import Input
from worker.generation.window import window_passage
from worker.runtime.generator_memory import reuse_freed_memory
from worker.training.decoding import decode
from worker.training.loop import Loop
from worker.training.preference_rates import preference_rates, wins
from worker.training.preference_task import Pair, PreferenceTask
from worker.training.task import chunks, shuffled
from worker.training.writer import log_likelihoods

MODEL = "google/flan-t5-small"
QUESTION_TOKENS = 40
CHARACTERS_AROUND = 400
INPUTS_PER_STEP = 2


def judged_inputs(data: Path) -> list[JudgedInput]:
    """Each accepted question against each rejected one of the same input."""
    questions = read_quiz_design(data).drop_duplicates(["input_id", "question", "accepted"])
    inputs = []
    for input_id, rows in questions.groupby("input_id", sort=False):
        accepted = rows.question[rows.accepted == 1]
        rejected = rows.question[rows.accepted == 0]
        source = _near_answer(rows.iloc[0], str(input_id))
        inputs.append(judged(source, [Preference(*pair) for pair in product(accepted, rejected)]))
    return [source for source in inputs if source.preferences]


def _near_answer(row: Any, input_id: str) -> Input:
    """With only the part of the passage around the answer, which saves half of the time."""
    start = row.context.find(row.answer)
    whole = Input(input_id, row.context, row.answer, start if start >= 0 else None)
    part = window_passage(whole, lambda text: len(text) <= len(row.answer) + CHARACTERS_AROUND)
    passage = passage_digest(row.context)
    return Input(input_id, part, row.answer, passage_id=passage, document_id=row.title)


def two_folds(inputs: Sequence[JudgedInput]) -> list[list[JudgedInput]]:
    """Whole documents, the largest first, each to the fold that has fewer pairs."""
    documents: dict[str, list[JudgedInput]] = {}
    for source in inputs:
        documents.setdefault(source.document_id, []).append(source)
    folds: list[list[JudgedInput]] = [[], []]
    for document in sorted(documents.values(), key=pair_count, reverse=True):
        min(folds, key=pair_count).extend(document)
    return folds


def pair_count(inputs: Sequence[JudgedInput]) -> int:
    return sum(len(source.preferences) for source in inputs)


@torch.no_grad()
def verdicts(task: PreferenceTask, inputs: Sequence[JudgedInput], stage: str) -> pd.DataFrame:
    """A row for each pair: how far the model favours the accepted question, and its own."""
    task.network.eval()
    rows = []
    for batch in chunks(inputs, 16):
        states = task.writer.read_each_once([task.texts.prompt(source) for source in batch])
        written = decode(task.writer.continuation(states), task.writer.end_ids, QUESTION_TOKENS)
        for source, state, own in zip(batch, states, written, strict=True):
            texts = {text for pair in source.preferences for text in (pair.chosen, pair.rejected)}
            targets = {text: task.texts.target(text) for text in sorted(texts)}
            tokens = list(targets.values())
            values = log_likelihoods(task.writer.logits([state] * len(tokens), tokens), tokens)
            whole = dict(zip(targets, values.tolist(), strict=True))
            per_token = {text: whole[text] / len(targets[text]) for text in texts}
            for pair in source.preferences:
                rows.append(
                    {
                        "stage": stage,
                        "input_id": source.input_id,
                        "document": source.document_id,
                        "passage": source.passage_id,
                        "margin": whole[pair.chosen] - whole[pair.rejected],
                        "margin_per_token": per_token[pair.chosen] - per_token[pair.rejected],
                        "tokens_fewer": len(targets[pair.rejected]) - len(targets[pair.chosen]),
                        "question": task.texts.question(own),
                    }
                )
    return pd.DataFrame(rows)


def held_out_verdicts(
    learned: list[JudgedInput], held_out: list[JudgedInput], settings: TrainingSettings
) -> pd.DataFrame:
    # With one epoch there is no checkpoint to choose, so the validation split is never read.
    task = PreferenceTask(Splits(learned, learned[:1], held_out), settings, "en")
    before = verdicts(task, held_out, "before")
    log(f"read {pair_count(held_out)} held-out pairs")
    train_one_epoch(task, settings)
    return pd.concat([before, verdicts(task, held_out, "after")])


def train_one_epoch(task: PreferenceTask, settings: TrainingSettings) -> None:
    """A step takes whole inputs, whose pairs share most of the work, and not single pairs."""
    by_input: dict[str, list[Pair]] = {}
    for pair in task.examples[0]:
        by_input.setdefault(pair.source.input_id, []).append(pair)
    steps = chunks(shuffled(list(by_input.values()), settings.seed), INPUTS_PER_STEP)
    with TemporaryDirectory() as scratch:
        loop = Loop(task, settings, Path(scratch), lambda point: None, lambda done, total: None)
        for step, inputs in enumerate(steps):
            figures = loop.update(list(chain.from_iterable(inputs)), step)
            log(f"step {step + 1} of {len(steps)}, loss {figures['loss']:.3f}")


def is_well_formed(question: str) -> bool:
    """One sentence of three words or more that ends with "?" and repeats no three words."""
    words = question.casefold().split()
    triples = list(zip(words, words[1:], words[2:], strict=False))
    asks_once = question.endswith("?") and question.count("?") == 1
    return asks_once and bool(triples) and len(set(triples)) == len(triples)


def report(table: pd.DataFrame) -> None:
    before, after = (table[table.stage == stage] for stage in ("before", "after"))
    for figure in ("margin", "margin_per_token"):
        print(figure, preference_rates(before[figure], after[figure], before.passage))
    print(f"The accepted question is the shorter in {wins(before.tokens_fewer).mean():.3f}")
    preferred = table.assign(preferred=wins(table.margin))
    print(preferred.pivot_table("preferred", index="document", columns="stage").round(3))
    old, new = before.drop_duplicates("input_id"), after.drop_duplicates("input_id")
    formed = [[is_well_formed(text) - 0.5 for text in own.question] for own in (old, new)]
    print("well formed", preference_rates(formed[0], formed[1], old.passage))
    for stage, own in (("before", old), ("after", new)):
        words = own.question.str.split().str.len().mean()
        print(f"{stage}: {words:.1f} words, {own.question.nunique()} distinct of {len(own)}")


def log(message: object) -> None:
    click.echo(f"{time.process_time():.0f} CPU-seconds: {message}", err=True)


@click.command()
@click.option("--learning-rate", default=5e-5)
@click.option("--data", type=Path, default="../shared/data")
@click.option("--out", type=Path, required=True, help="A CSV file for every pair's figures.")
def main(data: Path, out: Path, learning_rate: float) -> None:
    reuse_freed_memory()
    values = {"model": MODEL, "objective": "dpo", "learning_rate": learning_rate}
    # Room for all the pairs of a step.
    settings = TrainingSettings.parse(values | {"batch_size": 32})
    first, second = two_folds(judged_inputs(data))
    log(f"folds of {pair_count(first)} and {pair_count(second)} pairs")
    folds = [held_out_verdicts(first, second, settings), held_out_verdicts(second, first, settings)]
    table = pd.concat(folds, ignore_index=True)
    table.to_csv(out, index=False)
    report(table)
    log("done")


if __name__ == "__main__":
    main()

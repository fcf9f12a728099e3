"""Generation against the best of transformers' `generate`: CPU time, and how often texts agree.

OMP_NUM_THREADS=1 python benchmarks/generation_speed.py google/flan-t5-small --beams 5
"""

import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from qgeval.languages import profile
from qgeval.specs.formats import fill
from qgeval.specs.generation import GenerationSettings
from qgeval.tables.inputs import read_inputs
from qgeval.tables.records import Input
from worker.generation.generator import Generator


def ours(settings: GenerationSettings, inputs: list[Input]) -> list[str]:
    generator = Generator(settings, system="ours", language="en")
    return [item.question for item in generator.generate(inputs)]


def prompt(source: Input) -> str:
    return fill(
        profile("en").prompts.with_answer, {"context": source.context, "answer": source.answer}
    )


def theirs(network: Any, tokenizer: Any, beams: int, size: int, inputs: list[Input]) -> list[str]:
    rows = tokenizer([prompt(source) for source in inputs])["input_ids"]
    order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
    search = {"num_beams": beams, "early_stopping": True} if beams > 1 else {}
    texts = {}
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        padded = tokenizer.pad({"input_ids": [rows[i] for i in batch]}, return_tensors="pt")
        with torch.inference_mode():
            output = network.generate(**padded, max_new_tokens=96, **search)
        texts.update(
            zip(batch, tokenizer.batch_decode(output, skip_special_tokens=True), strict=True)
        )
    return [texts[index].strip() for index in range(len(rows))]


def timed(run: Callable[[list[Input]], list[str]], inputs: list[Input]) -> tuple[float, list[str]]:
    run(inputs[:1])
    start = time.process_time()
    texts = run(inputs)
    return time.process_time() - start, texts


@click.command()
@click.argument("model")
@click.option("--beams", default=1)
@click.option("--inputs", "count", default=100)
@click.option("--batch", "sizes", multiple=True, type=int, default=(1, 4, 8, 16))
@click.option("--seed", default=0)
@click.option("--data", type=click.Path(path_type=Path), default="../shared/data")
def main(model: str, beams: int, count: int, sizes: list[int], seed: int, data: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForSeq2SeqLM.from_pretrained(model, dtype="float32")
    # Longer prompts would be windowed on one side only.
    xquad = read_inputs(data / "squad-format" / "xquad.en.json")
    fitting = [x for x in xquad if len(tokenizer.encode(prompt(x), verbose=False)) <= 512]
    inputs = random.Random(seed).sample(fitting, count)
    print(f"{model}, {beams} beams, {count} inputs, {torch.get_num_threads()} threads")
    baselines = []
    for size in sizes:
        baselines.append(timed(partial(theirs, network, tokenizer, beams, size), inputs))
        print(f"  transformers, batches of {size}: {baselines[-1][0]:.1f} CPU-s", flush=True)
    best, expected = min(baselines)
    for precision in ("float32", "int8"):
        settings = GenerationSettings.parse(
            {"model": model, "beams": beams, "precision": precision}
        )
        seconds, texts = timed(partial(ours, settings), inputs)
        same = sum(a == b for a, b in zip(texts, expected, strict=True))
        print(f"  qgeval, {precision}: {seconds:.1f} CPU-s, {best / seconds:.2f}x, {same} the same")


if __name__ == "__main__":
    main()

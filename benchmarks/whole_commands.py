"""Whole commands by the clock, with default settings, beside their peers and beside one thread.

    python -m benchmarks.whole_commands [--only PART]... [--data FOLDER]

Run it on an idle machine. Every model is downloaded and converted before the clock starts, and
no score is stored. It prints the tables of docs/methods/metrics.md and generation.md.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import click
import pandas as pd
import psutil

from benchmarks.encoder_limit import LAYER, MODEL
from qgeval.languages import profile
from qgeval.specs.formats import fill
from qgeval.tables.inputs import read_inputs
from worker.runtime.hub import fetch
from worker.runtime.networks import load_tokenizer

Command = Sequence[object]

PARTS = ("limit", "bertscore", "generation", "threads")
_PEER = "benchmarks.peer_commands"
_THREAD_SETTINGS = ("OMP_", "GOMP_", "KMP_", "MKL_", "OPENBLAS_", "TOKENIZERS_")
_COEFFICIENTS: tuple[Literal["pearson", "spearman"], ...] = ("pearson", "spearman")
_CRITERIA = [
    *("fluency", "clarity", "conciseness", "relevance"),
    *("consistency", "answerability", "answer_consistency"),
]


@dataclass(frozen=True)
class Bench:
    # QGEval's folder, and one for the samples and the commands' output.
    rated: Path
    folder: Path
    generator: str

    def score(self, items: str, precision: str = "float32") -> Command:
        out = self.folder / f"{precision}.csv"
        options = ["--metrics", "bertscore", "--precision", precision, "--no-cache", "--out", out]
        return ["qgeval", "score", self.folder / items, *options]

    def peer_score(self, items: str) -> Command:
        return [_PEER, "bertscore", self.folder / items, self.folder / "peer.csv", MODEL, LAYER]

    def generate(self, inputs: str, beams: int = 1) -> Command:
        options = ["--model", self.generator, "--beams", beams, "--out", self.folder / "ours.csv"]
        return ["qgeval", "generate", self.folder / inputs, *options]

    def peer_generate(self, beams: int, batch_size: int) -> Command:
        files = self.folder / "prompts.csv", self.folder / "peer.csv"
        return [_PEER, "generate", *files, self.generator, beams, batch_size]

    def calibrate(self, name: str) -> Command:
        options = ["--items", self.rated / "items.csv", "--metrics", "none"]
        out = self.folder / name
        return ["qgeval", "calibrate", self.rated / "ratings.csv", *options, "--out", out]

    def read(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / name, keep_default_na=False, dtype={"input_id": str})


def run(command: Command, *, one_thread: bool = False) -> str:
    """Runs a module as a new process, whatever this one's environment says of threads."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(_THREAD_SETTINGS)
    }
    if one_thread:
        environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    arguments = [sys.executable, "-m", *map(str, command)]
    result = subprocess.run(arguments, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise click.ClickException(f"{' '.join(arguments)} failed:\n{result.stderr}")
    return result.stdout


def timed(command: Command, *, one_thread: bool = False) -> float:
    start = time.perf_counter()
    run(command, one_thread=one_thread)
    return time.perf_counter() - start


def row(*cells: object) -> None:
    shown = [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(shown)} |", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" + "|--:" * (len(titles) - 1) + "|")


def sample_items(bench: Bench, count: int) -> None:
    """Every system's question for so many inputs."""
    items = pd.read_csv(bench.rated / "items.csv", dtype=str, keep_default_na=False)
    # These questions are the references, which qgeval does not score against themselves.
    items = items[items["system"] != "reference"]
    chosen = random.Random(0).sample(sorted(set(items["input_id"])), count)
    sample = items[items["input_id"].isin(chosen)]
    sample.to_csv(bench.folder / "items.csv", index=False)
    sample.head(len(sample) // 3).to_csv(bench.folder / "fewer_items.csv", index=False)
    items.head(2).to_csv(bench.folder / "two_items.csv", index=False)


def sample_inputs(bench: Bench, xquad: Path, count: int) -> None:
    tokenizer, template = load_tokenizer(fetch(bench.generator)), profile("en").prompts.with_answer
    fitting = []
    for source in read_inputs(xquad):
        texts = {"context": source.context, "answer": source.answer}
        prompt = fill(template, texts)
        # Longer prompts would be cut on one side only.
        if len(tokenizer.encode(prompt, verbose=False)) <= 512:
            fitting.append({"input_id": source.input_id, **texts, "prompt": prompt})
    table = pd.DataFrame(random.Random(0).sample(fitting, count))
    table[["prompt"]].to_csv(bench.folder / "prompts.csv", index=False)
    inputs = table.drop(columns="prompt")
    inputs.to_csv(bench.folder / "inputs.csv", index=False)
    inputs.head(count // 3).to_csv(bench.folder / "fewer_inputs.csv", index=False)
    inputs.head(1).to_csv(bench.folder / "one_input.csv", index=False)


def compare_bertscore(bench: Bench) -> None:
    header("Items", "bert-score", "qgeval", "Times as fast", "int8", "Times as fast")
    run(bench.score("two_items.csv", "int8"))
    for items in ("two_items.csv", "items.csv"):
        peer = timed(bench.peer_score(items))
        exact, quick = timed(bench.score(items)), timed(bench.score(items, "int8"))
        row(len(bench.read(items)), peer, exact, peer / exact, quick, peer / quick)
    gaps = bench.read("float32.csv")["bertscore"] - bench.read("peer.csv")["bertscore"]
    print(f"\nIn float32, qgeval differs from bert-score by at most {gaps.abs().max():.1e}.")
    report_int8_error(bench)


def report_int8_error(bench: Bench) -> None:
    keys = ["input_id", "system"]
    exact = bench.read("float32.csv").set_index(keys)["bertscore"]
    quick = bench.read("int8.csv").set_index(keys)["bertscore"]
    errors = quick - exact
    print(
        f"int8 differs from float32 by {errors.abs().mean():.4f} on average and at most "
        f"{errors.abs().max():.4f}, with a bias of {errors.mean():+.4f}. The scores' standard "
        f"deviation is {exact.std():.4f}, and the two correlate at {exact.corr(quick):.4f}."
    )
    ratings = pd.read_csv(bench.rated / "ratings.csv", dtype={"input_id": str})
    means = ratings.groupby(keys)[_CRITERIA].mean().loc[exact.index]
    for method in _COEFFICIENTS:
        changes = means.corrwith(quick, method=method) - means.corrwith(exact, method=method)
        print(f"Correlations with ratings ({method}) change by at most {changes.abs().max():.4f}.")


def compare_generation(bench: Bench, batch_size: int) -> None:
    header("Beams", "Inputs", "transformers", "qgeval", "Times as fast", "Same text")
    for beams in (1, 5):
        peer = timed(bench.peer_generate(beams, batch_size))
        ours = timed(bench.generate("inputs.csv", beams))
        same = bench.read("ours.csv")["question"] == bench.read("peer.csv")["question"]
        row(beams, len(same), peer, ours, peer / ours, f"{same.mean():.0%}")


def compare_threads(bench: Bench) -> None:
    def commands(size: str, out: str) -> dict[str, Command]:
        return {
            "generate": bench.generate(f"{size}inputs.csv"),
            "score": bench.score(f"{size}items.csv"),
            "calibrate": bench.calibrate(out),
        }

    header("Command", "Machine", "One thread", "Default", "Times as fast")
    for state, size, other_processes in (("idle", "", 0), ("busy", "fewer_", psutil.cpu_count())):
        alone, default = commands(size, f"{state}-one-thread"), commands(size, f"{state}-default")
        with kept_busy(other_processes):
            for name in default:
                one, every = timed(alone[name], one_thread=True), timed(default[name])
                row(f"`{name}`", state, one, every, one / every)


@contextmanager
def kept_busy(count: int) -> Iterator[None]:
    """By so many processes, which stop by themselves if this one is killed."""
    loop = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(100_000))"
    processes = [subprocess.Popen([sys.executable, "-c", loop]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


@click.command(help=__doc__)
@click.option("--only", "parts", multiple=True, type=click.Choice(PARTS), default=PARTS)
@click.option("--data", type=click.Path(exists=True, path_type=Path), default="../shared/data")
@click.option("--rated-inputs", default=30, show_default=True, help="Each has 14 items to score.")
@click.option("--inputs", default=200, show_default=True, help="To generate questions for.")
@click.option("--generator", default="google/flan-t5-small", show_default=True)
@click.option("--peer-batch", default=8, show_default=True, help="transformers' batch size.")
def main(
    parts: list[str], data: Path, rated_inputs: int, inputs: int, generator: str, peer_batch: int
) -> None:
    print(f"Seconds by the clock, on {psutil.cpu_count()} cores.")
    print(f"Other work takes {psutil.cpu_percent(interval=1):.0f}% of them.")
    with TemporaryDirectory() as folder:
        bench = Bench(data / "qgeval", Path(folder), generator)
        sample_items(bench, rated_inputs)
        if {"bertscore", "threads"} & set(parts):
            run(bench.score("two_items.csv"))
        if {"generation", "threads"} & set(parts):
            sample_inputs(bench, data / "squad-format" / "xquad.en.json", inputs)
            run(bench.generate("one_input.csv"))
        if "limit" in parts:
            print(run(["benchmarks.encoder_limit", bench.folder / "items.csv"]), end="")
        if "bertscore" in parts:
            compare_bertscore(bench)
        if "generation" in parts:
            compare_generation(bench, peer_batch)
        if "threads" in parts:
            compare_threads(bench)


if __name__ == "__main__":
    main()

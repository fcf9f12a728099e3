"""The QA rewards against a per-question transformers loop.

    OMP_NUM_THREADS=1 python -m benchmarks.metrics_speed [DATA]

Both sides have their model loaded and warm before the clock starts, and no score is cached.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch

from harness import plain_metrics
from qgeval.languages import profile
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.inputs import read_inputs
from qgeval.tables.items import read_items
from qgeval.tables.records import Item
from worker.metrics.scoring import Scorer

Columns = dict[str, list[float]]
Side = Callable[[Sequence[Item]], Columns]

QA_REWARDS = ("qa_loss", "qa_loss_log", "qa_geo", "qa_margin")


def ours(metrics: Sequence[str]) -> Side:
    def run(items: Sequence[Item]) -> Columns:
        scores = Scorer(ScoringSettings(metrics=tuple(metrics)), cache=False).score(items)
        return {name: [score.value or 0.0 for score in column] for name, column in scores.items()}

    return run


@cache
def _reader() -> tuple[Any, Any]:
    return plain_metrics.load(profile("en").models["reader"], "AutoModelForQuestionAnswering")


def qa_loop(items: Sequence[Item]) -> Columns:
    rows = [
        plain_metrics.qa_rewards(
            _reader(), i.question, i.input.context, i.input.answer, i.input.answer_start or 0
        )
        for i in items
    ]
    return {name: [row[name] for row in rows] for name in QA_REWARDS}


def fits_the_loop(item: Item) -> bool:
    tokens = _reader()[0](item.question, item.input.context, verbose=False).input_ids
    return item.input.answer_start is not None and len(tokens) <= 512


def compare(title: str, peer: Side, side: Side, items: Sequence[Item]) -> None:
    seconds, results = [], []
    for run in (peer, side):
        run(items[:4])
        start = time.process_time()
        results.append(run(items))
        seconds.append(time.process_time() - start)
    theirs, mine = results
    print(
        f"{title}, {len(items)} items: peer {seconds[0]:.1f} s, qgeval {seconds[1]:.1f} s, "
        f"{seconds[0] / seconds[1]:.2f} times"
    )
    for name, values in mine.items():
        gap = max(abs(a - b) for a, b in zip(theirs[name], values, strict=True))
        print(f"  {name} differs by at most {gap:.1e}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--inputs", type=int, default=10, help="of QGEval's 200, evenly spread")
    options = parser.parse_args()
    print(f"CPU-seconds, with {torch.get_num_threads()} thread(s) on each side")

    rated = list(read_items(options.data / "qgeval" / "items.csv"))
    chosen = list(dict.fromkeys(item.input.input_id for item in rated))[:: 200 // options.inputs]
    rated = [item for item in rated if item.input.input_id in chosen]
    # No two alike, so that nothing is gained from doing identical work once.
    inputs = list(read_inputs(options.data / "squad-format" / "xquad.en.json"))
    distinct = [Item(b, "xquad", a.references[0]) for a, b in pairwise(inputs)]
    distinct = distinct[:: max(2, len(distinct) // len(rated))]

    for name, items in (("QGEval", rated), ("XQuAD, no repeats", distinct)):
        fitting = list(filter(fits_the_loop, items))
        compare(f"QA rewards, {name}", qa_loop, ours(QA_REWARDS), fitting)


if __name__ == "__main__":
    main()

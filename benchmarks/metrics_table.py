"""The table of docs/methods/metrics.md: each metric's cost and its correlation with ratings.

    OMP_NUM_THREADS=1 python -m benchmarks.metrics_table [DATA]

Scores are cached, so a second run only repeats the timings.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from harness.plain_judge import CHAT_MODEL
from qgeval.errors import QgevalError
from qgeval.specs.criteria import PROTOCOLS
from qgeval.specs.metrics import METRICS
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.items import read_items
from qgeval.tables.records import Item
from worker.metrics.scoring import Scorer

JUDGE = {"judge": CHAT_MODEL, "judge_weighted": True}


class Benchmark:
    def __init__(self, folder: Path) -> None:
        self.items = list(read_items(folder / "items.csv"))
        ratings = pd.read_csv(folder / "ratings.csv").drop(columns="rater")
        self.means = ratings.groupby(["input_id", "system"]).mean()
        self.milliseconds = cache(self._milliseconds)

    def every(self, step: int) -> list[Item]:
        """The items of every so many inputs."""
        chosen = list(dict.fromkeys(item.input.input_id for item in self.items))[::step]
        return [item for item in self.items if item.input.input_id in chosen]

    def scorer(self, name: str, *, cache: bool) -> Scorer:
        criteria = PROTOCOLS["qgeval"] if name == "judge" else ()
        settings = ScoringSettings.parse({"metrics": name, "criteria": criteria, **JUDGE})
        return Scorer(settings, lambda: (item.input for item in self.items), cache=cache)

    def correlations(self, name: str, items: Sequence[Item]) -> list[str]:
        """Pooled Pearson. Each of the judge's columns stands against its own criterion."""
        scores = self.scorer(name, cache=True).score(items)
        means = self.means.loc[[(item.input.input_id, item.system) for item in items]]
        cells = []
        for criterion, ratings in means.items():
            column = scores[f"judge_{criterion}" if name == "judge" else name]
            values = pd.Series([score.value for score in column], ratings.index, dtype=float)
            cells.append(f"{values.corr(ratings):.2f}" if values.nunique() > 1 else "undefined")
        return cells

    def _milliseconds(self, name: str) -> float:
        """For an item, with the model loaded and nothing cached."""
        modelled = METRICS[name].role or name == "judge"
        items = self.every(100 if name == "judge" else 25) if modelled else self.items
        if not modelled:
            # New to the counts that the process remembers from the metrics before.
            items = [replace(item, question=f"{item.question} {name}") for item in items]
        scorer = self.scorer(name, cache=False)
        scorer.score(self.items[-1:])
        start = time.process_time()
        scorer.score(items)
        return 1000 * (time.process_time() - start) / len(items)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--metrics", nargs="+", default=[n for n in METRICS if n != "calibrated"])
    options = parser.parse_args()
    benchmark = Benchmark(options.data / "qgeval")
    criteria = [str(name).replace("_", " ").capitalize() for name in benchmark.means]
    print("| Metric | Needs | ms |", " | ".join(criteria), "|")
    print("|---|---|" + "--:|" * (1 + len(criteria)))
    for name in options.metrics:
        spec = METRICS[name]
        # The metrics of one model share its pass, and so its cost.
        timed = next((n for n, s in METRICS.items() if s.role and s.role == spec.role), name)
        try:
            items = benchmark.every(10) if name == "judge" else benchmark.items
            cells = benchmark.correlations(name, items)
            cells.insert(0, f"{float(f'{benchmark.milliseconds(timed):.2g}'):g}")
        except QgevalError:
            cells = ["not run", *[""] * len(criteria)]
        needs = ", ".join(
            need for need in spec.needs if need != "answer" or "span" not in spec.needs
        )
        print(f"| `{name}` | {needs} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()

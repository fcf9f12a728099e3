"""`qgeval analyze` on simulated studies with very many raters, metrics, systems or questions.

python -m benchmarks.report_shapes [SHAPE ...]
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.report_scaling import run_analyze


@dataclass(frozen=True)
class Shape:
    inputs: int = 200
    systems: int = 15
    questions: int = 1
    raters: int = 3
    metrics: int = 3
    options: tuple[str, ...] = ()


def crowd(raters):
    """Each rater gets 60 questions, on passages that are dealt at random."""
    return Shape(inputs=raters * 4, systems=5, raters=raters, options=("--mixed-model",))


SHAPES = {
    "raters": {count: crowd(count) for count in (200, 600, 2000)},
    "metrics": {count: Shape(metrics=count) for count in (30, 300)},
    "metric_pairs": {
        count: Shape(metrics=count, options=("--all-metric-pairs",)) for count in (30, 100)
    },
    "systems": {count: Shape(inputs=50, systems=count) for count in (60, 200)},
    "questions": {
        count: Shape(inputs=12, systems=4, questions=count // 4) for count in (2000, 4000)
    },
}
CRITERIA = ("fluency", "relevance")


def write_study(shape, folder):
    rng = np.random.default_rng(0)
    sizes = shape.inputs, shape.systems, shape.questions
    of_input, system, rank = np.indices(sizes).reshape(3, -1)
    items = pd.DataFrame({"input_id": of_input, "system": system, "rank": rank + 1})
    quality = rng.normal(size=len(items))
    quality += rng.normal(0, 0.5, shape.systems)[system]
    quality += rng.normal(0, 0.5, shape.inputs)[of_input]
    scores = {
        f"metric{number}": rng.random() * quality + rng.normal(size=len(items))
        for number in range(shape.metrics)
    }
    pd.concat([items, pd.DataFrame(scores)], axis=1).to_csv(folder / "scores.csv", index=False)

    panels = np.array([rng.choice(shape.raters, 3, replace=False) for _ in range(shape.inputs)])
    leniency = rng.normal(0, 0.4, shape.raters)
    ratings = []
    for rater in panels[of_input].T:
        opinions = 3 + quality + leniency[rater] + rng.normal(0, 0.8, (len(CRITERIA), len(items)))
        given = dict(zip(CRITERIA, opinions.round().clip(1, 5), strict=True))
        ratings.append(items.assign(rater=rater, **given))
    pd.concat(ratings).to_csv(folder / "ratings.csv", index=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    for name in parser.parse_args().shapes:
        for count, shape in SHAPES[name].items():
            with TemporaryDirectory() as temporary:
                folder = Path(temporary)
                write_study(shape, folder)
                cost = run_analyze(folder, *shape.options)
                page = (folder / "report" / "report.html").stat().st_size / 1e6
            print(f"{count:,} {name}: {cost}, a page of {page:.1f} MB", flush=True)


if __name__ == "__main__":
    main()

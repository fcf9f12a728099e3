"""The tables of docs/methods/calibration.md: `qgeval calibrate` on QGEval, with its defaults.

    OMP_NUM_THREADS=1 python -m benchmarks.calibration [DATA]

The published scores are learned from only in one control. Models' scores are
cached, so a second run only repeats the fits.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import qgeval
from worker.calibration.results import Calibrated

KEY = ["input_id", "system"]
COEFFICIENTS = ("pearson", "spearman")


def calibrate(folder: Path, ratings: pd.DataFrame | None = None, **settings: Any) -> Calibrated:
    start = time.process_time()
    with TemporaryDirectory() as out:
        items, scale = folder / "items.csv", (1, 3)
        rated = folder / "ratings.csv" if ratings is None else ratings
        result = qgeval.calibrate(rated, items=items, out=out, scale=scale, **settings)
    print(f"{time.process_time() - start:.0f} CPU-seconds.", result.summary, *result.notes)
    return result


def figures(result: Calibrated, test: str = "cross_validation", group: str = "") -> pd.DataFrame:
    """A row for each features and coefficient, and a column for each criterion."""
    table = result.validation
    rows = table[(table["test"] == test) & (table["group"] == group) & (table["criterion"] != "")]
    return rows.pivot_table("estimate", ["features", "coefficient"], "criterion", sort=False)


def best_published(folder: Path, means: pd.DataFrame, coefficient: str) -> "pd.Series[float]":
    """For each criterion, the best of the 15 metrics and of their sub-scores for it."""
    whole, parts = (
        pd.read_csv(folder / name, index_col=KEY).loc[means.index]
        for name in ("scores.csv", "subscores.csv")
    )
    best = {}
    for name, ratings in means.items():
        own = [column for column in parts if str(column).partition(".")[2] == name]
        best[name] = whole.join(parts[own]).corrwith(ratings, method=coefficient).max()
    return pd.Series(best)


def show(label: str, row: "pd.Series[float]") -> None:
    print(f"| {label} |", " | ".join(f"{value:.3f}" for value in (*row, row.mean())), "|")


def show_controls(folder: Path, seed: int) -> None:
    """The same learner on the published scores, and on ratings dealt to other questions."""
    whole, parts = (pd.read_csv(folder / name) for name in ("scores.csv", "subscores.csv"))
    ratings = pd.read_csv(folder / "ratings.csv")
    keys = ratings[KEY].drop_duplicates().sample(frac=1, random_state=seed).to_numpy()
    ratings[KEY] = keys[ratings.groupby(KEY).ngroup()]
    controls = {
        "Published scores, trained": calibrate(folder, seed=seed, scores=whole.merge(parts)),
        "Shuffled ratings": calibrate(folder, ratings, seed=seed),
    }
    for label, result in controls.items():
        for name in COEFFICIENTS:
            show(f"{label}, {name}", figures(result).loc[("all", name)])


def show_systems(result: Calibrated) -> None:
    """Correlations within a system, averaged over the systems."""
    rows = result.validation.query("group != '' and criterion != '' and features == 'all'")
    means = rows.pivot_table("estimate", ["test", "coefficient"], "criterion", sort=False)
    for label, row in means.iterrows():
        show(f"Within a system, {label}", row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--systems", action="store_true", help="also hold each system out")
    options = parser.parse_args()
    folder, (first, *others) = options.data / "qgeval", options.seeds
    runs = [calibrate(folder, seed=first, transfer="dataset")]
    runs += [calibrate(folder, seed=seed) for seed in others]
    means = pd.read_csv(folder / "ratings.csv").drop(columns="rater").groupby(KEY).mean().round(12)
    questions = pd.read_csv(folder / "items.csv", index_col=KEY, keep_default_na=False)["question"]
    asking = means[questions.str.strip().str.endswith("?").loc[means.index]]

    print("| |", " | ".join(means), "| Mean |")
    average = pd.concat(map(figures, runs)).groupby(level=[0, 1]).mean()
    for name in COEFFICIENTS:
        show(f"Calibrated, {name}", average.loc[("all", name)])
        show(f"Text features alone, {name}", average.loc[("text", name)])
        show(f"Best published, {name}", best_published(folder, means, name))
        found = [run.out_of_fold.set_index(KEY).loc[asking.index, means.columns] for run in runs]
        narrowed = pd.concat([one.corrwith(asking, method=name) for one in found], axis=1)
        show(f"The {len(asking):,} that end in a question mark, {name}", narrowed.mean(axis=1))
        show(f"Best published on those, {name}", best_published(folder, asking, name))
    for seed, run in zip(options.seeds, runs, strict=True):
        show(f"Seed {seed}, pearson", figures(run).loc[("all", "pearson")])
    for half in ("HotpotQA", "SQuAD"):
        for test in ("transfer", "cross_validation"):
            for (features, name), row in figures(runs[0], test, half).iterrows():
                show(f"{half}, {test}, {features}, {name}", row)
    if options.systems:
        show_systems(calibrate(folder, seed=first, transfer="system"))
    show_controls(folder, first)
    print(f"Seed {first}, with 95% intervals:")
    for row in runs[0].findings.tables[0].rows:
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()

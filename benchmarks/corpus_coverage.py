"""How often the 95% intervals of corpus-level scores, and of their differences, cover the truth.

Inputs are drawn with replacement from the QGEval benchmark, whose 200 inputs stand for the
population.

    python -m benchmarks.corpus_coverage DATA/qgeval/items.csv
"""

import argparse

import numpy as np
import pandas as pd

import qgeval

SYSTEMS = ["BART-base_finetune", "FlanT5-xl_lora", "GPT-3.5-turbo_fewshot", "T5-large_finetune"]


def corpus_figures(items: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    # The columns only ask for the corpus-level figures.
    scores = items[["input_id", "system"]].assign(bleu4=0.0, chrf=0.0)
    report = qgeval.analyze(scores=scores, items=items)
    systems = report.metric_systems.query("level == 'corpus'").rename(columns={"mean": "estimate"})
    return systems.reset_index(), report.metric_differences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items")
    parser.add_argument("--samples", type=int, default=200)
    arguments = parser.parse_args()
    items = pd.read_csv(arguments.items, dtype=str, keep_default_na=False)
    items = items.loc[
        items["system"].isin(SYSTEMS), ["input_id", "system", "question", "reference"]
    ]
    truths = corpus_figures(items.assign(context=items["input_id"]))
    rng = np.random.default_rng(0)
    for size in (30, 100):
        covered: tuple[list[bool], list[bool]] = [], []
        for _ in range(arguments.samples):
            drawn = pd.DataFrame({"input_id": rng.choice(items["input_id"].unique(), size)})
            sample = drawn.assign(context=drawn.index.astype(str)).merge(items)
            found = corpus_figures(sample.assign(input_id=sample["context"]))
            for hits, table, truth in zip(covered, found, truths, strict=True):
                hits += list(truth["estimate"].between(table["low"], table["high"]))
        scores, differences = map(np.mean, covered)
        print(f"{size} inputs: scores {scores:.1%}, differences {differences:.1%}")


if __name__ == "__main__":
    main()

"""A local judge beside a plain transformers loop, on five criteria and five systems of QGEval."""

import argparse
import time
from pathlib import Path

import numpy as np

from harness import plain_metrics
from harness.plain_judge import CHAT_MODEL, plain_probabilities, prompts_for
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.items import read_items
from qgeval.tables.records import Item
from worker.metrics.scoring import Scorer

SYSTEMS = 5


def chosen_items(folder: Path, count: int) -> list[list[Item]]:
    """Of evenly spaced inputs. Only distinct questions, since a repeated one would cost nothing."""
    by_input: dict[str, dict[str, Item]] = {}
    for item in read_items(folder / "items.csv"):
        by_input.setdefault(item.input.input_id, {}).setdefault(item.question, item)
    inputs = [list(own.values())[:SYSTEMS] for own in by_input.values() if len(own) >= SYSTEMS]
    return inputs[:: len(inputs) // count][:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data/qgeval"))
    parser.add_argument("--inputs", type=int, default=3)
    arguments = parser.parse_args()
    settings = ScoringSettings.parse(
        {"metrics": "judge", "judge": CHAT_MODEL, "judge_weighted": True}
    )
    scorer = Scorer(settings, cache=False)
    tokenizer, model = plain_metrics.load(CHAT_MODEL, "AutoModelForCausalLM")
    inputs = chosen_items(arguments.data, arguments.inputs)
    scorer.score(inputs[0][:1])
    plain_probabilities(["Hello"], tokenizer, model)

    print("| Passage's words | Plain loop, s | qgeval, s | Ratio | Largest difference |")
    print("|---|---|---|---|---|")
    totals = np.zeros(2)
    for items in inputs:
        start = time.process_time()
        plain = np.array(plain_probabilities(prompts_for(items, settings), tokenizer, model))
        middle = time.process_time()
        scores = scorer.score(items)
        seconds = np.array([middle - start, time.process_time() - middle])
        totals += seconds
        ours = np.array([[score.value for score in column] for column in scores.values()])
        difference = np.abs(ours.T.ravel() - plain @ np.arange(1, 6)).max()
        words = len(items[0].input.context.split())
        print(f"| {words} | {_timings(seconds)} | {difference:.0e} |", flush=True)
    print(f"| All | {_timings(totals)} | |")


def _timings(seconds: np.ndarray) -> str:
    return f"{seconds[0]:.1f} | {seconds[1]:.1f} | {seconds[0] / seconds[1]:.1f}"


if __name__ == "__main__":
    main()

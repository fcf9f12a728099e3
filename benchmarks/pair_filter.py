"""How often the entailment check passes people's questions, with their own answer and another.

python benchmarks/pair_filter.py small.json
"""

import random
import sys
from dataclasses import replace

from qgeval.specs.generation import GenerationSettings
from qgeval.tables.inputs import read_inputs
from qgeval.tables.records import Item
from worker.generation.methods.pair_filter import PairFilter

_INPUTS = 60


def main(path: str) -> None:
    inputs, draws = list(read_inputs(path)), random.Random(0)
    right, wrong = [], []
    for source in draws.sample(inputs, _INPUTS):
        item = Item(source, "people", source.references[0])
        right.append(item)
        others = [one for one in inputs if one.context == source.context]
        if others := [one for one in others if one.answer != source.answer]:
            wrong.append(replace(item, input=draws.choice(others)))
    check = PairFilter(GenerationSettings(model="unused", min_answer_f1=0), "en")
    for name, items in {"its own answer": right, "another answer": wrong}.items():
        values = [float(item.extra["entailment"]) for item in check.apply(items)]
        for least in (0.05, 0.5):
            kept = sum(value >= least for value in values)
            print(f"With {name}, at {least}: {kept} of {len(items)} kept")


if __name__ == "__main__":
    main(sys.argv[1])

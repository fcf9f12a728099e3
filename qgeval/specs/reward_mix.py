"""Reading a reward such as `qa_loss=0.7,bertscore=0.3`."""

from math import isfinite

from qgeval.specs.metrics import find_metric
from qgeval.specs.scoring import split_names


def weights_of(reward: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for part in split_names(reward):
        name, equals, number = map(str.strip, part.partition("="))
        try:
            weight = float(number) if equals else 1.0
        except ValueError:
            raise ValueError(
                f"the weight of {name} is {number!r}, not a number. Give one"
            ) from None
        if not weight or not isfinite(weight):
            raise ValueError(f"give {name} a weight that is finite and not 0")
        if name in weights:
            raise ValueError(f"{name} is named twice. Name it once")
        find_metric(name)
        weights[name] = weight
    return weights

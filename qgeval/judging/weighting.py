"""Probability-weighted scores, as in G-Eval (Liu et al., 2023)."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import exp

from qgeval.judging.options import options_of
from qgeval.responses.criterion import Criterion

# A reply's token, with the log probabilities of the likeliest tokens in its place.
Token = tuple[str, Mapping[str, float]]

# Services spell a token that is part of a character by its bytes.
_ESCAPED_BYTE = re.compile(r"\\x[0-9a-fA-F]{2}")


def weighted_value(probabilities: Mapping[int, float], criterion: Criterion) -> float:
    """The options' probabilities need not add up to 1."""
    options = options_of(criterion)
    total = sum(share * (options[number].value or 0) for number, share in probabilities.items())
    return total / sum(probabilities.values())


def has_one_token_options(criterion: Criterion) -> bool:
    """Many tokenisers split 10, and its first token then cannot be told from a 1."""
    return max(options_of(criterion)) < 10


def option_probabilities(
    reply: str, start: int | None, tokens: Sequence[Token], criterion: Criterion
) -> dict[int, float]:
    """Of the options in place of the digit at `reply[start]`. Empty if the tokens lack it.

    Tokens may begin with thoughts that the reply leaves out, so the digit is counted from the end.
    """
    if start is None or not reply[start : start + 1].isdecimal():
        return {}
    digit = reply[start]
    remaining = _ESCAPED_BYTE.sub("", reply[start:]).count(digit)
    for text, alternatives in reversed(tokens):
        remaining -= _ESCAPED_BYTE.sub("", text).count(digit)
        if remaining <= 0:
            return _by_option(alternatives, criterion)
    return {}


def _by_option(alternatives: Mapping[str, float], criterion: Criterion) -> dict[int, float]:
    options = options_of(criterion)
    probabilities: dict[int, float] = defaultdict(float)
    for text, log_probability in alternatives.items():
        digits = re.fullmatch(r"\W*(\d)\W*", text)
        if digits and int(digits[1]) in options:
            probabilities[int(digits[1])] += exp(log_probability)
    return {number: share for number, share in probabilities.items() if share > 0}

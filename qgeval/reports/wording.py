"""Numbers and lists as the report words them."""

import math
import re
from collections.abc import Iterable
from typing import Any

from qgeval.specs.manifest import RatingSource

UNDEFINED = "–"
RATERS: dict[RatingSource, str] = {
    "human": "rater",
    "model": "model judge",
    "simulated": "simulated rater",
}
WARNINGS: dict[RatingSource, str] = {
    "human": "",
    "model": "Model-labelled ratings, not people's.",
    "simulated": "Simulated ratings, not people's.",
}
_ARABIC = re.compile("[\u0600-\u06ff]")
SYMBOLS = {"pearson": "r", "spearman": "ρ", "kendall": "τ"}


def number(value: Any, digits: int = 2) -> str:
    if math.isnan(value):
        return UNDEFINED
    return f"{value:z,.{digits}f}".replace("-", "−")


def percent(value: Any) -> str:
    return UNDEFINED if math.isnan(value) else f"{value:.0%}"


def interval(estimate: Any, low: Any, high: Any, digits: int = 2) -> str:
    if math.isnan(low):
        return number(estimate, digits)
    return f"{number(estimate, digits)} [{number(low, digits)}, {number(high, digits)}]"


def with_interval(row: Any) -> str:
    return interval(row.estimate, row.low, row.high)


def p_value(value: Any) -> str:
    return "<0.001" if value < 0.001 else number(value, 3)


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listed(names: Iterable[str], most: int = 8, last: str = "and") -> str:
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} others"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def isolate(text: str, names: Iterable[str]) -> str:
    """Fence off Arabic names in a sentence, so that they do not pull its numbers out of order."""
    arabic = sorted({name for name in names if _ARABIC.search(name)}, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, arabic)), "\u2068\\g<0>\u2069", text) if arabic else text


def spoken(criterion: str) -> str:
    return criterion.replace("_", " ")


def heading(name: str) -> str:
    words = spoken(name)
    return words[:1].upper() + words[1:]

"""Numbers and lists as the report words them."""

import math
import re
from collections.abc import Iterable
from typing import Any

from qgeval.specs.manifest import RatingSource
from qgeval.text.scripts import right_to_left_words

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
SYMBOLS = {"pearson": "r", "spearman": "ρ", "kendall": "τ"}


def number(value: Any, digits: int = 2) -> str:
    if math.isnan(value):
        return UNDEFINED
    return f"{value:z,.{digits}f}".replace("-", "−")


def share_interval(estimate: float, low: float, high: float) -> str:
    if math.isnan(low):
        return percent(estimate)
    return f"{percent(estimate)} [{percent(low)}, {percent(high)}]"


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
    """Isolate right-to-left names, so that they do not pull a sentence's numbers out of order."""
    right_to_left = {name for name in names if right_to_left_words(name)}
    if not right_to_left:
        return text
    longest_first = sorted(right_to_left, key=len, reverse=True)
    choices = "|".join(map(re.escape, longest_first))
    return re.sub(f"\u2068?({choices})\u2069?", "\u2068\\1\u2069", text)


def spoken(criterion: str) -> str:
    return criterion.replace("_", " ")


def heading(name: str) -> str:
    words = spoken(name)
    return words[:1].upper() + words[1:]


def rename_questions(text: str, noun: str, names: Iterable[str]) -> str:
    """Put `noun` for the word "question", except within the `names`. It may hold "one,many"."""
    if noun == "question":
        return text
    one, _, many = (" ".join(part.split()) for part in noun.partition(","))
    many = many or _regular_plural(one)
    kept = [name for name in (*names, one, many) if "question" in name.lower()]
    patterns = [re.escape(name) for name in sorted(kept, key=len, reverse=True)]
    patterns.append(r"\b(?P<article>[Aa] )?(?P<word>[Qq]uestion(?P<s>s'?)?)(?![\w-])")

    def renamed(found: re.Match[str]) -> str:
        if not found["word"]:
            return found[0]
        word = many if found["s"] else one
        if found["s"] == "s'":
            word += "'" if many.endswith("s") else "'s"
        if found["word"][0].isupper():
            word = word[0].upper() + word[1:]
        article = found["article"] or ""
        if article and word[0].lower() in "aeio":
            article = f"{article[0]}n "
        return article + word

    return re.sub("|".join(patterns), renamed, text)


def _regular_plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"

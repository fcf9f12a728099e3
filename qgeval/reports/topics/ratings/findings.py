"""The findings on ratings: how far the raters agree."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from qgeval.reports.kind_topics import topic_of
from qgeval.reports.results import Results
from qgeval.reports.titles import spoken_criterion
from qgeval.reports.wording import interval, listed, percent

# Krippendorff's (2004) bounds for firm and for tentative conclusions.
_RELIABLE, _TENTATIVE = 0.8, 0.667
_SKEWED = 0.8

Band = Literal["well", "fairly", "poorly", "unknown", "undefined"]
_OPENINGS = {
    "well": "Raters agree well, by {level} alpha, on",
    "fairly": "Raters agree enough for tentative conclusions, by {level} alpha, on",
    "poorly": "Single {responses} are unreliable, by {level} alpha, on",
    "unknown": "The {responses} are too few to rely on {level} alpha for",
}


class Agreement(NamedTuple):
    """The one that the opening table and the findings give for a criterion."""

    alpha: "pd.Series[Any]"
    level: str
    # Such as " on the edit rate". Empty for a rating.
    subject: str = ""
    # Whether it is about the numbers on which the systems are compared.
    is_of_values: bool = True


def leading_agreement(results: Results, criterion: str) -> Agreement:
    of_values = Agreement(results.alpha(criterion), results.level(criterion))
    if criterion not in results.dataset.measures:
        return of_values
    topic = topic_of(results.dataset, criterion)
    subject = f" on {topic.agreed_on}"
    if topic.own_alpha:
        return Agreement(topic.own_alpha(results, criterion), "nominal", subject, False)
    return of_values._replace(subject=subject)


def agreement_band(results: Results, criterion: str) -> Band:
    """How well the raters agree, by alpha."""
    alpha, _, _, is_of_values = leading_agreement(results, criterion)
    if np.isnan(alpha["estimate"]):
        return "undefined"
    if np.isnan(alpha["low"]) or (alpha["low"] < _TENTATIVE and alpha["high"] >= _RELIABLE):
        return "unknown"
    if is_of_values and _overlap_is_unlike_the_rest(results, criterion, alpha["high"]):
        return "unknown"
    if alpha["estimate"] >= _RELIABLE:
        return "well"
    return "fairly" if alpha["estimate"] >= _TENTATIVE else "poorly"


def _overlap_is_unlike_the_rest(results: Results, criterion: str, alpha_high: float) -> bool:
    """Whether single ratings as a whole are shown to be more reliable than alpha allows.

    Alpha sees only the questions with several ratings, and is low if those happen to be alike.
    """
    sizes = np.bincount(results.dataset.ratings[criterion].item)
    if np.median(sizes[sizes > 0]) > 1:
        return False
    ceiling = results.select("ceilings", criterion=criterion, level="item").iloc[0]
    return bool(alpha_high < _RELIABLE and ceiling["low"] ** 2 > max(alpha_high, _TENTATIVE))


def rating_findings(results: Results) -> Iterator[str]:
    if results.manifest.averaged:
        yield "The values are means or medians, so they do not show how far the raters agreed."
        return
    bands: dict[str, dict[str, list[str]]] = {band: {} for band in _OPENINGS}
    undefined: dict[str, list[str]] = {}
    skewed = []
    for criterion in results.criteria:
        alpha, level, subject, is_of_values = leading_agreement(results, criterion)
        name = results.spoken(criterion)
        if criterion in results.of_kinds("spans", "edit"):
            name = spoken_criterion(results.manifest, criterion)
        if np.isnan(alpha["estimate"]):
            undefined.setdefault(alpha["note"], []).append(name)
            continue
        band = agreement_band(results, criterion)
        figure = interval(alpha["estimate"], alpha["low"], alpha["high"])
        bands[band].setdefault(level, []).append(f"{name} ({figure}{subject})")
        values = pd.Series(results.dataset.ratings[criterion].once.value)
        commonest = values.value_counts(normalize=True).max()
        raw = results.select("agreement", criterion=criterion, statistic="raw_agreement")
        if band == "poorly" and is_of_values and commonest >= _SKEWED and len(raw):
            skewed.append((name, commonest, raw["estimate"].iloc[0]))
    responses = results.responses_noun
    for key, opening in _OPENINGS.items():
        for level, criteria in bands[key].items():
            yield f"{opening.format(level=level, responses=responses)} {listed(criteria)}."
    if skewed:
        names, shares, exact = zip(*skewed, strict=True)
        yield (
            f"On {listed(names)}, {_span(shares)} of {responses} take one value and "
            f"{_span(exact)} of pairs agree exactly. Alpha is low all the same, since it discounts "
            "the agreement that chance would give, and raters often split on the rare other values."
        )
    for note, criteria in undefined.items():
        yield f"Agreement on {listed(criteria)} is undefined: {note[0].lower()}{note[1:]}"


def _span(shares: tuple[float, ...]) -> str:
    return " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares)))))

"""Matching the categories that a user calls good with those that the criteria have."""

from collections.abc import Iterable, Mapping

from qgeval.errors import QgevalError
from qgeval.responses.categories import CategoryCriterion
from qgeval.tables.ratings.headers import criterion_name
from qgeval.tables.source import quoted


def good_categories(
    good: Mapping[str, list[str]], choices: Mapping[str, CategoryCriterion]
) -> dict[str, list[str]]:
    """The same names, spelled and ordered as the criteria have them."""
    found: dict[str, set[str]] = {}
    for asked, categories in good.items():
        name = asked if asked in choices else criterion_name(asked)
        name = _spelled(name, choices, "criterion with categories")
        labels = choices[name].options.values()
        spelled = [_spelled(one, labels, f"category of {name} named") for one in categories]
        found.setdefault(name, set()).update(spelled)
    ordered = {}
    for name in filter(found.__contains__, choices):
        labels = choices[name].options.values()
        if found[name] == set(labels):
            raise QgevalError(f"Every category of {name} is named as good. Leave out the bad ones.")
        ordered[name] = [label for label in labels if label in found[name]]
    return ordered


def _spelled(name: str, known: Iterable[str], what: str) -> str:
    spellings = {one.casefold(): one for one in known}
    if name.casefold() not in spellings:
        offered = ", ".join(spellings.values()) or "none"
        raise QgevalError(f"There is no {what} {quoted(name)}. Choose from: {offered}.")
    return spellings[name.casefold()]

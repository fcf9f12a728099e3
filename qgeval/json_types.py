"""Pydantic reads `"5"` and `true` as numbers. A form's text needs the first; JSON needs neither."""

from collections.abc import Mapping
from typing import Any


class JsonString(str):
    """A string from JSON, which could have held a number or `true` if one had been meant."""


def mark_strings(value: Any) -> Any:
    """A JSON value with its strings marked, in a way that outlasts merging it with others."""
    if isinstance(value, dict):
        return {key: mark_strings(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [mark_strings(inner) for inner in value]
    return JsonString(value) if isinstance(value, str) else value


def wrong_types(given: Any, parsed: Any, key: str = "") -> dict[str, str]:
    """A problem, by dotted key, for each value that was read as another type than it has."""
    problems: dict[str, str] = {}
    prefix = f"{key}." if key else ""
    if isinstance(given, Mapping) and isinstance(parsed, Mapping):
        for name in given:
            problems |= wrong_types(given[name], parsed.get(name), f"{prefix}{name}")
    elif isinstance(given, list) and isinstance(parsed, list | tuple):
        for index, (one, read) in enumerate(zip(given, parsed, strict=False)):
            problems |= wrong_types(one, read, f"{prefix}{index}")
    elif isinstance(parsed, bool):
        if type(given) in (JsonString, int, float):
            problems[key] = "give true or false, without quotation marks"
    elif isinstance(parsed, int | float) and type(given) in (JsonString, bool):
        problems[key] = "give a number, without quotation marks"
    return problems

"""The Jinja environment of the raters' and researchers' pages."""

import re
from datetime import datetime
from functools import cache
from math import isnan
from typing import Any

from django.contrib.messages import get_messages
from django.contrib.staticfiles import finders
from django.templatetags.static import static
from django.urls import reverse
from jinja2 import Environment, StrictUndefined

from qgeval.languages import folder_of, profile
from qgeval.text.scripts import right_to_left_words


def environment(**options: Any) -> Environment:
    options |= {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    jinja = Environment(**options)
    jinja.globals |= {"url": _url, "static": _static, "get_messages": get_messages}
    jinja.filters |= {
        "direction": direction,
        "page_direction": _page_direction,
        "language_name": _language_name,
        "language_folder": folder_of,
        "paragraphs": _paragraphs,
        "number": _number,
        "percent": _percent,
        "when": _when,
    }
    jinja.tests["static_file"] = _is_static_file  # type: ignore[assignment]
    return jinja


def direction(text: str, language: str = "") -> str:
    """By the words, not the first letter as `dir=auto` goes: Arabic may open with a Latin name."""
    count = right_to_left_words(text)
    if not count:
        return "ltr"
    if language and profile(language).right_to_left:
        return "rtl"
    return "rtl" if 2 * count >= len(text.split()) else "ltr"


def _page_direction(language: str) -> str:
    return "rtl" if profile(language).right_to_left else "ltr"


def _language_name(language: str) -> str:
    return profile(language).name


def _url(name: str, *args: object) -> str:
    return reverse(name, args=args)


@cache
def _static(name: str) -> str:
    return static(f"qgeval/{name}")


@cache
def _is_static_file(name: str) -> bool:
    return finders.find(f"qgeval/{name}") is not None


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\s*\n\s*\n\s*", text.strip())


def _number(value: float | None, digits: int = 0) -> str:
    return "–" if value is None or isnan(value) else f"{value:,.{digits}f}"


def _percent(value: float | None) -> str:
    return "–" if value is None or isnan(value) else f"{value:.0%}"


def _when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"

"""A workbook's numbers and dates as its sheet shows them."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_DIGITS = re.compile(r"[#0,]*0(?:\.[0#]+)?")
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|am/pm", re.IGNORECASE)
# Stands in for a literal's text while the rest of a format is read.
_HOLE = "\0"


def shown(value: object, number_format: str) -> str | None:
    """In the English way of writing numbers. None for a format that is not understood."""
    literals = []

    def set_aside(match: re.Match[str]) -> str:
        literals.append("".join(filter(None, match.groups())))
        return _HOLE

    pattern = _LITERAL.sub(set_aside, number_format).partition(";")[0]
    if isinstance(value, date | time):
        text = _shown_moment(value, pattern)
    elif isinstance(value, int | float):
        text = _shown_number(value, pattern)
    else:
        return None
    for literal in literals:
        text = text and text.replace(_HOLE, literal, 1)
    return text and text.strip()


def with_decimal_comma(text: str) -> str:
    """A workbook does not say whether its owner saw 1,500.50 or 1.500,50."""
    return re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: "." if mark[0] == "," else ",", text)


def _shown_number(value: float, pattern: str) -> str | None:
    digits = _DIGITS.search(pattern)
    if not digits:
        return None
    before, after = pattern[: digits.start()], pattern[digits.end() :]
    if re.search(r"[0#?,]", before + after):
        return None
    whole, _, decimals = digits[0].partition(".")
    number = Decimal(repr(value)) * (100 if "%" in pattern else 1)
    rounded = _round_half_up(abs(number), len(decimals))
    whole_text, _, decimal_text = f"{rounded:{',' if ',' in whole else ''}f}".partition(".")
    whole_text = whole_text.zfill(whole.count("0"))
    decimal_text = decimal_text.rstrip("0").ljust(decimals.count("0"), "0")
    text = f"{whole_text}.{decimal_text}".removesuffix(".")
    return f"{'-' if number < 0 else ''}{before}{text}{after}"


def _round_half_up(number: Decimal, places: int) -> Decimal:
    return number.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)


def _shown_moment(value: date | time, pattern: str) -> str | None:
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    elif not isinstance(value, datetime):
        value = datetime.combine(value, time())
    hour = (value.hour % 12 or 12) if "am/pm" in pattern.lower() else value.hour
    parts = {
        "yyyy": f"{value.year}",
        "yy": f"{value:%y}",
        "mmmm": f"{value:%B}",
        "mmm": f"{value:%b}",
        "mm": f"{value:%m}",
        "m": f"{value.month}",
        "dddd": f"{value:%A}",
        "ddd": f"{value:%a}",
        "dd": f"{value:%d}",
        "d": f"{value.day}",
        "hh": f"{hour:02}",
        "h": f"{hour}",
        "ss": f"{value:%S}",
        "am/pm": f"{value:%p}",
    }
    if not parts.keys() >= set(_DATE_PART.findall(pattern.lower())):
        return None
    # Beside a colon, mm means minutes and not the month.
    pattern = re.sub(r"(?<=:)mm|mm(?=:)", f"{value:%M}", pattern, flags=re.IGNORECASE)
    return _DATE_PART.sub(lambda part: parts[part[0].lower()], pattern)

"""Single cells: any value as text, and text as a number or a truth value."""

import ast
import math
import re
from collections.abc import Sequence
from unicodedata import normalize

from qgeval.tables import limits
from qgeval.tables.source import quoted

Row = tuple[int, Sequence[str]]

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "\\n", "-", "–", "—", "."}
# What SPSS and spreadsheets write for a missing value or a failed formula.
_MISSING |= {"#null!", "#div/0!", "#value!", "#num!"}
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_SIGNS = str.maketrans(
    {",": ".", "\u066b": ".", "\uff0e": ".", "\u2212": "-", "\u200e": "", "\u200f": ""}
)
_QUOTED = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")
_PRINTED_LIST = re.compile(rf"\[(?:(?:{_QUOTED.pattern})[,\s]*)*\]")
_TRUE = {"true", "yes", "y", "t", "verdadeiro", "sim", "نعم"}
_FALSE = {"false", "no", "n", "f", "falso", "não", "لا"}


class CellError(ValueError):
    """A cell or header that cannot be read; the caller knows the file and row."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause)
        self.hint = hint


def to_text(value: object) -> str:
    """A value as it is written to a file."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value))
    if isinstance(value, bool):
        return "true" if value else "false"
    if value is None or isinstance(value, int):
        return "" if value is None else str(value)
    # Imported here, since files of plain values need neither.
    import numpy as np
    import pandas as pd

    if isinstance(value, np.floating | np.bool_):
        return to_text(bool(value) if isinstance(value, np.bool_) else float(value))
    return "" if value is pd.NA or value is pd.NaT else str(value)


def as_typed(value: object) -> str:
    """A value from a workbook or a data frame, where the id 1587 arrives as 1587.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return to_text(value)


def is_missing(text: str) -> bool:
    return text.strip().casefold() in _MISSING


def to_number(text: str) -> float | None:
    """NaN for a missing value, None for what is no finite number. A comma is a decimal mark."""
    if not _NUMBER.fullmatch(text):
        if is_missing(text):
            return math.nan
        text = text.translate(_SIGNS).strip()
        if not _NUMBER.fullmatch(text):
            return None
    number = float(text)
    return number if math.isfinite(number) else None


def to_rank(text: str) -> int:
    if is_missing(text):
        return 1
    number = to_number(text)
    if number is None or not number.is_integer() or not 1 <= number <= limits.RANK:
        raise CellError(f"rank is {quoted(text)}, not a whole number from 1 to {limits.RANK:,}.")
    return int(number)


def to_truth(text: str, column: str) -> bool | None:
    word = text.strip().casefold()
    if (number := to_number(word)) in (0, 1):
        return number == 1
    if word and word not in _TRUE and word not in _FALSE:
        raise CellError(f"{column} is {quoted(text)}, not true or false.")
    return word in _TRUE if word else None


def to_name(text: str, column: str) -> str:
    """An id or a name, for which surrounding spaces and the form of accents make no difference."""
    if len(text) > limits.NAME_CHARACTERS:
        raise CellError(f"{column} is longer than {limits.NAME_CHARACTERS} characters.")
    return normalize("NFC", text.strip())


def to_texts(text: str) -> list[str]:
    """The cell's text, or those of a list or array that pandas printed into it."""
    if not _PRINTED_LIST.fullmatch(text):
        return [text]
    try:
        texts: list[str] = [ast.literal_eval(one) for one in _QUOTED.findall(text)]
    except (ValueError, SyntaxError):
        raise CellError(f"{quoted(text)} is not a list of texts as Python prints one.") from None
    check_text("".join(texts), texts)
    return texts


def check_text(text: str, cells: Sequence[str]) -> None:
    """Refuse what a database cannot store; `text` is the cells joined."""
    if "\0" in text:
        raise CellError("holds a NUL character; the file may be damaged. Save it as CSV UTF-8.")
    if len(text) > limits.CELL_CHARACTERS and max(map(len, cells)) > limits.CELL_CHARACTERS:
        raise CellError(f"a cell is longer than {limits.CELL_CHARACTERS:,} characters.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise CellError("holds half of a Unicode surrogate pair, which is no character.") from None

"""The further columns that hold a multiple-choice question's options, or only its wrong ones."""

import re
from collections.abc import Iterable, Mapping

from qgeval.tables.cells import CellError, to_texts
from qgeval.tables.columns import unmarked

_LETTERS = "abcdefghij" + "ابجدهو"
_COUNTER = rf"(\d+|[{_LETTERS}])"
# Such as `options`, `option_1` and `Alternativa A`. A lone `choice` is something else.
_OPTION = re.compile(
    r"(?:options|choices|alternativas|opcoes|الخيارات"
    rf"|(?:option|choice|alternativa|opcao|الخيار|خيار)(?=.)){_COUNTER}?"
)
_DISTRACTOR = re.compile(rf"(?:distractors?|distrator(?:es)?|المشتتات|المشتت|مشتت){_COUNTER}?")


def is_about_options(header: str) -> bool:
    return any(pattern.fullmatch(unmarked(header)) for pattern in (_OPTION, _DISTRACTOR))


def options_in(columns: Mapping[str, str]) -> list[str]:
    return _texts_under(columns, _OPTION)


def with_options(columns: dict[str, str], answer: str) -> dict[str, str]:
    """Where only the distractors are listed, the options are those and the answer."""
    distractors = _texts_under(columns, _DISTRACTOR)
    if not answer or not distractors or options_in(columns):
        return columns
    # Sorted, so that its place does not give the answer away.
    options = sorted({answer, *distractors}, key=lambda text: (text.casefold(), text))
    return columns | {f"option_{place}": text for place, text in enumerate(options, 1)}


def listed_texts(cells: Iterable[str]) -> list[str]:
    """The texts of these cells, each of which may hold a list."""
    texts = []
    for cell in cells:
        try:
            texts += to_texts(cell)
        except CellError:
            texts.append(cell)
    return [text.strip() for text in texts if text.strip()]


def _texts_under(columns: Mapping[str, str], spelling: re.Pattern[str]) -> list[str]:
    """A list in a file is read into the columns `options`, `options_2` and so on."""
    cells = []
    for header, cell in columns.items():
        if match := spelling.fullmatch(unmarked(header)):
            cells.append((_place(match[1] or "1"), cell))
    return listed_texts(cell for _, cell in sorted(cells))


def _place(counter: str) -> int:
    return int(counter) if counter.isdecimal() else _LETTERS.index(counter)

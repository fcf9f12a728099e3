"""Answers to multiple-choice questions that were collected elsewhere, as a sheet of responses.

A long table has a row for each answer. A wide one has a row for each rater, and a column for each
question. Both are scored here, against a key.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from qgeval.responses.answer import OMITTED, OPTION, RIGHT
from qgeval.specs.manifest import Scale
from qgeval.specs.rating_columns import RatingColumns
from qgeval.specs.reading import Reading
from qgeval.tables.cells import Row, to_number
from qgeval.tables.columns import RATINGS, Layout, fold, match_columns
from qgeval.tables.source import Sheet, Source, TableError, quoted
from qgeval.tables.table import header_of, make_table, open_tables
from qgeval.text.answer_keys import comparable

_ANSWER, _GUESS = "answer", "guess"
_RESPONSE_HEADERS = ("response", "chosen", "selected")
_KEY_HEADERS = ("key", "correctanswer", "correctoption", "rightanswer")
_KEPT = ("input_id", "system", "rank", "rater", "passage_id", "document_id", "context", "counts")
_ANY_TABLE = Layout("keys", (), {})


class _Answer(NamedTuple):
    row: int
    # The cells that say whose it is, and to which question.
    about: list[str]
    criterion: str
    chosen: str
    key: str


class AnswerSheets:
    """Turns the sheets that hold answers into ratings, and leaves the others as they are."""

    def __init__(self, settings: RatingColumns, mapping: Mapping[str, str]) -> None:
        self._key, self._mapping = settings.key, mapping
        self._omitted = set(map(_spelling, settings.missing))
        # Those of the criteria that were met in the rows read so far.
        self.scales: dict[str, Scale] = {}

    def convert(self, sheet: Sheet) -> tuple[Sheet, Mapping[str, str]]:
        """The sheet, with the column mapping that is left to apply to it."""
        headers = {fold(cell): at for at, cell in enumerate(header_of(sheet))}
        has_key = not headers.keys().isdisjoint(_KEY_HEADERS)
        response = next((headers[name] for name in _RESPONSE_HEADERS if name in headers), None)
        if not self._key and not (has_key and response is not None):
            return sheet, self._mapping
        known = match_columns(header_of(sheet), RATINGS, self._mapping)
        if "value" in self._mapping or response is None:
            response = known.get("value")
        if response is None or ("input_id" not in known and self._keys_by_question()):
            names, answers = ["input_id", "rater"], self._wide(sheet, known, headers)
        else:
            names = [name for name in _KEPT if name in known]
            answers = self._long(sheet, known, headers, response)
        rows = self._scored(answers, sheet, [] if "system" in names else [sheet.label])
        header = [*names, *["system"] * ("system" not in names), "criterion", "value"]
        return replace(sheet, header=header, rows=rows, separator="", titles=(), doubt=None), {}

    def _keys_by_question(self) -> dict[str, str]:
        pairs = (line.partition("=") for line in self._key)
        return {question.strip(): key.strip() for question, equals, key in pairs if equals}

    def _long(
        self, sheet: Sheet, known: Mapping[str, int], headers: Mapping[str, int], response: int
    ) -> Iterator[_Answer]:
        by_question = self._keys_by_question()
        candidates = map(fold, self._key or _KEY_HEADERS)
        key_column = next((headers[name] for name in candidates if name in headers), None)
        if len(self._key) > 1 and len(by_question) < len(self._key):
            raise TableError(sheet.name, "needs a key such as q1=B for each question.")
        for number, cells in _rows_of(sheet):
            if key_column is not None:
                key = cells[key_column]
            elif by_question:
                key = by_question.get(cells[known["input_id"]].strip(), "")
            else:
                key = self._key[0]
            about = [cells[known[name]] for name in _KEPT if name in known]
            criterion = cells[known["criterion"]].strip() if "criterion" in known else _ANSWER
            yield _Answer(number, about, criterion, cells[response], key)

    def _wide(
        self, sheet: Sheet, known: Mapping[str, int], headers: Mapping[str, int]
    ) -> Iterator[_Answer]:
        keys = self._keys_by_question()
        if not keys:
            cause = 'has no "response" column, and the key names no column of a question.'
            hint = "Map it with --column value=HEADER, or give --key a file of questions and keys."
            raise TableError(sheet.name, cause, hint=hint)
        for question in keys:
            if fold(question) not in headers:
                raise TableError(sheet.name, f"has no column for the question {quoted(question)}.")
        sheet.notes["columns without a key left out"] += len(headers) - len(keys)
        # Here a column of ids numbers the people.
        rater_column = known.get("rater", known.get("input_id"))
        for number, cells in _rows_of(sheet):
            rater = f"{sheet.label} row {number}" if rater_column is None else cells[rater_column]
            for question, key in keys.items():
                chosen = cells[headers[fold(question)]]
                # An empty cell is a question that this rater was not given.
                if chosen.strip():
                    yield _Answer(number, [question, rater], _ANSWER, chosen, key)

    def _scored(self, answers: Iterator[_Answer], sheet: Sheet, system: list[str]) -> Iterator[Row]:
        is_any_right = False
        for answer in answers:
            if not answer.key.strip():
                raise TableError(sheet.name, "this answer's question has no key.", answer.row)
            value = self._response(answer)
            is_any_right = is_any_right or bool(value[RIGHT])
            self._note_criterion(answer.criterion)
            yield answer.row, [*answer.about, *system, answer.criterion, json.dumps(value)]
        if not is_any_right:
            cause = "has no answer that equals its key. Write both as letters, numbers or texts."
            raise TableError(sheet.name, cause)

    def _response(self, answer: _Answer) -> dict[str, object]:
        chosen = _spelling(answer.chosen)
        if not chosen or chosen in self._omitted:
            return {"by": OMITTED, "text": "", RIGHT: False}
        is_right = chosen == _spelling(answer.key)
        return {"by": OPTION, "text": _as_written(answer.chosen), RIGHT: is_right}

    def _note_criterion(self, name: str) -> None:
        if name not in self.scales:
            hides = ["passage", "answer"] if fold(name) == _GUESS else ["answer"]
            self.scales[name] = Scale(kind="answer", settings={"hides": hides})


def read_key(source: Source) -> list[str]:
    """A table of questions and their right answers, as the setting `key` lists them."""
    with open_tables(source, _ANY_TABLE, Reading(), None) as tables:
        if len(tables[0].header) != 2:
            raise tables[0].error("needs two columns: the questions, and their right answers.")
        return [f"{question}={key}" for _, (question, key) in tables[0].rows()]


def _rows_of(sheet: Sheet) -> Iterator[tuple[int, Sequence[str]]]:
    """With the checks that every table's rows get."""
    return make_table(sheet, _ANY_TABLE, {}, sheet.notes).rows()


def _as_written(cell: str) -> str:
    """A column with gaps is often saved with 2.0 for 2."""
    text = cell.strip()
    return text.removesuffix(".0") if to_number(text) is not None else text


def _spelling(cell: str) -> str:
    return comparable(_as_written(cell))

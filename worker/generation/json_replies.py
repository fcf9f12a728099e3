"""Reading questions, with their answers and options, from a reply in JSON."""

import json
import re
from typing import Any

import json_repair

from qgeval.languages.replies import ReplyWords
from worker.generation.extraction import Found
from worker.runtime.generator_types import PromptError

# An object with a quoted key, or a list of texts on a line of its own.
_START = re.compile(r"""(\[\s*)?\{\s*["'][^"'\n]+["']\s*:|^\s*\[\s*["']""", re.M)
_PLACEHOLDER = re.compile(r"\W+|<[^<>]*>|string")
_ELLIPSES = {"...", "…"}
_TEXT_KEY = re.compile("text|content|value|option|choice|answer", re.I)
_REMARK_KEY = re.compile("correct|expla|reason|rationale|feedback", re.I)
_TEXT = {"type": "string"}


def _object(**properties: Any) -> dict[str, Any]:
    required = list(properties)
    closed = {"required": required, "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


_QUESTION = _object(question=_TEXT, options={"type": "array", "items": _TEXT}, answer=_TEXT)
SCHEMA = _object(questions={"type": "array", "items": _QUESTION})
LAYOUT = json.dumps({"questions": [{"question": "...", "options": ["..."] * 4, "answer": "..."}]})


def questions_in_json(reply: str, words: ReplyWords) -> list[Found] | None:
    """None if the reply is not JSON. Raises PromptError if it is, and holds no question."""
    # A model may repeat the layout that it was shown, and then fill it in.
    parts = [
        part[start.start() :].strip()
        for part in reply.split("```")
        if (start := _START.search(part))
    ]
    has_placeholders = False
    for written in parts:
        found = _questions_written(written, words)
        if filled := [one for one in found if not _PLACEHOLDER.fullmatch(one.question)]:
            found[-1].is_open = not written.endswith(("}", "]", "},"))
            return filled
        has_placeholders = has_placeholders or bool(found)
    if not parts:
        return None
    before = reply.partition(parts[0])[0].strip()
    if has_placeholders or not before or before.endswith(("```", "```json")):
        raise PromptError("the reply's JSON holds no question")
    # It is a question about JSON.
    return None


def _questions_written(written: str, words: ReplyWords) -> list[Found]:
    try:
        return _questions(json_repair.loads(written), words)
    except (RecursionError, ValueError):
        return []


def _questions(value: Any, words: ReplyWords) -> list[Found]:
    if isinstance(value, list):
        found = []
        for entry in value:
            found += [Found(entry.strip())] if isinstance(entry, str) else _questions(entry, words)
        return [one for one in found if one.question]
    if not isinstance(value, dict):
        return []
    questions = _fields(value, words.question_label)
    if not questions:
        # Such as `generated_question`, or `question_1` and `question_2`.
        questions = _fields(value, rf"(\w+[_ ])?{words.question_label}[_ ]?\d*")
    if len(questions) == 1 and isinstance(questions[0], str):
        return [_with_options(questions[0], value, words)]
    nested = [inner for inner in value.values() if _holds_objects(inner)]
    return _questions(questions or nested, words)


def _with_options(question: str, entry: dict[str, Any], words: ReplyWords) -> Found:
    answer = next(iter(_texts(_fields(entry, words.answer_label))), "")
    options: list[str] = []
    for given in _fields(entry, words.options_label):
        if column := _text_column(given):
            options += _texts([option[column] for option in given])
            answer = _right_option(given, column, answer)
        else:
            options += _texts(given)
        if isinstance(given, dict) and isinstance(given.get(answer), str):
            answer = given[answer]
    if distractors := _texts(_fields(entry, "distractors")):
        # In alphabetical order, the right one has no telling place.
        options = options or sorted({answer, *distractors})
    # One option among others may be an ellipsis in earnest.
    if set(options) <= _ELLIPSES:
        options = []
    if answer in _ELLIPSES and answer not in options:
        answer = ""
    return Found(question.strip(), answer, options)


def _text_column(options: Any) -> str:
    """Where each option is an object, the key of its text, and not of its letter or its verdict."""
    if not isinstance(options, list) or len(options) < 2:
        return ""
    if not all(isinstance(option, dict) for option in options):
        return ""
    shared = [key for key in options[0] if all(_is_text(option.get(key)) for option in options)]
    keys = [key for key in shared if not _REMARK_KEY.search(key)]
    keys.sort(key=lambda key: not _TEXT_KEY.search(key))
    texts = [key for key in keys if not _counts([option[key] for option in options])]
    return next(iter(texts or keys), "")


def _is_text(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


def _counts(values: list[Any]) -> bool:
    written = "".join(str(value).strip("().").lower() for value in values)
    return any(row.startswith(written) for row in ("abcdefgh", "12345678", "01234567", "أبجد"))


def _right_option(options: list[dict[str, Any]], column: str, answer: str) -> str:
    """The answer may be an option's text or its label, or be left to a key such as `is_correct`."""
    named = [option for option in options if str(option[column]) == answer]
    labelled = [option for option in options if answer and answer in map(str, option.values())]
    marked = [option for option in options if True in _fields(option, "(is_?)?correct")]
    right = named or labelled or ([] if answer else marked)
    return str(right[0][column]).strip() if len(right) == 1 else answer


def _fields(entry: dict[str, Any], pattern: str) -> list[Any]:
    return [value for key, value in entry.items() if re.fullmatch(pattern, key, re.I)]


def _holds_objects(value: Any) -> bool:
    entries = value if isinstance(value, list) else [value]
    return any(isinstance(entry, dict) for entry in entries)


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = value.get("text", list(value.values()))
    if isinstance(value, list):
        return [text for entry in value for text in _texts(entry)]
    return [] if value is None else [str(value).strip()]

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
    if (start := _START.search(reply)) is None:
        return None
    written = reply[start.start() :].partition("```")[0].strip()
    try:
        found = _questions(json_repair.loads(written), words)
    except (RecursionError, ValueError):
        found = []
    if found:
        found[-1].is_open = not written.endswith(("}", "]", "},"))
        return found
    before = reply[: start.start()].strip()
    if not before or before.endswith(("```", "```json")):
        raise PromptError("the reply's JSON holds no question")
    # It is a question about JSON.
    return None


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
    options = _texts(_fields(entry, words.options_label))
    if distractors := _texts(_fields(entry, "distractors")):
        # In alphabetical order, the right one has no telling place.
        options = options or sorted({answer, *distractors})
    for lettered in _fields(entry, words.options_label):
        if isinstance(lettered, dict) and isinstance(lettered.get(answer), str):
            answer = lettered[answer]
    return Found(question.strip(), answer, options)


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

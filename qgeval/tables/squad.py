"""SQuAD 1 and 2, nested as released or flat as Hugging Face exports them."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from qgeval.tables.cells import CellError, as_typed, check_text
from qgeval.tables.source import TableError, quoted

_PRINTED_ANSWERS = re.compile(r"""\[?\{["'](text|answer_start)["']:""")
_NUMPY_ARRAY = re.compile(r"array\((\[.*?\])(?:,\s*dtype=[\w'<]+)?\)", re.DOTALL)


def squad_records(articles: list[Any], name: str) -> Iterator[dict[str, Any]]:
    """One flat record for each question."""
    for number, article in enumerate(articles, 1):
        try:
            for paragraph in article["paragraphs"]:
                shared = {"title": article.get("title"), "context": paragraph["context"]}
                for question in paragraph["qas"]:
                    yield shared | question
        except (KeyError, TypeError, AttributeError):
            cause = f'article {number} needs "paragraphs", each with a "context" and its "qas".'
            raise TableError(name, cause) from None


def flat_answer(record: dict[str, Any]) -> dict[str, Any]:
    """The record with its first answer as `answer` and `answer_start`."""
    answers = record.get("answers")
    if "answer" in record or not isinstance(answers, dict | list):
        return record
    first = _first(answers)
    if not isinstance(first, dict):
        first = {"text": first}
    flat = {k: v for k, v in record.items() if k not in ("answers", "plausible_answers")}
    flat["answer"] = _first(first.get("text"))
    flat.setdefault("answer_start", _first(first.get("answer_start")))
    # Hugging Face's SQuAD 2 marks an unanswerable question only by an empty list of texts.
    if isinstance(answers, dict):
        flat.setdefault("is_impossible", answers.get("text") == [])
    return flat


def printed_answer(cell: str) -> tuple[str, str, str] | None:
    """Answer, offset and `is_impossible`, where a CSV export printed `answers` into one cell."""
    if not _PRINTED_ANSWERS.match(cell):
        return None
    try:
        flat = flat_answer({"answers": ast.literal_eval(_NUMPY_ARRAY.sub(r"\1", cell[:10_000]))})
        answer, start = as_typed(flat["answer"]), as_typed(flat["answer_start"])
        check_text(answer, [answer])
    except (ValueError, SyntaxError, TypeError, KeyError, MemoryError, RecursionError):
        raise CellError(f"answers is {quoted(cell)}, which is not in SQuAD's form.") from None
    return answer, start, as_typed(flat.get("is_impossible"))


def _first(value: Any) -> Any:
    return next(iter(value), None) if isinstance(value, list) else value

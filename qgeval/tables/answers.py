"""Where an answer stands in its passage."""

from collections.abc import Iterator

from qgeval.text.tokens import western_digits


def locate_answer(context: str, answer: str, hint: int | None = None) -> int | None:
    """The occurrence nearest to `hint`; without one, the first that is not part of a word."""
    if not answer:
        return None
    if answer not in context:
        context, answer = western_digits(context), western_digits(answer)
    if hint is None:
        for start in _occurrences(context, answer):
            end = start + len(answer)
            if not (context[start - 1 : start].isalnum() or context[end : end + 1].isalnum()):
                return start
        hint = 0
    if hint <= len(context) and context.startswith(answer, hint):
        return hint
    return min(_occurrences(context, answer), key=lambda start: abs(start - hint), default=None)


def _occurrences(context: str, answer: str) -> Iterator[int]:
    start = context.find(answer)
    while start >= 0:
        yield start
        start = context.find(answer, start + 1)

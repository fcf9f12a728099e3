"""Rewriting the layouts of a chat model's reply as plain lines with labels."""

import re

from qgeval.languages.replies import ReplyWords
from worker.generation.reply_patterns import QUESTION_MARK, asks, mentions

_TABLE = re.compile(r"^ *(\|.*)\n *\|[-:| ]+$((?:\n *\|.*)*)", re.M)
_NEXT_ENTRY = re.compile(rf"({QUESTION_MARK}) *(?=\d{{1,2}}(?:[.)] |、))")
_END_OF_TURN = re.compile(r"(?:<\|\w+\|>|<end_of_turn>)\Z")


def as_plain_lines(reply: str, words: ReplyWords) -> str:
    reply = _END_OF_TURN.sub("", reply)
    reply = _TABLE.sub(lambda table: _listed(table, words), reply)
    if re.match(r"1[.)、]", reply):
        reply = _NEXT_ENTRY.sub("\\1\n", reply)
    labels = rf"(?:{words.question_label}|{words.answer_label})\s?\d*"
    reply = re.sub(rf"【({labels})】[:：]?", r"\1: ", reply, flags=re.I)
    return _with_answers_labelled(reply)


def _listed(table: re.Match[str], words: ReplyWords) -> str:
    """A table without a column of questions is a part of a question."""
    header, *lines = (_cells(line) for line in (table[1] + table[2]).splitlines())
    rows = [dict(zip(header, line, strict=False)) for line in lines]
    candidates = [name for name in header if mentions(words.question_label, name)]
    if not candidates:
        return table[0]
    # "Question type" may stand beside "Question".
    column = max(candidates, key=lambda name: sum(asks(row.get(name, "")) for row in rows))
    answers = [name for name in header if re.fullmatch(words.answer_label, name, re.I)]
    listed = []
    for row in rows:
        listed.append(f"Question: {row.get(column, '')}")
        listed += [f"Answer: {row[name]}" for name in answers if row.get(name)]
    return "\n".join([*listed, ""])


def _cells(line: str) -> list[str]:
    return [cell.strip(" *") for cell in line.strip().strip("|").split("|")]


def _with_answers_labelled(reply: str) -> str:
    """After "Q:", an "A:" is the answer, unless it is the first of several options or speakers."""
    if re.search(r"^\W*Q\d*:", reply, re.M) and not re.search(r"\bB:", reply):
        return re.sub(r"(?m)(^\W*|\? +)A\d*:", r"\1Answer:", reply)
    return reply

"""Telling a chat model's refusal from a question that has no question mark."""

import re

from qgeval.languages.replies import ReplyWords
from worker.generation.reply_lines import Line
from worker.generation.reply_patterns import (
    BLANK,
    OPTION,
    WORD_END,
    WORD_START,
    asks,
    closes,
    mentions_task,
)

_SENTENCE_END = re.compile(r"(?<=[.!?؟])\s+|(?<=[。！？])")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|「[^」]*」')
_PAUSE = r"[,،，.!。！;؛]\s*"


def declines(lines: list[Line], words: ReplyWords) -> bool:
    first = next((line.whole for line in lines if line.whole), "")
    return _refuses(first, words) and not any(_sets_a_task(line, words) for line in lines)


def _refuses(line: str, words: ReplyWords) -> bool:
    # In "Translate: I cannot swim.", the model does not speak for itself.
    own_words = re.split("[:：]", _QUOTED.sub('""', line.strip("*_")))[0]
    preface = rf"(?:(?:{words.linking}|{words.grounding})[,،，!！]?\s*){{0,3}}"
    refusal = rf"{preface}{words.declining}(?!\w)"
    if re.match(refusal, own_words, re.I):
        return True
    hands_over = re.match(f"{words.opening}{WORD_END}", own_words, re.I)
    if not hands_over and _has(words.negation, own_words) and _has(words.own_work, own_words):
        return True
    is_about_task = mentions_task(own_words, words) or _has(words.offering, own_words)
    return is_about_task and bool(re.search(_PAUSE + refusal, own_words, re.I))


def _sets_a_task(line: Line, words: ReplyWords) -> bool:
    """A refusal may ask things too, such as whether it can do anything else."""
    if line.mark == "label" or BLANK.search(line.text) or OPTION.fullmatch(line.whole):
        return True
    asking = filter(asks, _SENTENCE_END.split(line.text))
    return not all(closes(one, words) or _has(words.offering, one) for one in asking)


def _has(phrase: str, text: str) -> bool:
    return bool(re.search(f"{WORD_START}{phrase}{WORD_END}", text, re.I))

"""Telling what one line of a chat model's reply is, and taking off what leads up to its text."""

import re
from dataclasses import dataclass
from typing import Literal

from qgeval.languages.replies import ReplyWords

# Greek asks with a semicolon, and Japanese may end a question with "ka" and a full stop.
QUESTION_MARK = r"(?:[?؟？\u037e፧]|(?<=[ά-ώ]);|(?<=か)。)"
COLON = r"\s*[:：]\s*"
# Chinese and Japanese have no spaces, so a word may start at any of their characters.
_WORD_START = r"(?:\b|(?=[\u3040-\u30ff\u4e00-\u9fff]))"
# Japanese and Korean join particles to a word, and Hindi's vowel signs are not letters.
_WORD_END = r"(?:\b|(?!\w)|(?=[\u3040-\u30ff\uac00-\ud7af])|(?<=[\u3040-\u30ff]))"
_CLAUSE = r"[^?؟？:：]{0,200}"
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_RULE_OR_FENCE = re.compile(r"```\w*|[-*_=]{3,}")
_MARKUP = re.compile(r"^(?:#{1,6}|>)\s+")
_BOLD = re.compile(r"(?<![A-Za-z0-9])\*\*(\S.*?)\*\*")
# "5 - 3 equals what?" has no number of its own.
_NUMBER = re.compile(
    r"\(?(\d{1,2})(?:[.)](?:\s+|(?![\0-\x7f]|\d))|[、．）](?!\d)|\s?[-–]\s+(?!\d))"
)
_BULLET = re.compile(r"[-*•]\s+")
_TITLE = re.compile(r"#{1,6}\s.*\w\**|(?:\d+[.)]\s+)?\*\*[^*]*\w\*\*")

Mark = Literal["", "label", "number", "bullet"]


@dataclass(frozen=True)
class Line:
    # Without Markdown. Empty for a blank line or a rule.
    whole: str
    # What follows its number, its label and any remark.
    text: str
    mark: Mark
    is_numbered: bool


def asks(text: str) -> bool:
    return bool(re.search(QUESTION_MARK, text))


def mentions(pattern: str, text: str) -> bool:
    return bool(re.search(_word(pattern), text, re.I))


def read_lines(reply: str, words: ReplyWords) -> list[Line]:
    written = [line.strip() for line in reply.splitlines()]
    lines: list[Line] = []
    in_list = False
    for place, marked in enumerate(written):
        source = marked.strip(_DIRECTION_MARKS).strip()
        whole = _BOLD.sub(r"\1", _MARKUP.sub("", source)).strip()
        if _RULE_OR_FENCE.fullmatch(whole):
            whole = ""
        mark, text = _without_bullet(whole, in_list)
        is_numbered = mark == "number"
        in_list = in_list or is_numbered
        is_labelled, text = _without_lead(text, words)
        if is_labelled:
            mark = "label"
        elif not text:
            mark = ""
        elif _TITLE.fullmatch(source) and asks(next(filter(None, written[place + 1 :]), "")):
            text = text if _is_part_of_a_question(text, words) else ""
        # A line that loses nothing else keeps its marks of direction.
        text = marked if text and text == source else text
        lines.append(Line(whole, text, mark, is_numbered))
    return lines


def _is_part_of_a_question(title: str, words: ReplyWords) -> bool:
    return len(title.split()) > 4 and not mentions(words.question_label, title)


def _without_bullet(line: str, in_list: bool) -> tuple[Mark, str]:
    # A list starts at 1, and "3. Oktober" is a date.
    if (number := _NUMBER.match(line)) and (in_list or int(number[1]) == 1):
        return "number", line[number.end() :]
    if bullet := _BULLET.match(line):
        return "bullet", line[bullet.end() :]
    return "", line


def _without_lead(line: str, words: ReplyWords) -> tuple[bool, str]:
    """Whether the line labels a question, and what follows the label and any remark."""
    question, opening = _word(words.question_label), f"{words.opening}{_WORD_END}"
    leads = (
        # "Sure! Here is a question:", but not "Here is a list: 3, 5, 9. Which is not prime?"
        rf"{words.opening}{_WORD_START}{_CLAUSE}{question}{_CLAUSE}{COLON}",
        rf"{opening}\s?[!！.。?？]\s*",
        rf"{opening}[,،，、]{_CLAUSE}[.!。！]$",
        rf"{opening}{_CLAUSE}{question}{_CLAUSE}[.!。]$",
    )
    while lead := re.match("|".join(leads), line, re.I):
        line = line[lead.end() :]
    label = rf"(?:{words.label_kind} )*(?P<word>{words.question_label})(?: {words.label_kind})?"
    label += r"\s?#?\d*(?: \([^)]*\))?"
    numbered = rf"{words.question_label}\s?\d+[.)]\s"
    if lead := re.match(rf"{label}(?:(?P<colon>{COLON})|$)|{numbered}", line, re.I):
        is_title = lead["word"] and not lead["colon"]
        heads_a_list = lead.end() == len(line) and _is_plural(lead["word"] or "")
        return not is_title and not heads_a_list, line[lead.end() :]
    # "A question about the text would be: When ...?"
    if mentions(words.question_label, line):
        lead = re.match(rf"({_CLAUSE})\b{words.proposing}{COLON}", line, re.I)
        if lead and mentions(words.question_label, lead[1]):
            return False, line[lead.end() :]
    announces = re.search(rf"{question}|^{opening}|^{words.options_label}", line, re.I)
    return False, "" if announces and line.endswith((":", "：")) else line


def _word(pattern: str) -> str:
    # The word, and not its initial: "Solve for q:" is no remark.
    return rf"{_WORD_START}(?=\w\w|[\u0900-\u097f]){pattern}{_WORD_END}"


def _is_plural(word: str) -> bool:
    return word.lower().endswith(("s", "en", "أسئلة", "ات", "ות", "ы", "lar", "nde"))

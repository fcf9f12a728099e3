"""Telling what each line of a chat model's reply is."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from qgeval.languages.replies import ReplyWords
from worker.generation.reply_leads import heads_a_list, split_heading, without_lead
from worker.generation.reply_patterns import COLON, asks, mentions

_DIRECTION_MARKS = "\u200e\u200f\u061c"
_RULE_OR_FENCE = re.compile(r"```\w*|[-*_=]{3,}")
_EMOJI = r"[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?\s+"
_MARKUP = re.compile(rf"^(?:#{{1,6}}\s+(?:{_EMOJI})?|>\s+|{_EMOJI}(?=\*\*))")
_BOLD = re.compile(r"(?<![A-Za-z0-9])\*\*(\S.*?)\*\*")
# Not a product, as in "2*x*y". Around a whole question, they stay to show where it ends.
_ITALIC = re.compile(r"(?<![^\s(\"“«¿])\*(?=[\w(])([^*?؟？]*[^*?؟？\s])\*(?![\w*])")
# "5 - 3 equals what?" has no number of its own.
_NUMBER = re.compile(
    r"\(?(\d{1,2})(?:[.)](?:\s+|(?![\0-\x7f]|\d))|[、．）：](?!\d)|\s?[-–:]\s+(?!\d))"
)
_BULLET = re.compile(r"[-*•]\s+")
_BOLD_HEADING = re.compile(r"[^*]{0,6}(?:\* +)?\*\*[^*:：]+(?:[:：]\*\*|\*\*[:：])")
_TITLE = re.compile(r"#{1,6}\s.*\w\**|(?:\d+[.)]\s+)?\*\*[^*]*\w\*\*")

Mark = Literal["", "label", "number", "bullet"]


@dataclass(frozen=True)
class Line:
    # Without Markdown. Empty for a blank line or a rule.
    whole: str
    # What follows its number, its label and any remark.
    text: str
    mark: Mark
    # Its number in a list, or 0.
    number: int
    has_bold_heading: bool


def read_lines(reply: str, words: ReplyWords, passage: str) -> list[Line]:
    lines = _without_key(_without_plan(_lines(reply, words, passage), words), words)
    return _without_first_heading(_without_headings(lines, words, passage), words)


def _lines(reply: str, words: ReplyWords, passage: str) -> list[Line]:
    written = [line.strip() for line in reply.splitlines()]
    lines: list[Line] = []
    in_list = False
    for place, marked in enumerate(written):
        source = marked.strip(_DIRECTION_MARKS).strip()
        whole = _without_markdown(source)
        mark, number, text = _without_bullet(whole, in_list)
        in_list = in_list or mark == "number"
        following = next(filter(None, written[place + 1 :]), "")
        is_labelled, text = without_lead(text, following, words, passage)
        if is_labelled:
            mark = "label"
        elif not text:
            mark = ""
        elif _is_title(source, following):
            text = text if _is_part_of_a_question(text, words) else ""
        # A line that loses nothing else keeps its marks of direction.
        text = marked if text and text == source else text
        lines.append(Line(whole, text, mark, number, bool(_BOLD_HEADING.match(source))))
    return lines


def _without_markdown(line: str) -> str:
    line = _BOLD.sub(r"\1", _MARKUP.sub("", line))
    line = _ITALIC.sub(r"\1", line).strip()
    return "" if _RULE_OR_FENCE.fullmatch(line) else line


def _is_title(line: str, following: str) -> bool:
    """A line in bold may be the task itself, unless a question follows."""
    heads_something = bool(following) if line.startswith("#") else asks(following)
    return heads_something and bool(_TITLE.fullmatch(line))


def _is_part_of_a_question(title: str, words: ReplyWords) -> bool:
    return len(title.split()) > 4 and not mentions(words.question_label, title)


def _without_bullet(line: str, in_list: bool) -> tuple[Mark, int, str]:
    # A list starts at 1, and "3. Oktober" is a date.
    if (number := _NUMBER.match(line)) and (in_list or int(number[1]) == 1):
        return "number", int(number[1]), line[number.end() :]
    if bullet := _BULLET.match(line):
        return "bullet", 0, line[bullet.end() :]
    return "", 0, line


def _without_plan(lines: list[Line], words: ReplyWords) -> list[Line]:
    """The questions start at "Questions:", or else with the first numbered list that asks."""
    for place, line in enumerate(lines):
        if heads_a_list(line.whole, words) and any(later.mark for later in lines[place:]):
            return lines[place:]
    start = last_number = 0
    for place, line in enumerate(lines):
        if line.number == 1 and last_number > 1:
            start = place
        if asks(line.text):
            return lines[start:] if line.number else lines
        last_number = line.number or last_number
    return lines


def _is_listed_question(line: Line) -> bool:
    return bool(line.mark) and asks(line.text)


def _without_key(lines: list[Line], words: ReplyWords) -> list[Line]:
    """Numbered answers after the last question are no further entries of its list."""
    key_heading = re.compile(rf"{words.answer_label}(?: {words.answer_label})?(?:{COLON})?", re.I)
    for place, line in enumerate(lines):
        if key_heading.fullmatch(line.whole):
            rest = [later for later in lines[place + 1 :] if later.whole]
            if rest and rest[0].number == 1 and not any(map(_is_listed_question, rest)):
                return lines[:place]
    return lines


def _without_headings(lines: list[Line], words: ReplyWords, passage: str) -> list[Line]:
    """A list entry's heading is in bold, or else every entry has one of its own."""
    entries = {
        place: split_heading(_entry(line), words)
        for place, line in enumerate(lines)
        if line.mark and (line.number or asks(line.text))
    }
    headings = {heading for heading, _ in entries.values()}
    all_have_one = "" not in headings and len(headings) == len(entries) > 1
    bare = list(lines)
    for place, (heading, rest) in entries.items():
        # What the passage names is the question's subject, or the start of a title.
        is_subject = heading.casefold() in passage.casefold()
        if heading and (lines[place].has_bold_heading or (all_have_one and not is_subject)):
            bare[place] = replace(lines[place], text=rest)
    return bare


def _without_first_heading(lines: list[Line], words: ReplyWords) -> list[Line]:
    """A few words in bold before the opening question are its label, in any language."""
    for place, line in enumerate(lines):
        if line.text == line.whole and line.has_bold_heading and asks(line.text):
            _, question = split_heading(line.text, words)
            return [*lines[:place], replace(line, text=question), *lines[place + 1 :]]
        if line.text:
            break
    return lines


def _entry(line: Line) -> str:
    """With its heading, though its text may have lost that already."""
    return line.text if line.mark == "label" else _without_bullet(line.whole, in_list=True)[2]

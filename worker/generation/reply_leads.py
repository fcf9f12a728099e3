"""Taking off the remarks, labels and headings that lead up to a question on its line."""

import re

from qgeval.languages.replies import ReplyWords
from worker.generation.reply_patterns import (
    COLON,
    WORD_END,
    WORD_START,
    asks,
    mentions,
    mentions_task,
    word,
)

_CLAUSE = r"[^?؟？:：]{0,200}"
_PAUSE = r"(?:[,،，.!。！]| ?[–—])\s*"
# A quoted answer may hold a colon, as "4:51" does.
_BEFORE_COLON = re.compile(rf'((?:"[^"]*"|“[^”]*”|\d:\d|[^?؟？:：]){{1,240}}+){COLON}')
_BEFORE_QUOTATION = re.compile(r'([^?؟？]{1,240}?)[,،]? (?=["“«][^"“«]*[?؟？]["”»]$)')
_SHORT_HEADING = re.compile(rf"(?P<heading>[^\W\d]{{2,}}(?:[ /-][^\W\d]+){{0,2}}){COLON}(?=\S)")


def without_lead(line: str, following: str, words: ReplyWords, passage: str) -> tuple[bool, str]:
    """Whether the line labels a question, and what follows the label and any remark."""
    line = _without_remarks(line, words)
    label = rf"{_question_label(words)}\s?#?[\d一二三四五]*(?: \([^)]*\))?"
    numbered = rf"{words.question_label}\s?\d+[.)]\s"
    if lead := re.match(rf"{label}(?:(?P<colon>{COLON})|$)|{numbered}", line, re.I):
        is_title = lead["word"] and not lead["colon"]
        return not is_title and not heads_a_list(line, words), line[lead.end() :]
    if lead := _BEFORE_COLON.match(line):
        before, rest = lead[1].strip(), line[lead.end() :]
        is_final = re.fullmatch(words.final_label, before, re.I)
        if is_final and (asks(rest or following) or len(rest.split()) > 3):
            return True, rest
        starts_a_title = lead[0] in passage
        sorts_questions = _is_heading(before, words) and asks(rest or following)
        is_kind = _names_a_kind(before, words) and not rest[:1].islower()
        if (sorts_questions or is_kind) and not starts_a_title:
            return False, rest
        # On the question's own line, "According to the text:" is a part of it.
        if not rest and re.fullmatch(words.grounding, before, re.I):
            return False, ""
    opening = f"{words.opening}{WORD_END}"
    announces = re.search(
        rf"{word(words.question_label)}|^{opening}|^{words.options_label}", line, re.I
    )
    return False, "" if announces and line.endswith((":", "：")) else line


def heads_a_list(line: str, words: ReplyWords) -> bool:
    label = re.fullmatch(rf"{_question_label(words)}(?:{COLON})?", line, re.I)
    return label is not None and _is_plural(label["word"])


def split_heading(entry: str, words: ReplyWords) -> tuple[str, str]:
    """The few words before a colon that may be a list entry's heading, and the rest."""
    lead = _SHORT_HEADING.match(entry)
    if not lead or entry[lead.end()].islower() or mentions(words.instructing, lead["heading"]):
        return "", entry
    return lead["heading"], entry[lead.end() :]


def _without_remarks(line: str, words: ReplyWords) -> str:
    question, opening = word(words.question_label), f"{words.opening}{WORD_END}"
    leads = (
        rf"{opening}\s?[!！.。?？]\s*",
        rf"{opening}(?: \w+){{1,2}}!\s+(?-i:(?![a-z]))",
        rf"{opening}[,،，、]{_CLAUSE}[.!。！]$",
        rf"{opening}{_CLAUSE}{question}{_CLAUSE}[.!。]$",
    )
    while True:
        lead = _BEFORE_COLON.match(line) or _BEFORE_QUOTATION.match(line)
        if not lead or not _presents(lead[1].strip(), words):
            lead = re.match("|".join(leads), line, re.I)
        if not lead:
            return line
        line = line[lead.end() :]


def _presents(lead: str, words: ReplyWords) -> bool:
    """Whether the words before a colon hand over a question, and are no part of one."""
    question = word(words.question_label)
    # "A question about the text would be"
    if re.search(rf"{question}.*{WORD_START}{words.proposing}$", lead, re.I):
        return True
    handing_over = (
        # "Here is a question", but not "Here is a list: 3, 5, 9. Which is not prime?"
        rf"{words.opening}{WORD_START}.*{question}.*",
        rf"{words.opening}(?:\s?{words.stand_in}){{0,3}}(?: {words.grounding})?",
        rf"{words.stand_in} (?:\w+ )?{words.proposing}",
        rf"{words.suggesting}(?:.*{question}.*|(?: \w+){{0,2}})",
        rf"{_question_label(words)} .*{word(words.answer_label)}.*",
    )
    start = rf"(?:^|{_PAUSE}(?:{words.linking},? )?)"
    found = re.search(rf"{start}(?:{'|'.join(handing_over)})$", lead, re.I)
    if not found:
        return False
    # "Based on the text, here is one", but not "If a kettle boils, you might ask".
    earlier = lead[: found.start()]
    is_chatty = re.match(rf"{words.opening}(?:{_PAUSE}|$)|{words.grounding}", earlier, re.I)
    return not earlier or bool(is_chatty) or mentions_task(earlier, words)


def _question_label(words: ReplyWords) -> str:
    return rf"(?:{words.label_kind} )*(?P<word>{words.question_label})(?: {words.label_kind})?"


def _is_heading(lead: str, words: ReplyWords) -> bool:
    heading = rf"(?:{words.heading}|{words.answer_label}|{words.question_label})"
    numbering = r"(?:\s?#?\d+| [A-D])?(?:\s?[(（][^)）]*[)）]| [-–] \w+)?"
    return bool(re.fullmatch(rf"{heading}(?: {heading})?{numbering}", lead, re.I))


def _names_a_kind(lead: str, words: ReplyWords) -> bool:
    """As "Discussion question" does. "True or false question" is needed to understand one."""
    question = word(words.question_label)
    kind = rf"(?:[\w-]+ ){{1,2}}{question}|{question}(?: [\w-]+){{1,4}}"
    return bool(re.fullmatch(kind, lead, re.I)) and not mentions(words.instructing, lead)


def _is_plural(label: str) -> bool:
    return label.lower().endswith(("s", "en", "أسئلة", "ات", "ות", "ы", "lar", "nde"))

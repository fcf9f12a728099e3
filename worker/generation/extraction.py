"""Finding the questions in a chat model's reply, among its remarks and its Markdown.

The words of a question are never changed, so its faults stay for raters to see.
"""

import re
from dataclasses import dataclass, field

from qgeval.languages.replies import ReplyWords
from worker.runtime.generator_types import PromptError

_ASKS = re.compile(r"[?؟？]")
_ENDS_ASKING = re.compile(r"[?؟？][\"”»')]?$")
_RULE_OR_FENCE = re.compile(r"```\w*|[-*_=]{3,}")
_MARKUP = re.compile(r"^(?:#{1,6}|>)\s+")
_BOLD = re.compile(r"(?<!\w)\*\*(\S.*?)\*\*")
_BULLET = re.compile(r"(?:\(?\d{1,2}(?:[.)]\s+|、|\s?[-–]\s+)|[-*•]\s+)")
_OPTION = re.compile(r"(?:[-*•]\s+)?(\(?[a-hأبجد][.)]\s+\S.*)", re.I)
_WRAPPED = re.compile(r'"([^"]*)"|“([^“”]*)”|«([^«»]*)»|\*([^*]*)\*|`([^`]*)`')
_TAGGED = re.compile(r"<question>(.*?)</question>", re.S | re.I)
# Chinese has no spaces, so a word may start at any of its characters.
_WORD_EDGE = r"(?:\b|(?=[\u4e00-\u9fff]))"
_COLON = r"\s*[:：]\s*"


@dataclass
class Found:
    question: str
    answer: str = ""
    options: list[str] = field(default_factory=list)
    # Whether the reply's end may lie inside it, should the reply be cut off.
    is_open: bool = False


@dataclass
class _Block(Found):
    """A paragraph or a list's entry. `mark` is "label", "bullet" or empty."""

    mark: str = ""


def questions_in_text(reply: str, words: ReplyWords) -> list[Found]:
    """Raises PromptError if the model declines."""
    if tagged := _TAGGED.findall(reply):
        return [Found(question.strip()) for question in tagged]
    blocks = _blocks(reply, words)
    if not _ASKS.search(reply) and re.match(rf"{words.declining}\b", reply, re.I):
        raise PromptError("the model declined to reply")
    if len(blocks) > 1:
        closing = re.compile(rf"\(?{words.closing}\b", re.I)
        blocks[1:] = [one for one in blocks[1:] if one.mark or not closing.match(one.question)]
    labelled = [block for block in blocks if block.mark == "label"]
    asking = [block for block in blocks if _ASKS.search(block.question)]
    listed = [block for block in blocks if block.mark == "bullet"]
    # A list may hold tasks such as "Name the river.", but one after a question explains it.
    if listed and asking and not any(block.mark for block in asking):
        listed = []
    chosen = labelled or listed or asking or blocks[:1]
    return [_unwrapped(block) for block in chosen]


def _blocks(reply: str, words: ReplyWords) -> list[_Block]:
    answer_line = re.compile(rf"(?:[-*•]\s+)?{words.answer_label}{_COLON}(?P<text>.*)", re.I)
    blocks: list[_Block] = []
    # `continues` says that a plain line belongs to the last block.
    continues, awaited = False, ""
    for written in reply.splitlines():
        line = _BOLD.sub(r"\1", _MARKUP.sub("", written.strip())).strip()
        last = blocks[-1] if blocks else None
        if not line or _RULE_OR_FENCE.fullmatch(line):
            continues = False
            continue
        if last:
            last.is_open = bool(last.options)
        if awaited == "answer" and last:
            last.answer, awaited = line, ""
        elif answer := answer_line.fullmatch(line):
            if last:
                last.answer, awaited = answer["text"], "" if answer["text"] else "answer"
            continues = False
        elif last and not _ASKS.search(line) and (option := _OPTION.fullmatch(line)):
            last.options.append(option[1])
            last.is_open, continues = True, False
        else:
            mark, text = _without_lead(line, words)
            if not text:
                awaited, continues = mark, False
            elif last and continues and not mark:
                last.question, last.is_open = f"{last.question}\n{text}", True
            else:
                if last:
                    last.is_open = False
                blocks.append(_Block(text, is_open=True, mark=awaited or mark))
                awaited = ""
            continues = bool(text) and not _ASKS.search(text)
    for block in blocks:
        _split_off_answer(block, words)
    return blocks


def _without_lead(line: str, words: ReplyWords) -> tuple[str, str]:
    """The line's mark, and what follows its number, its label and any remark."""
    mark = ""
    if bullet := _BULLET.match(line):
        mark, line = "bullet", line[bullet.end() :]
    # The word, and not its initial: "Solve for q:" is no remark.
    question = rf"{_WORD_EDGE}(?=\w\w){words.question_label}\b"
    # "Sure! Here is a question:", but not "Here is a list: 3, 5, 9. Which is not prime?"
    remark = rf"{words.opening}{_WORD_EDGE}[^?؟？:：]*{question}[^?؟？:：]*{_COLON}"
    cheer = rf"{words.opening}[!！.。]\s*|{words.opening}[,،，][^?؟？]*[.!。！]$"
    while lead := re.match(f"{remark}|{cheer}", line, re.I):
        line = line[lead.end() :]
    kind = r"(?:(?:the|my|generated|possible|suggested|final|multiple.choice) )*"
    label = rf"{kind}{words.question_label}\s?#?\d*(?: \([^)]*\))?"
    numbered = rf"{words.question_label}\s?\d+[.)]\s"
    if lead := re.match(rf"{label}(?:{_COLON}|$)|{numbered}", line, re.I):
        is_title = lead.end() == len(line) and not lead[0].rstrip().endswith((":", "："))
        is_plural = lead[0].rstrip(" :：").endswith(("s", "أسئلة"))
        return "" if is_title or is_plural else "label", line[lead.end() :]
    announces = re.search(rf"{question}|^{words.opening}\b|^{words.options_label}", line, re.I)
    if announces and line.endswith((":", "：")):
        return "", ""
    if re.fullmatch(rf"{words.opening}\b[^?؟？]*{question}[^?؟？]*[.!。]", line, re.I):
        return "", ""
    return mark, line


def _split_off_answer(block: _Block, words: ReplyWords) -> None:
    inline = rf"(?<=[?؟？])[\"”]?(\s*[-–(]?\s*{words.answer_label}{_COLON}(?P<text>.*?)\)?)$"
    if found := re.search(inline, block.question, re.I):
        block.question, block.is_open = block.question[: found.start(1)], False
        block.answer = block.answer or found["text"]


def _unwrapped(block: _Block) -> Found:
    question = block.question
    if wrapped := _WRAPPED.match(question):
        inside = wrapped[wrapped.lastindex or 0]
        rest = question[wrapped.end() :]
        # Quotation marks may also hold a title: "Why Me?" was sung by whom?
        if not rest or (_ENDS_ASKING.search(inside) and not _ASKS.search(rest)):
            question = inside.strip()
    is_open = block.is_open and (bool(block.options) or not _ENDS_ASKING.search(question))
    return Found(question, block.answer, block.options, is_open)

"""Finding the questions in a chat model's reply, among its remarks and its Markdown.

The words of a question are never changed, so its faults stay for raters to see.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from qgeval.languages.replies import ReplyWords
from qgeval.tables.records import Input
from worker.generation.refusals import declines
from worker.generation.reply_layouts import as_plain_lines
from worker.generation.reply_lines import Line, Mark, read_lines
from worker.generation.reply_patterns import (
    BLANK,
    COLON,
    OPTION,
    QUESTION_MARK,
    asks,
    closes,
    mentions,
    mentions_task,
)
from worker.runtime.generator_types import PromptError

_ENDS_ASKING = re.compile(rf"{QUESTION_MARK}[\"“”»」')]?$")
_ENDS_STATING = re.compile(r"[.。।\d_][\"“”»」)]?$")
_AFTER_MARK = rf"{QUESTION_MARK}[\"“”»」'’*_]*+"
_WRAPPED = re.compile(
    r'"([^"]*)"|“([^“”]*)”|„([^„“”]*)[“”]|«([^«»]*)»|「([^「」]*)」|\*([^*]*)\*|`([^`]*)`'
    # Underscores also make blanks, and single quotation marks make apostrophes.
    r"|_{1,2}([^_\s][^_]*[^_\s])_{1,2}(?!_)|['‘](.*[?؟？])['’]$"
    r"|\$*\\boxed\{\\text\{(.*)\}\}\$*$"
)
_TAGGED = re.compile(r"<question>(.*?)</question>", re.S | re.I)
# Prompts ask for these, so they do not show that a model is one that thinks.
_REASONING = re.compile(r"\A<(reasoning|analysis|scratchpad)>.*?(</\1>|\Z)", re.S | re.I)
_FINAL = re.compile(
    r"\A(?:<answer>|<\|begin_of_solution\|>)(.*?)(?:</answer>|<\|end_of_solution\|>)?\Z", re.S
)


@dataclass
class Found:
    question: str
    answer: str = ""
    options: list[str] = field(default_factory=list)
    # Whether the reply's end may lie inside it, should the reply be cut off.
    is_open: bool = False


@dataclass
class _Block(Found):
    """A paragraph or a list's entry."""

    mark: Mark = ""


def questions_in_text(reply: str, words: ReplyWords, source: Input) -> list[Found]:
    """Raises PromptError if the model declines."""
    if tagged := _TAGGED.findall(reply):
        return [Found(question.strip()) for question in tagged]
    reply = _FINAL.sub(r"\1", _REASONING.sub("", reply).strip())
    lines = read_lines(as_plain_lines(reply, words), words, source.context)
    if declines(lines, words):
        raise PromptError("the model declined to reply")
    if _lists_statements(lines, words):
        lines = _as_part_of_the_question(lines)
    blocks = _blocks(lines, words)
    for block in blocks:
        _split_off_afterwords(block, words)
        _split_off_bare_answer(block, source)
    blocks[1:] = [one for one in blocks[1:] if one.mark or not closes(one.question, words)]
    chosen = _chosen(_with_stems(blocks, words), words)
    if not any(map(_is_surely_a_question, chosen)):
        # Should the reply be cut off, its question may have been still to come.
        chosen = [replace(block, is_open=True) for block in chosen]
    return [_unwrapped(block) for block in chosen]


def _is_surely_a_question(block: _Block) -> bool:
    has_parts = block.answer or block.options or BLANK.search(block.question)
    return asks(block.question) or block.mark == "label" or bool(has_parts)


def _lists_statements(lines: list[Line], words: ReplyWords) -> bool:
    """As in "Which of these are true?", where the numbered lines are not questions."""
    asking = [line for line in lines if asks(line.text) and not closes(line.text, words)]
    if len(asking) != 1 or asking[0].number:
        return False
    return sum(line.mark == "number" for line in lines) > 1


def _as_part_of_the_question(lines: list[Line]) -> list[Line]:
    joined: list[Line] = []
    for line in lines:
        if line.mark == "number":
            while joined and not joined[-1].whole:
                joined.pop()
            joined.append(replace(line, text=line.whole, mark=""))
        else:
            joined.append(line)
    return joined


def _answer_label(words: ReplyWords) -> str:
    """With its colon, as in "Suggested answer:". The final answer is the question."""
    kind = words.label_kind
    return rf"(?!{words.final_label})(?:{kind} )?{words.answer_label}(?: {kind})?{COLON}"


def _blocks(lines: list[Line], words: ReplyWords) -> list[_Block]:
    answer_line = re.compile(rf"(?:[-*•]\s+)?{_answer_label(words)}(?P<text>.*)", re.I)
    blocks: list[_Block] = []
    # `continues` says that a plain line belongs to the last block.
    continues, awaits_answer = False, False
    awaited_mark: Mark = ""
    for line in lines:
        last = blocks[-1] if blocks else None
        if not line.whole:
            continues = False
            continue
        if last:
            last.is_open = bool(last.options)
        is_statement = line.number and not line.mark
        if last and awaits_answer:
            last.answer, awaits_answer = line.whole, False
        elif (last or not asks(line.text)) and (answer := answer_line.fullmatch(line.whole)):
            if last:
                last.answer, awaits_answer = answer["text"], not answer["text"]
            continues = False
        elif last and not asks(line.whole) and (option := OPTION.fullmatch(line.whole)):
            last.options.append(option[1])
            last.is_open, continues = True, False
        elif not line.text:
            awaited_mark, continues = line.mark or awaited_mark, False
        elif last and not line.mark and (continues or is_statement):
            last.question, last.is_open = f"{last.question}\n{line.text}", True
            continues = not asks(last.question)
        else:
            if last:
                last.is_open = False
            blocks.append(_Block(line.text, is_open=True, mark=awaited_mark or line.mark))
            awaited_mark, continues = "", not asks(line.text)
    return blocks


def _split_off_afterwords(block: _Block, words: ReplyWords) -> None:
    """An answer or a comment that follows the question mark on the same line."""
    answer = rf"[-–(（]?\s*{_answer_label(words)}(?P<text>.*?)[)）]?"
    comment = rf"\(?{words.comment}[^?؟？\n]*"
    after_mark = rf"{_AFTER_MARK}(?P<rest>\s*(?:{answer}|{comment}))$"
    if found := re.search(after_mark, block.question, re.I):
        block.question, block.is_open = block.question[: found.start("rest")], False
        block.answer = block.answer or found["text"] or ""


def _split_off_bare_answer(block: _Block, source: Input) -> None:
    """As in "When? (1898)". Other words in that place, such as "(Choose two.)", stay."""
    aside = r"\s*(?P<opener>[-–—→(（\[])?\s*(?P<text>[^?؟？\n]+?)[.。]?[)）\]]?"
    found = re.search(rf"{_AFTER_MARK}(?P<rest>{aside})$", block.question)
    if not found:
        return
    text, answer = found["text"].casefold(), source.answer.casefold()
    is_quoted = found["opener"] and len(text) > 1 and text in source.context.casefold()
    if text == answer or (is_quoted and (answer in text or text in answer)):
        block.question, block.is_open = block.question[: found.start("rest")], False
        block.answer = block.answer or found["text"]


def _is_remark(block: _Block, words: ReplyWords) -> bool:
    """Whether an unmarked paragraph speaks of the task, and not of the subject."""
    return not block.mark and (
        _opens_chattily(block, words) or mentions_task(block.question, words)
    )


def _with_stems(blocks: list[_Block], words: ReplyWords) -> list[_Block]:
    """Joins "Ann has three apples." to the paragraph after it, which asks about them."""
    joined: list[_Block] = []
    for block in blocks:
        while asks(block.question) and not block.mark and joined and _is_stem(joined[-1], words):
            stem = joined.pop()
            block = replace(block, question=f"{stem.question}\n\n{block.question}", mark=stem.mark)
        joined.append(block)
    return joined


def _is_stem(block: _Block, words: ReplyWords) -> bool:
    if asks(block.question) or block.answer or block.options:
        return False
    if block.mark:
        return block.mark != "bullet"
    if not words.knows_language or re.match(rf"{words.opening}\b", block.question, re.I):
        return False
    return bool(_ENDS_STATING.search(block.question)) and not _is_remark(block, words)


def _chosen(blocks: list[_Block], words: ReplyWords) -> list[_Block]:
    if labelled := [block for block in blocks if block.mark == "label"]:
        return labelled
    blocks = _without_later_list(blocks, words)
    asking = [block for block in blocks if asks(block.question)]
    numbered = [block for block in blocks if block.mark == "number"]
    listed = [block for block in blocks if block.mark]
    # Bullets under a numbered question explain it.
    if any(asks(block.question) for block in numbered):
        return numbered
    # A list may hold tasks such as "Name the river.", but one after a question explains it.
    if listed and (not asking or any(block.mark for block in asking)):
        return listed
    # Thoughts without tags ask things too: "Okay, what does the text say?"
    questions = [block for block in asking if not _opens_chattily(block, words)]
    tasks = [block for block in blocks if not _is_remark(block, words)]
    return questions or asking or tasks[:1] or blocks[:1]


def _without_later_list(blocks: list[_Block], words: ReplyWords) -> list[_Block]:
    """A list that follows the question explains it, or offers others."""
    before = list(takewhile(lambda block: not block.mark, blocks))
    if asking := [block for block in blocks if asks(block.question)]:
        has_question = asking[0] in before and _is_finished_question(asking[0], words)
    else:
        is_numbered = any(block.mark == "number" for block in blocks)
        has_question = not is_numbered and any(_is_stem(block, words) for block in before)
    return before if has_question else blocks


def _is_finished_question(block: _Block, words: ReplyWords) -> bool:
    """And not a thought or a remark, such as "Need some questions?"."""
    is_remark = _opens_chattily(block, words) or mentions(words.question_label, block.question)
    return bool(_ENDS_ASKING.search(block.question)) and not is_remark


def _opens_chattily(block: _Block, words: ReplyWords) -> bool:
    return bool(re.match(rf"{words.opening}\s?[,،，、]", block.question, re.I))


def _unwrapped(block: _Block) -> Found:
    question = block.question
    while wrapped := _WRAPPED.match(question):
        inside = wrapped[wrapped.lastindex or 0].strip()
        rest = question[wrapped.end() :]
        # Quotation marks may also hold a title: "Why Me?" was sung by whom?
        if rest and (asks(rest) or not _ENDS_ASKING.search(inside)):
            break
        question = inside
    is_open = block.is_open and (bool(block.options) or not _ENDS_ASKING.search(question))
    return Found(question, block.answer, block.options, is_open)

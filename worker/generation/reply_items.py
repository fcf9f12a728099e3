"""From a model's replies for one input to its items."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from qgeval.analysis.funnel import Drop
from qgeval.languages.replies import reply_words
from qgeval.responses.shown_task import OPTIONS
from qgeval.specs.base import Language
from qgeval.tables.answers import locate_answer
from qgeval.tables.records import Input, Item
from qgeval.text.answer_keys import option_named, without_labels
from worker.generation.extraction import Found, questions_in_text
from worker.generation.json_replies import questions_in_json
from worker.generation.postprocess import tidy
from worker.runtime.generator_types import Outcome, PromptError, Reply

ENDED_EARLY = "the reply reached the token limit before any question"
# A byte-level model can write these. PostgreSQL cannot store the first, nor UTF-8 the others.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_OPTION_COLUMN = re.compile(rf"{OPTIONS}(_\d+)?", re.I)


@dataclass(frozen=True, kw_only=True)
class ReplyReader:
    system: str
    language: Language
    # Only a chat model makes remarks. Another's output is its question.
    chat: bool
    # What the model writes before every question.
    label: str
    postprocess: bool
    keep_cut_off: bool = False
    # How many of a reply's questions count. None takes all.
    most: int | None
    needs_options: bool

    def items(self, source: Input, outcome: Outcome) -> list[Item]:
        if isinstance(outcome, PromptError):
            return [self._failed(source, str(outcome), outcome.raw)]
        items = [item for reply in outcome for item in self._items_in(source, reply)]
        return [replace(item, rank=rank) for rank, item in enumerate(items, 1)]

    def _items_in(self, source: Input, reply: Reply) -> list[Item]:
        try:
            found = self._questions(source, reply.text.removeprefix(self.label).strip())
        except PromptError as error:
            reason = ENDED_EARLY if reply.truncated else error
            return [self._failed(source, str(reason), reply.raw)]
        items = [self._item(source, reply, one) for one in found[: self.most]]
        missing = self._failed(source, "the reply has fewer questions than asked for", "")
        return items + [missing] * ((self.most or 0) - len(items))

    def _questions(self, source: Input, text: str) -> list[Found]:
        if not _storable(text):
            raise PromptError("the model wrote nothing")
        if not self.chat:
            # Tidying cuts what follows a question mark, and so mends a question that ran on.
            is_mended = self.postprocess and re.search("[?؟？]", text)
            return [Found(text, is_open=not is_mended)]
        words = reply_words(self.language)
        if found := questions_in_json(text, words) or questions_in_text(text, words, source):
            return found
        raise PromptError("the reply holds no question")

    def _item(self, source: Input, reply: Reply, found: Found) -> Item:
        question = _storable(found.question)
        if self.postprocess:
            question = tidy(question, self.language)
        if not question:
            return self._failed(source, "the reply holds no question", reply.raw)
        raw = _storable(reply.raw)
        item = Item(source, self.system, question, raw="" if raw == question else raw)
        if reply.may_be_thoughts or (reply.truncated and found.is_open):
            item = replace(item, reason=str(Drop.CUT_OFF))
            return item if self.keep_cut_off else replace(item, status="dropped")
        if reply.garbled:
            return replace(item, status="dropped", reason=str(Drop.GARBLED))
        options = [_storable(option) for option in found.options if option]
        answer = _storable(found.answer)
        if len(options) > 1:
            return _with_options(item, options, answer)
        if self.needs_options:
            return replace(item, status="dropped", reason="no options")
        # An input's own answer is what the systems are compared on.
        return _with_answer(item, answer) if answer and not source.answer else item

    def _failed(self, source: Input, reason: str, raw: str) -> Item:
        return Item(source, self.system, "", status="failed", reason=reason, raw=_storable(raw))


def option_columns(options: Sequence[str]) -> dict[str, str]:
    numbered = {f"{OPTIONS}_{place}": text for place, text in enumerate(options[1:], 2)}
    return {OPTIONS: options[0], **numbered}


def _with_options(item: Item, options: list[str], answer: str) -> Item:
    """The input's own options, if it has any, give way to the model's."""
    own = item.input.extra
    others = {name: text for name, text in own.items() if not _OPTION_COLUMN.fullmatch(name)}
    item = replace(
        item, input=replace(item.input, extra=others), extra=option_columns(without_labels(options))
    )
    answer = answer or item.input.answer
    if right := option_named(answer, options):
        return _with_answer(item, right)
    if answer:
        return replace(item, status="dropped", reason="answer not among the options")
    return item


def _with_answer(item: Item, answer: str) -> Item:
    source = item.input
    start = locate_answer(source.context, answer, source.answer_start)
    return replace(item, input=replace(source, answer=answer, answer_start=start))


def _storable(text: str) -> str:
    return _UNSTORABLE.sub("", text).strip()

"""The whole of what a model is given: a system message, examples, and the input's prompt."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from qgeval.allocation.shown import texts_of
from qgeval.errors import QgevalError
from qgeval.languages.replies import reply_words
from qgeval.responses.shown_task import FURTHER_PASSAGES, OPTIONS
from qgeval.specs import formats
from qgeval.specs.generation import GenerationSettings, PromptExample
from qgeval.tables.answers import locate_answer
from qgeval.tables.records import Input
from worker.generation import json_replies
from worker.generation.prompts import Prompter, column_values
from worker.runtime.generator_types import Message, Prompt, PromptError


class Prepared(NamedTuple):
    prompt: Prompt
    # How many characters of the input's passages the prompt leaves out.
    cut: int


class Conversation:
    def __init__(self, settings: GenerationSettings, prompter: Prompter) -> None:
        self._settings, self._prompter = settings, prompter
        self._examples: list[Message] = []
        for number, example in enumerate(settings.examples, 1):
            try:
                self._examples += self._exchange(example)
            except PromptError as error:
                raise QgevalError(f"Example {number} cannot be used, as {error}.") from None
        self._shown = {(example.context, example.answer) for example in settings.examples}

    def prepare(self, source: Input, fits: Callable[[Prompt], bool]) -> Prepared:
        if (source.context, source.answer) in self._shown:
            raise PromptError("the input is one of the examples, which give its question away")
        opening = list(self._examples)
        if template := self._settings.system_message:
            text = formats.fill(template, column_values(source, template))
            opening.insert(0, Message("system", text))
        request = self._request(self._settings.questions)

        def whole(text: str) -> Prompt:
            return (*opening, Message("user", text + request)) if opening else text + request

        text, cut = self._prompter.windowed(source, lambda text: fits(whole(text)))
        return Prepared(whole(text), cut + self._unread(source))

    def _unread(self, source: Input) -> int:
        """Raters see further passages, such as `context_2`. The model sees those that are named."""
        named = [*self._settings.columns, *formats.named_columns(self._prompter.template)]
        keys = set(map(formats.column_key, named))
        cells = source.extra.items()
        others = {name: text for name, text in cells if formats.column_key(name) not in keys}
        return sum(map(len, texts_of(FURTHER_PASSAGES, others)))

    def _request(self, count: int) -> str:
        """What asks for a list or for JSON. The user's own template does so in its own words."""
        if self._settings.reply == "question" or self._prompter.name != "instruction":
            return ""
        words = reply_words(self._prompter.language)
        if self._settings.reply == "list":
            return f" {words.as_list.format(count=count)}"
        return f" {words.as_json.format(count=count)} {json_replies.LAYOUT}"

    def _exchange(self, example: PromptExample) -> list[Message]:
        source = Input("", example.context, example.answer, extra=example.columns)
        source = replace(source, answer_start=locate_answer(example.context, example.answer))
        prompt = self._prompter.prompt(source, lambda text: True)
        count, reply = 1, example.question[0]
        if self._settings.reply == "list":
            count = len(example.question)
            reply = "\n".join(f"{n}. {text}" for n, text in enumerate(example.question, 1))
        elif self._settings.reply == "json":
            options = texts_of(OPTIONS, example.columns)
            if not options and self._prompter.name == "instruction":
                raise PromptError("it has no options")
            entry = {"question": reply, "options": options, "answer": example.answer}
            reply = json.dumps({"questions": [entry]}, ensure_ascii=False)
        return [Message("user", prompt + self._request(count)), Message("assistant", reply)]

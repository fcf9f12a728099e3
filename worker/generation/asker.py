"""Answer-aware generation: questions for a passage and an answer."""

import hashlib
import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.tables.answers import locate_answer
from qgeval.tables.records import CHARACTERS_CUT, Input, Item
from qgeval.text.question_types import why_no_types
from worker.generation import json_replies
from worker.generation.conversation import Conversation, Prepared
from worker.generation.prompts import choose_prompter
from worker.generation.reply_items import ReplyReader
from worker.runtime.generator import load_text_model
from worker.runtime.generator_types import (
    DeclinedError,
    Decoding,
    Outcome,
    Prompt,
    PromptError,
    TooLongError,
)

_QUESTION_TOKENS = 96
# A chat model's reply to the user's own prompt may be a list, or JSON.
_OWN_PROMPT_TOKENS = 512


class Asker:
    def __init__(self, settings: GenerationSettings, system: str, language: Language) -> None:
        self._settings, self._language = settings, language
        self._model = load_text_model(settings.model, settings.precision, samples=settings.samples)
        self._prompter = choose_prompter(settings, self._model, language)
        self._check_model()
        self._conversation = Conversation(settings, self._prompter)
        self._decoding = self._choose_decoding()
        self._reader = ReplyReader(
            system=system,
            language=language,
            chat=self._model.chat,
            label=self._prompter.output_label,
            postprocess=settings.postprocess,
            keep_cut_off=settings.keep_cut_off,
            most=self._questions_per_reply(),
            needs_options=settings.reply == "json" and not settings.template,
        )
        wanted = settings.max_input_tokens or self._model.usual_limit
        self._limit = min(wanted, self._model.prompt_limit(self._decoding))
        if self._limit < 1:
            raise QgevalError(
                f"{settings.model} has no room for a prompt: lower max_question_tokens."
            )

    @property
    def is_chat(self) -> bool:
        return self._model.chat

    @property
    def needs_answer(self) -> bool:
        return self._prompter.answerless_template is None

    @property
    def signature(self) -> str:
        settings, prompter = self._settings, self._prompter
        sampling = ("top_k", "top_p", "temperature", "seed") if settings.samples else ("beams",)
        examples = [example.model_dump() for example in settings.examples]
        parts = {
            "language": self._language,
            "format": f"{prompter.name}#{_short_digest(prompter.template)}",
            "system_message": settings.system_message and _short_digest(settings.system_message),
            "examples": f"{len(examples)}#{_short_digest(json.dumps(examples, sort_keys=True))}"
            if examples
            else None,
            "reply": None if settings.reply == "question" else settings.reply,
            "normalize_arabic": prompter.normalize_arabic,
            "remove_stop_words": prompter.remove_stop_words,
            "max_input_tokens": self._limit if self._limit < sys.maxsize // 2 else None,
            **{name: getattr(settings, name) for name in (*sampling, "questions", "style")},
            "max_question_tokens": self._decoding.max_tokens,
            "max_thinking_tokens": settings.max_thinking_tokens,
            "keep_cut_off": settings.keep_cut_off or None,
            "postprocess": settings.postprocess,
        }
        return "|".join([self._model.signature_for(self._decoding), *signed(parts)])

    def ask(self, inputs: Sequence[Input]) -> list[list[Item]]:
        """Each input's items, best first. An input that cannot be used gets one failed item."""
        return self._ask([located(source) for source in inputs], self._decoding)

    def faults(self, inputs: Sequence[Input], *, stored_only: bool = False) -> list[str]:
        """For an endpoint's trial: the fault of each input that makes a prompt."""
        prepared: dict[int, Prepared] = {}
        for index, source in enumerate(inputs):
            with suppress(PromptError):
                prepared[index] = self._prepare(located(source), self._limit)
        decoding = replace(self._decoding, stored_only=stored_only)
        return [_fault(one) for one in self._generate(inputs, prepared, decoding).values()]

    def _ask(self, inputs: Sequence[Input], decoding: Decoding) -> list[list[Item]]:
        items: dict[int, list[Item]] = {}
        limits = dict.fromkeys(range(len(inputs)), self._limit)
        while limits:
            prepared: dict[int, Prepared] = {}
            for index, limit in limits.items():
                try:
                    prepared[index] = self._prepare(inputs[index], limit)
                except PromptError as error:
                    items[index] = self._reader.items(inputs[index], error)
            outcomes = self._generate(inputs, prepared, decoding)
            limits = {}
            for index, (prompt, cut) in prepared.items():
                if isinstance(outcomes[index], TooLongError):
                    # Only the service knows its limit, and a refusal costs nothing.
                    limits[index] = self._model.count_tokens(prompt) * 3 // 4
                else:
                    own = self._reader.items(inputs[index], outcomes[index])
                    items[index] = [_marked(item, cut) for item in own]
        return [items[index] for index in range(len(inputs))]

    def _prepare(self, source: Input, limit: int) -> Prepared:
        return self._conversation.prepare(
            source, lambda prompt: self._model.count_tokens(prompt) <= limit
        )

    def _generate(
        self, inputs: Sequence[Input], prepared: Mapping[int, Prepared], decoding: Decoding
    ) -> dict[int, Outcome]:
        requests = {
            index: (prompt, self._seed(inputs[index], prompt))
            for index, (prompt, _) in prepared.items()
        }
        distinct = list(dict.fromkeys(requests.values()))
        prompts, seeds = [prompt for prompt, _ in distinct], [seed for _, seed in distinct]
        outcomes = self._model.generate(prompts, decoding, seeds)
        by_request = dict(zip(distinct, outcomes, strict=True))
        return {index: by_request[request] for index, request in requests.items()}

    def _seed(self, source: Input, prompt: Prompt) -> int:
        if not self._settings.samples:
            return 0
        text = prompt if isinstance(prompt, str) else json.dumps(prompt)
        return int.from_bytes(_digest(f"{self._settings.seed}\0{source.input_id}\0{text}")[:7])

    def _check_model(self) -> None:
        settings, language = self._settings, profile(self._language)
        sample = self._prompter.normalized(language.samples.everyday_text)
        if lacking := self._model.unwritable(sample):
            raise QgevalError(
                f"The model {settings.model} cannot write {language.name}: its vocabulary lacks "
                f"{', '.join(lacking[:5])}. Choose a multilingual model, or one for this language."
            )
        if settings.reply != "question" and not self._model.chat:
            raise QgevalError(
                f"Only a chat model replies with a list or JSON, and {settings.model} is not one. "
                "For several questions, use beams or sampling."
            )

    def _choose_decoding(self) -> Decoding:
        settings = self._settings
        count, tokens, schema = settings.questions, _QUESTION_TOKENS, None
        if settings.reply != "question":
            count, tokens = 1, settings.questions * tokens * (4 if settings.reply == "json" else 1)
        if settings.template and self._model.chat:
            tokens = max(tokens, _OWN_PROMPT_TOKENS)
        elif settings.reply == "json":
            schema = json_replies.SCHEMA
        style, language = settings.style, profile(self._language)
        if style and style not in language.prompts.question_words:
            raise QgevalError(f"{why_no_types(self._language)}, so leave style empty.")
        return Decoding(
            max_tokens=settings.max_question_tokens or tokens,
            beams=settings.beams,
            count=count,
            top_k=settings.top_k,
            top_p=settings.top_p,
            temperature=settings.temperature,
            prefix=language.prompts.question_words[style] if style else "",
            thinking_tokens=settings.max_thinking_tokens,
            schema=schema,
        )

    def _questions_per_reply(self) -> int | None:
        settings = self._settings
        if settings.template:
            return None
        return 1 if settings.reply == "question" else settings.questions


def signed(parts: Mapping[str, object]) -> list[str]:
    """Settings as the parts of a signature. Those that are not set are left out."""
    return [
        f"{name}:{('yes' if value else 'no') if isinstance(value, bool) else value}"
        for name, value in parts.items()
        if value is not None
    ]


def located(source: Input) -> Input:
    """Inputs may come from an earlier run's items, whose mark says nothing of this run."""
    start = locate_answer(source.context, source.answer, source.answer_start)
    extra = {name: text for name, text in source.extra.items() if name != CHARACTERS_CUT}
    return replace(source, answer_start=start, extra=extra)


def _fault(outcome: Outcome) -> str:
    is_about_passage = isinstance(outcome, DeclinedError | TooLongError)
    return str(outcome) if isinstance(outcome, PromptError) and not is_about_passage else ""


def _marked(item: Item, cut: int) -> Item:
    return replace(item, extra=item.extra | {CHARACTERS_CUT: str(cut)}) if cut else item


def _short_digest(text: str) -> str:
    return _digest(text).hex()[:8]


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()

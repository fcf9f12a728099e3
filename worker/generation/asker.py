"""Answer-aware generation: questions for a passage and an answer."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.tables.answers import locate_answer
from qgeval.tables.records import Input, Item
from worker.generation.postprocess import tidy
from worker.generation.prompts import choose_prompter
from worker.runtime.generator import load_text_model
from worker.runtime.generator_types import Decoding, Outcome, PromptError


class Asker:
    def __init__(self, settings: GenerationSettings, system: str, language: Language) -> None:
        self._settings, self._system, self._language = settings, system, language
        self._model = load_text_model(settings.model, settings.precision, samples=settings.samples)
        self._prompter = choose_prompter(settings, self._model, language)
        self._decoding = Decoding(
            max_tokens=settings.max_question_tokens,
            beams=settings.beams,
            count=settings.questions,
            top_k=settings.top_k,
            top_p=settings.top_p,
            temperature=settings.temperature,
            prefix=profile(language).prompts.question_words[settings.style]
            if settings.style
            else "",
        )
        self._limit = min(settings.max_input_tokens, self._model.prompt_limit(self._decoding))
        if self._limit < 1:
            raise QgevalError(
                f"{settings.model} has no room for a prompt: lower max_question_tokens."
            )

    @property
    def needs_answer(self) -> bool:
        return self._prompter.answerless_template is None

    @property
    def signature(self) -> str:
        settings, prompter = self._settings, self._prompter
        sampling = ("top_k", "top_p", "temperature", "seed") if settings.samples else ("beams",)
        shown = (*sampling, "questions", "style", "max_question_tokens", "postprocess")
        parts = {
            "language": self._language,
            "format": f"{prompter.name}#{_digest(prompter.template).hex()[:8]}",
            "normalize_arabic": prompter.normalize_arabic,
            "remove_stop_words": prompter.remove_stop_words,
            "max_input_tokens": self._limit,
            **{name: getattr(settings, name) for name in shown},
        }
        return "|".join([self._model.signature_for(self._decoding), *signed(parts)])

    def ask(self, inputs: Sequence[Input]) -> list[list[Item]]:
        """Each input's items, best first. An input that cannot be used gets one failed item."""
        inputs = [_located(source) for source in inputs]
        outcomes: dict[int, Outcome] = {}
        requests: dict[int, tuple[str, int]] = {}
        for index, source in enumerate(inputs):
            try:
                prompt = self._prompter.prompt(source, self._fits)
            except PromptError as error:
                outcomes[index] = error
            else:
                requests[index] = prompt, self._seed(source, prompt)
        distinct = list(dict.fromkeys(requests.values()))
        prompts, seeds = [prompt for prompt, _ in distinct], [seed for _, seed in distinct]
        results = dict(
            zip(distinct, self._model.generate(prompts, self._decoding, seeds), strict=True)
        )
        outcomes |= {index: results[request] for index, request in requests.items()}
        return [self._items(source, outcomes[index]) for index, source in enumerate(inputs)]

    def _fits(self, prompt: str) -> bool:
        return self._model.count_tokens(prompt) <= self._limit

    def _seed(self, source: Input, prompt: str) -> int:
        if not self._settings.samples:
            return 0
        return int.from_bytes(_digest(f"{self._settings.seed}\0{source.input_id}\0{prompt}")[:7])

    def _items(self, source: Input, outcome: Outcome) -> list[Item]:
        if isinstance(outcome, PromptError):
            return [Item(source, self._system, "", status="failed", reason=str(outcome))]
        return [self._item(source, reply.text, rank) for rank, reply in enumerate(outcome, 1)]

    def _item(self, source: Input, output: str, rank: int) -> Item:
        # PostgreSQL cannot store a NUL, which a byte-level model can write.
        output = output.replace("\0", "").strip()
        question = output.removeprefix(self._prompter.output_label).strip()
        if self._settings.postprocess:
            question = tidy(question, self._language)
        item = Item(source, self._system, question, rank, raw="" if question == output else output)
        return (
            item if question else replace(item, status="failed", reason="the model wrote nothing")
        )


def signed(parts: Mapping[str, object]) -> list[str]:
    """Settings as the parts of a signature. Those that are not set are left out."""
    return [
        f"{name}:{('yes' if value else 'no') if isinstance(value, bool) else value}"
        for name, value in parts.items()
        if value is not None
    ]


def _located(source: Input) -> Input:
    start = locate_answer(source.context, source.answer, source.answer_start)
    return replace(source, answer_start=start)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()

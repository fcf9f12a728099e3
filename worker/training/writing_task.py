"""What every generator's objective needs: its model, its examples, and the questions it writes."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch

from qgeval.errors import QgevalError
from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.records import Input
from worker.generation.prompts import CONFIG_KEY
from worker.runtime.generator_types import PromptError
from worker.runtime.hub import fetch
from worker.training.decoding import decode
from worker.training.lora import add_adapter
from worker.training.task import chunks, shuffled
from worker.training.texts import ExampleTexts
from worker.training.tracking import Tracker
from worker.training.writer import State
from worker.training.writers import load_writer

_SAMPLES = 6


@dataclass(frozen=True, slots=True)
class Prompted:
    source: Input
    prompt: Sequence[int]


E = TypeVar("E", bound=Prompted)


class WritingTask(ABC, Generic[E]):
    def __init__(self, splits: Splits, settings: TrainingSettings, language: Language) -> None:
        checkpoint = fetch(settings.model)
        self._settings, self._language = settings, language
        self.writer = load_writer(checkpoint, settings)
        self.network = self.writer.network
        self.texts = ExampleTexts(self.writer, settings, self._prompt_settings(), language)
        # An adapter leaves the embeddings as they are, so it could not learn a new token.
        if settings.teaches_format and not settings.lora:
            self.writer.add_markers(self.texts.prompter.template)
        self._adapter: Any = add_adapter(self.network, settings.lora) if settings.lora else None
        self.notes: Counter[str] = Counter()
        self.examples = [
            self._examples(splits.train, training=True),
            self._examples(splits.validation, training=False),
            self._examples(splits.test, training=False),
        ]
        self.signature = f"model:{checkpoint.signature}|format:{self.texts.prompter.name}"
        self._tracker = None
        if settings.tracked_metrics:
            self._tracker = Tracker(settings, language, splits.train)
            self._tracker.check([example.source for example in self.examples[1]])
            self.signature += f"|tracked:{self._tracker.signature}"

    @abstractmethod
    def _examples_of(self, prompted: Prompted, *, training: bool) -> list[E]: ...

    def sample_questions(self) -> list[tuple[Input, str]]:
        drawn = shuffled(distinct_inputs(self.examples[1]), self._settings.split_seed)[:_SAMPLES]
        self.network.eval()
        questions = self._ask(drawn, lambda: None)
        return [(one.source, question) for one, question in zip(drawn, questions, strict=True)]

    def save(self, folder: Path) -> None:
        if self._adapter:
            self._adapter.merge_and_unload()
        setattr(self.network.config, CONFIG_KEY, self.texts.stored_format())
        self.writer.save(folder)

    def _prompt_settings(self) -> GenerationSettings:
        return self._settings.generation()

    @torch.no_grad()
    def _ask(self, examples: Sequence[Prompted], pulse: Callable[[], None]) -> list[str]:
        questions = []
        for batch in chunks(examples, 2 * self._settings.batch_size):
            pulse()
            questions += self._greedy(self.writer.read([one.prompt for one in batch]))
        return questions

    def _greedy(self, states: Sequence[State]) -> list[str]:
        batch = self.writer.continuation(states)
        written = decode(batch, self.writer.end_ids, self._settings.max_question_tokens)
        return [self.texts.question(ids) for ids in written]

    def _examples(self, inputs: Sequence[Input], *, training: bool) -> list[E]:
        examples: list[E] = []
        of_other_splits = self.notes.copy()
        for source in inputs:
            try:
                prompted = Prompted(source, self.texts.prompt(source))
            except PromptError as error:
                self.notes[str(error)] += 1
            else:
                examples += self._examples_of(prompted, training=training)
        if not examples:
            reason = "; ".join(self.notes - of_other_splits) or "none has anything to learn from"
            raise QgevalError(f"No input of a split can be given to the model: {reason}.")
        return examples


def distinct_inputs(examples: Iterable[E]) -> list[E]:
    """One example of each input."""
    return list({example.source.input_id: example for example in examples}.values())

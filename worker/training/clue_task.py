"""Teacher forcing with a clue and a style, and learning to sample them (Liu et al., 2020)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.splits.training_checks import lack, needs_of
from qgeval.tables.records import Input
from worker.generation.methods.clue_sampler import TEMPLATE, ClueSampler
from worker.generation.methods.stored import write_stored
from worker.runtime.generator_types import PromptError
from worker.runtime.hub import fetch
from worker.training.clue_extraction import TripleExtractor
from worker.training.generator_task import Example, GeneratorTask
from worker.training.task import Figures, chunks
from worker.training.writing_task import Prompted

P = TypeVar("P", bound=Prompted)


class ClueTask(GeneratorTask):
    def __init__(self, splits: Splits, settings: TrainingSettings, language: Language) -> None:
        embedder = fetch(settings.clue_embedder(language))
        self._extractor = TripleExtractor(embedder, language)
        self._sampler = ClueSampler()
        super().__init__(splits, settings, language)
        self.signature += f"|clue_model:{embedder.signature}"

    def evaluate(self, examples: Sequence[Example], pulse: Callable[[], None]) -> Figures:
        """A reference's own clue and style give it away, so only the loss may use them."""
        figures = super().evaluate([self._with_sampled_triple(one) for one in examples], pulse)
        entropy = 0.0
        for batch in chunks(examples, self._settings.batch_size):
            pulse()
            states = self.writer.read([example.prompt for example in batch])
            entropy += self._cross_entropy(states, [example.target for example in batch]).item()
        return figures | {"loss": entropy / sum(len(example.target) for example in examples)}

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_stored(folder, "liu", self._sampler)

    def _prompt_settings(self) -> GenerationSettings:
        return self._settings.generation().model_copy(update={"template": TEMPLATE})

    def _examples(self, inputs: Sequence[Input], *, training: bool) -> list[Example]:
        needs = needs_of(self._settings)
        prepared = []
        for source in inputs:
            if reason := lack(source, needs):
                self.notes[reason] += 1
            elif training:
                prepared += [self._learned(source, question) for question in source.references]
            else:
                triple = self._extractor.triple(source, source.references[0])
                prepared.append(triple.given_to(source))
        return super()._examples(prepared, training=training)

    def _learned(self, source: Input, question: str) -> Input:
        """An input for this question alone. The sampler learns from its triple."""
        triple = self._extractor.triple(source, question)
        self._sampler.learn(source.context, triple, self._language)
        return triple.given_to(replace(source, references=(question,)))

    def _ask(self, examples: Sequence[Prompted], pulse: Callable[[], None]) -> list[str]:
        return super()._ask([self._with_sampled_triple(one) for one in examples], pulse)

    def _with_sampled_triple(self, example: P) -> P:
        source = example.source
        [triple] = self._sampler.sample(source, 1, self._settings.split_seed, self._language)
        try:
            prompt = self.texts.prompt(triple.given_to(source))
        except PromptError:
            # A long clue may leave no room for the answer.
            prompt = self.texts.prompt(triple._replace(clue=None).given_to(source))
        return replace(example, prompt=prompt)

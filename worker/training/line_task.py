"""Teacher forcing on lines that hold all of a passage's questions (Lopez et al., 2021)."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from qgeval.specs.base import Language
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.records import Input
from worker.generation.methods.lines import Lines
from worker.generation.methods.stored import write_stored
from worker.training.generator_task import Example, GeneratorTask
from worker.training.writer import State
from worker.training.writing_task import Prompted


class LineTask(GeneratorTask):
    def __init__(self, splits: Splits, settings: TrainingSettings, language: Language) -> None:
        self._lines = Lines(settings.line_delimiter, settings.max_question_tokens)
        super().__init__(splits, settings, language)

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_stored(folder, "lopez", self._lines)

    def _examples(self, inputs: Sequence[Input], *, training: bool) -> list[Example]:
        passages: dict[str, Input] = {}
        for source in inputs:
            blank = replace(source, answer="", answer_start=None, references=())
            merged = passages.get(source.context, blank)
            questions = dict.fromkeys((*merged.references, *source.references))
            passages[source.context] = replace(merged, references=tuple(questions))
        return super()._examples(list(passages.values()), training=training)

    def _examples_of(self, prompted: Prompted, *, training: bool) -> list[Example]:
        """Questions that do not fit start another line, so that none is cut or lost."""
        lines: list[list[str]] = []
        for question in prompted.source.references:
            if lines and self._fits([*lines[-1], question]):
                lines[-1].append(question)
            else:
                lines.append([question])
        targets = [self.texts.target(self._lines.join(line)) for line in lines]
        kept = targets if training else targets[:1]
        return [Example(prompted.source, prompted.prompt, target) for target in kept]

    def _fits(self, questions: Sequence[str]) -> bool:
        return len(self.texts.target(self._lines.join(questions))) < self._lines.max_tokens

    def _greedy(self, states: Sequence[State]) -> list[str]:
        """A line's first question, since metrics score one question and not a list."""
        return [self._lines.split(line)[0] for line in super()._greedy(states)]

"""The text of a training example: the prompt that a model reads, and the target that it writes.

An encoder-decoder reads the prompt in its encoder. A chat model reads it as a user's message, and
the target is its reply. For a plain language model the two are one text: prompt, cue and target.
Only the target's tokens count in the loss.
"""

from array import array
from collections.abc import Sequence
from typing import Any

from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.training import TrainingSettings
from qgeval.splits.training_checks import lack, needs_of
from qgeval.tables.records import Input
from worker.generation.prompts import choose_prompter
from worker.runtime.generator_types import PromptError
from worker.runtime.vocabulary import script_problem
from worker.training.decoding import Ids
from worker.training.writer import Writer

# Without it, a plain language model could not tell where the passage ends.
_CUE = "\nQ:\n"


class ExampleTexts:
    def __init__(
        self,
        writer: Writer,
        settings: TrainingSettings,
        prompts: GenerationSettings,
        language: Language,
    ) -> None:
        self._writer, self._settings = writer, settings
        self._needs = needs_of(settings)
        cue = _CUE if writer.continues_text and settings.teaches_format else None
        self.prompter = choose_prompter(prompts, writer, language, cue=cue)

    def prompt(self, source: Input) -> Sequence[int]:
        """Raises PromptError for an input that cannot be used."""
        if reason := lack(source, self._needs):
            raise PromptError(reason)
        limit, tokens = self._settings.max_input_tokens, self._writer.encode
        ids = tokens(self.prompter.prompt(source, lambda prompt: len(tokens(prompt)) <= limit))
        if problem := script_problem(ids, self._writer.tokenizer):
            raise problem
        # An array, as a large data set's lists of numbers would fill gigabytes.
        return array("i", ids)

    def target(self, question: str) -> Ids:
        text = f"{self.prompter.output_label} {question}".strip()
        if self._writer.continues_text:
            # Generation takes such a model's first line as its question.
            text = " ".join(text.split())
            if not self.prompter.template[-1].isspace():
                text = f" {text}"
        return self._writer.target(text, self._settings.max_question_tokens)

    def question(self, ids: Ids) -> str:
        """The question in what the model wrote."""
        # PostgreSQL cannot store a NUL, which a byte-level model can write.
        text = self._writer.text(ids).replace("\0", "")
        return text.removeprefix(self.prompter.output_label).strip()

    def stored_format(self) -> dict[str, Any]:
        """What the model keeps in its config.json, so that generation writes the same prompts."""
        prompter = self.prompter
        own = prompter.name == "template"
        return {
            **({"template": prompter.template} if own else {"format": prompter.name}),
            **({"cue": prompter.cue} if prompter.cue else {}),
            "normalize_arabic": prompter.normalize_arabic,
            "remove_stop_words": prompter.remove_stop_words,
        }

"""All of a passage's questions on one line, after Lopez et al. (2021)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.methods import Delimiter, delimiter_before
from qgeval.tables.records import Input
from worker.generation.asker import Asker
from worker.generation.conversation import Prepared
from worker.runtime.generator_types import Decoding, Outcome, PromptError, Reply

# A model may miscount, but another number than the next may also belong to the question.
_NUMBER_AFTER_QUESTION = r"(?<=[?؟？])\s*\d+\.(?!\d)"


@dataclass(frozen=True)
class Lines:
    delimiter: Delimiter
    # The longest line that the model was trained on.
    max_tokens: int

    def join(self, questions: Sequence[str]) -> str:
        """The first delimiter is left out, as it ends the prompt."""
        parts = [questions[0]]
        for number, question in enumerate(questions[1:], 2):
            parts += [delimiter_before(number, self.delimiter), question]
        return " ".join(parts)

    def split(self, line: str) -> list[str]:
        """A part is empty where the model wrote nothing after a delimiter."""
        parts: list[str] = []
        while found := re.search(self._delimiter(len(parts) + 2), line):
            parts.append(line[: found.start()].strip())
            line = line[found.end() :]
        return [*parts, line.strip()]

    def _delimiter(self, number: int) -> str:
        written = re.escape(delimiter_before(number, self.delimiter))
        if self.delimiter == "natural_number":
            return rf"\s{written}(?!\S)|{_NUMBER_AFTER_QUESTION}"
        return written


class LineAsker(Asker):
    def __init__(
        self, settings: GenerationSettings, system: str, language: Language, lines: Lines
    ) -> None:
        tokens = settings.max_question_tokens or lines.max_tokens
        whole_line = settings.model_copy(update={"max_question_tokens": tokens})
        super().__init__(whole_line, system, language)
        self._lines = lines

    @property
    def signature(self) -> str:
        return f"{super().signature}|questions_per_line:all"

    def _generate(
        self, inputs: Sequence[Input], prepared: Mapping[int, Prepared], decoding: Decoding
    ) -> dict[int, Outcome]:
        outcomes = super()._generate(inputs, prepared, decoding)
        for index, outcome in outcomes.items():
            if not isinstance(outcome, PromptError):
                outcomes[index] = [one for reply in outcome for one in self._questions(reply)]
        return outcomes

    def _questions(self, reply: Reply) -> list[Reply]:
        """Only the last question of a line can have been cut off."""
        *whole, last = self._lines.split(reply.text)
        replies = [replace(reply, text=text, truncated=False) for text in whole]
        replies.append(replace(reply, text=last))
        return [one for one in replies if one.text] or replies[-1:]

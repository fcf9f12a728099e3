"""A question for each opening phrase that is predicted for the answer."""

from collections.abc import Sequence
from dataclasses import replace

from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.tables.records import Input, Item
from worker.generation.asker import Asker, located
from worker.generation.methods.phrase_predictor import PhrasePredictor
from worker.generation.methods.ranking import ranked
from worker.runtime.generator_types import PromptError

PHRASE = "opening_phrase"
_PHRASES = 5


class PhraseAsker(Asker):
    def __init__(
        self,
        settings: GenerationSettings,
        system: str,
        language: Language,
        predictor: PhrasePredictor,
    ) -> None:
        super().__init__(settings, system, language)
        self._predictor, self._most = predictor, settings.phrases or _PHRASES

    @property
    def needs_answer(self) -> bool:
        return True

    @property
    def signature(self) -> str:
        return f"{super().signature}|phrases:{self._most}"

    def ask(self, inputs: Sequence[Input]) -> list[list[Item]]:
        inputs = [located(source) for source in inputs]
        found: list[dict[str, list[Item]]] = []
        indices_of: dict[str, list[int]] = {}
        for index, source in enumerate(inputs):
            phrases = self._phrases(source)
            found.append({phrase: [] for phrase in phrases})
            for phrase in phrases:
                indices_of.setdefault(phrase, []).append(index)
        # The rows of a batch must share their opening.
        for phrase, indices in indices_of.items():
            decoding = replace(self._decoding, prefix=self._prefix(phrase))
            asked = self._ask([inputs[index] for index in indices], decoding)
            for index, items in zip(indices, asked, strict=True):
                found[index][phrase] = items
        return [self._items(source, own) for source, own in zip(inputs, found, strict=True)]

    def _phrases(self, source: Input) -> list[str]:
        if not source.answer.strip():
            return []
        return self._predictor.predict(source, self._most, self._language)

    def _prefix(self, phrase: str) -> str:
        """As the start of a question was written in training."""
        text = f"{self._prompter.output_label} {phrase}".strip()
        continues_text = not self._model.chat and not self._model.config.get("is_encoder_decoder")
        return f" {text}" if continues_text and not self._prompter.template[-1].isspace() else text

    def _items(self, source: Input, by_phrase: dict[str, list[Item]]) -> list[Item]:
        if not by_phrase:
            problem = PromptError("the input has no answer to predict opening phrases for")
            return self._reader.items(source, problem)
        items = []
        for phrase, own in by_phrase.items():
            items += [replace(item, extra=item.extra | {PHRASE: phrase}) for item in own]
        return ranked(items)

"""Answer-clue-style generation: a question for each sampled triple, and then the filter."""

from collections.abc import Sequence
from dataclasses import replace

from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.tables.records import Input, Item
from worker.generation.asker import Asker, located, signed
from worker.generation.methods.clue_sampler import ClueSampler, Triple
from worker.generation.methods.pair_filter import PairFilter
from worker.generation.methods.ranking import ranked, without_repeats
from worker.generation.prompts import check_text
from worker.runtime.generator_types import PromptError

_TRIPLES = 5


class ClueAsker(Asker):
    def __init__(
        self, settings: GenerationSettings, system: str, language: Language, sampler: ClueSampler
    ) -> None:
        super().__init__(settings, system, language)
        self._sampler, self._count = sampler, settings.triples or _TRIPLES
        self._filter = PairFilter(settings, language)

    @property
    def signature(self) -> str:
        parts = {"triples": self._count, "triple_seed": self._settings.seed}
        return "|".join([super().signature, *signed(parts), *self._filter.signature_parts])

    def ask(self, inputs: Sequence[Input]) -> list[list[Item]]:
        inputs = [located(source) for source in inputs]
        items: list[list[Item]] = [[] for _ in inputs]
        drawn: list[tuple[int, Triple]] = []
        for index, source in enumerate(inputs):
            try:
                drawn += [(index, triple) for triple in self._triples(source)]
            except PromptError as error:
                items[index] = self._reader.items(source, error)
        asked = super().ask([triple.given_to(inputs[index]) for index, triple in drawn])
        for (index, triple), own in zip(drawn, asked, strict=True):
            items[index] += [_with_triple(item, inputs[index], triple) for item in own]
        return [ranked(without_repeats(self._filter.apply(own), self._language)) for own in items]

    def _triples(self, source: Input) -> list[Triple]:
        check_text(source.context, source.answer)
        if source.answer and source.answer_start is None:
            raise PromptError("the answer is not in the passage, so it has no clue")
        if triples := self._sampler.sample(
            source, self._count, self._settings.seed, self._language
        ):
            return triples
        raise PromptError("the passage has no phrase that could be an answer")


def _with_triple(item: Item, source: Input, triple: Triple) -> Item:
    """The clue and the style belong to the item, since an input's items differ in them."""
    own_input = replace(item.input, extra=source.extra)
    return replace(item, input=own_input, extra=item.extra | triple.columns)

"""A system that generates questions: the one entry point for commands and jobs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from qgeval.errors import QgevalError
from qgeval.signatures import versions
from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.tables.records import Input, Item
from worker.generation.coreference import Resolver
from worker.generation.methods.choice import choose_asker
from worker.generation.pipeline import Pipeline
from worker.runtime.endpoint_trial import reason_to_stop
from worker.runtime.generator_types import PromptError


class Generator:
    """Cheap to build once its models are loaded. `resolver` replaces the built-in one."""

    def __init__(
        self,
        settings: GenerationSettings,
        *,
        system: str,
        language: Language,
        resolver: Resolver | None = None,
    ) -> None:
        self._system = system
        self._asker = choose_asker(settings, system, language)
        stages = settings.pipeline
        self._pipeline = Pipeline(stages, self._asker, language, resolver) if stages else None

    @property
    def is_chat(self) -> bool:
        return self._asker.is_chat

    @property
    def signature(self) -> str:
        """Read it after generating: an endpoint is otherwise sent a request to find it out."""
        parts = [part.signature for part in (self._asker, self._pipeline) if part]
        return "|".join([*parts, versions("qgeval")])

    def generate(self, inputs: Sequence[Input]) -> list[Item]:
        """At least one item for each input, in their order, whatever their neighbours are."""
        if self._pipeline is None:
            return [item for items in self._asker.ask(inputs) for item in items]
        items = []
        for document in inputs:
            try:
                items += self._pipeline.items(document)
            except PromptError as error:
                items.append(Item(document, self._system, "", status="failed", reason=str(error)))
        return items

    def try_endpoint(self, sample: Sequence[Input], inputs: Iterable[Input]) -> None:
        """Raises if the run should stop. The sample's replies are stored, and so bought once."""
        if self._pipeline:
            # Finding every document's stored replies would take the local models hours.
            reason = reason_to_stop(self._document_faults(self._pipeline, sample), stored=())
        else:
            stored = (self._asker.faults([source], stored_only=True) for source in inputs)
            reason = reason_to_stop(self._asker.faults(sample), chain.from_iterable(stored))
        if reason:
            raise QgevalError(
                f"A trial of {len(sample)} inputs from all over the run got no reply, as "
                f"{reason.rstrip('.')}. If a filter blocks only some passages, put one that it "
                "allows first."
            )

    def _document_faults(self, pipeline: Pipeline, documents: Sequence[Input]) -> Iterator[str]:
        for document in documents:
            with suppress(PromptError):
                yield from self._asker.faults([pipeline.first_input(document)])

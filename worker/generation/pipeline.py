"""Questions from a document without answers, after Sankar and Dong (2022)."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.specs.pipeline import PipelineSettings
from qgeval.tables.documents import MARKUP
from qgeval.tables.inputs import passage_id_of
from qgeval.tables.records import CHARACTERS_CUT, Input, Item
from qgeval.text.markdown import Prose, markdown_prose, plain_prose
from qgeval.text.scripts import wrong_language
from qgeval.text.sentences import Span, passage_sentences, sentence_spans
from worker.generation import filters
from worker.generation.asker import Asker, signed
from worker.generation.coreference import ReaderResolver, Resolver
from worker.generation.filters import Draft
from worker.generation.keyphrases import keyphrases
from worker.generation.prompts import check_text
from worker.generation.related import ENTITIES, entities_cell
from worker.generation.summaries import Summarizer
from worker.generation.topics import Sentence, Topic, keyphrase_pairs, sentences_of, whole_sentences
from worker.runtime.classifier import Classifier
from worker.runtime.entities import named_entities
from worker.runtime.generator_types import PromptError
from worker.runtime.hub import fetch
from worker.runtime.reader import Reader
from worker.runtime.vocabulary import covers


class Pipeline:
    def __init__(
        self,
        settings: PipelineSettings,
        asker: Asker,
        language: Language,
        resolver: Resolver | None,
    ) -> None:
        self._settings, self._asker, self._language = settings, asker, language
        self._models = {role: fetch(name) for role, name in settings.models(language).items()}
        for role, model in self._models.items():
            if not covers(model, language):
                raise QgevalError(
                    f"The {role} model {model.name} does not read {profile(language).name}. "
                    "Choose a multilingual one, or switch off the stages that need it."
                )
        if resolver is None and settings.resolves_pronouns(language):
            reader = Reader(self._models["reader"])
            # A reader that never learnt to say "no answer" is sure of a name for any pronoun.
            resolver = ReaderResolver(reader) if reader.abstains else None
        self._resolver = resolver if settings.coreference else None
        self._summarizer = (
            Summarizer(settings.summarizer, language) if settings.summarizer else None
        )

    @property
    def signature(self) -> str:
        settings = self._settings
        parts = {
            "summarizer": self._summarizer.signature if self._summarizer else False,
            "coreference": self._resolver.signature if self._resolver else False,
            "keyphrases": settings.keyphrases and settings.keyphrases_per_document,
            "reader": settings.reader,
            "toxicity": settings.toxicity_filter and settings.toxicity_threshold,
            "deduplicate": settings.deduplicate and settings.duplicate_threshold,
            "related": settings.related_questions or None,
            **{f"{role}_model": model.signature for role, model in self._models.items()},
        }
        return "|".join(signed(parts))

    def items(self, document: Input) -> list[Item]:
        """The document's questions, kept and dropped. Raises PromptError if it yields none."""
        prose, passages, topics = self._outline(document)
        drafts = self._drafts(document, topics)
        self._filter(drafts, prose.text)
        return [self._item(draft, document, prose, passages) for draft in drafts]

    def first_input(self, document: Input) -> Input:
        """What the generator is asked first. Raises PromptError if there is nothing to ask."""
        *_, topics = self._outline(document)
        return self._input(document, topics[0])

    def _outline(self, document: Input) -> tuple[Prose, list[Span], list[Topic]]:
        """The document's prose, its passages, and what to ask about."""
        check_text(document.context)
        is_markdown = document.extra.get(MARKUP) == "markdown"
        prose = (markdown_prose if is_markdown else plain_prose)(document.context)
        # The helper models were checked for the stated language only.
        if problem := wrong_language(prose.text, self._language):
            raise PromptError(f"the document is {problem}")
        grouped = passage_sentences(prose.text, self._language)
        passages = [(spans[0][0], spans[-1][1]) for spans in grouped]
        topics = self._topics(prose.text, list(self._sentences(prose.text, grouped, passages)))
        if not topics:
            raise PromptError("the document has no sentence to ask about")
        return prose, passages, topics

    def _sentences(
        self, text: str, grouped: list[list[Span]], passages: list[Span]
    ) -> Iterator[Sentence]:
        if self._summarizer:
            parts = [
                (summary, sentence_spans(summary, self._language), scope)
                for scope, summary in self._summarizer.summaries(text, passages)
            ]
        else:
            parts = [
                (text[start:end], [(a - start, b - start) for a, b in spans], (start, end))
                for (start, end), spans in zip(passages, grouped, strict=True)
            ]
        for part, spans, scope in parts:
            links = self._resolver.links(part) if self._resolver else []
            yield from sentences_of(
                part, spans, links, scope, self._language, original=not self._summarizer
            )

    def _topics(self, text: str, sentences: list[Sentence]) -> list[Topic]:
        if not self._settings.keyphrases:
            return whole_sentences(sentences)
        phrases = keyphrases(
            [sentence.written for sentence in sentences],
            self._settings.keyphrases_per_document,
            self._language,
            self._models["embedding"],
        )
        return keyphrase_pairs(text, sentences, phrases)

    def _input(self, document: Input, topic: Topic) -> Input:
        text, (start, end) = topic.sentence.text, topic.focus
        answer = text[start:end] if topic.keyphrase or self._asker.needs_answer else ""
        return replace(document, context=text, answer=answer, answer_start=start)

    def _drafts(self, document: Input, topics: list[Topic]) -> list[Draft]:
        inputs = [self._input(document, topic) for topic in topics]
        asked = zip(topics, self._asker.ask(inputs), strict=True)
        pairs = [(topic, item) for topic, items in asked for item in items]
        return [
            Draft(replace(item, rank=rank), topic.keyphrase, topic.sentence.scope, topic.answer)
            for rank, (topic, item) in enumerate(pairs, 1)
        ]

    def _filter(self, drafts: list[Draft], text: str) -> None:
        def live() -> list[Draft]:
            return [draft for draft in drafts if draft.item.status == "kept" and not draft.dropped]

        settings, models = self._settings, self._models
        if settings.reader:
            filters.answer_or_drop(live(), text, Reader(models["reader"]))
        filters.drop_untraced(live())
        if settings.toxicity_filter:
            classifier = Classifier(models["toxicity"])
            filters.drop_toxic(live(), text, classifier, settings.toxicity_threshold)
        if settings.deduplicate:
            limit = settings.duplicate_threshold
            filters.drop_duplicates(live(), text, self._language, models["embedding"], limit)
        if settings.related_questions:
            self._note_entities(live(), text)

    def _note_entities(self, drafts: list[Draft], text: str) -> None:
        """Documents are linked by these once they all have their questions."""
        pairs = [f"{draft.item.question} {draft.answer_text(text)}" for draft in drafts]
        found = named_entities(self._models["entity"], pairs)
        for draft, entities in zip(drafts, found, strict=True):
            draft.evidence[ENTITIES] = entities_cell(entities)

    def _item(self, draft: Draft, document: Input, prose: Prose, passages: list[Span]) -> Item:
        start, end = self._passage(draft, prose.text, passages)
        passage = prose.text[start:end]
        places = {"passage": (start, end)} | ({"document": draft.answer} if draft.answer else {})
        extra = {"keyphrase": draft.keyphrase, "sentence": draft.item.input.context}
        for name, span in places.items():
            first, last = prose.source_span(*span)
            extra |= {f"{name}_start": str(first), f"{name}_end": str(last)}
        source = Input(
            document.input_id,
            passage,
            draft.answer_text(prose.text),
            draft.answer[0] - start if draft.answer else None,
            passage_id=passage_id_of(passage),
            document_id=document.document_id or document.input_id,
            extra={name: value for name, value in document.extra.items() if name != MARKUP},
        )
        if cut := draft.item.extra.get(CHARACTERS_CUT):
            extra[CHARACTERS_CUT] = cut
        item = replace(draft.item, input=source, extra=extra | draft.evidence)
        return replace(item, status="dropped", reason=str(draft.dropped)) if draft.dropped else item

    def _passage(self, draft: Draft, text: str, passages: list[Span]) -> Span:
        """The passage that holds the answer; without one, that most like the sentence."""

        def index(offset: int) -> int:
            return bisect_right(passages, offset, key=lambda passage: passage[0]) - 1

        start, end = draft.answer or draft.scope
        touched = passages[index(start) : index(end - 1) + 1]
        if draft.answer:
            return touched[0][0], touched[-1][1]
        wanted = filters.content_words(draft.item.input.context, self._language)
        return max(
            touched,
            key=lambda span: len(
                wanted & filters.content_words(text[slice(*span)], self._language)
            ),
        )

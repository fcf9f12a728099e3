"""What to ask about in a document: sentences, each with a keyphrase or as a whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from qgeval.specs.base import Language
from qgeval.text.sentences import Span
from qgeval.text.tokens import spaced
from worker.generation.coreference import Link, with_names
from worker.generation.keyphrases import occurrences

# Anything shorter is a heading or a fragment.
_FEWEST_WORDS = 4


@dataclass(frozen=True, slots=True)
class Sentence:
    # As it was written, and as the generator sees it, with names for pronouns.
    written: str
    text: str
    # In the document: the passage or summarised stretch behind it, and its own place, which a
    # summary's sentence lacks.
    scope: Span
    place: Span | None


@dataclass(frozen=True, slots=True)
class Topic:
    sentence: Sentence
    keyphrase: str
    # Where the keyphrase stands in the sentence, and in the document.
    focus: Span
    answer: Span | None


def sentences_of(
    text: str,
    spans: Sequence[Span],
    links: Sequence[Link],
    scope: Span,
    language: Language,
    *,
    original: bool,
) -> Iterator[Sentence]:
    """`text` is the document's `scope` itself if `original`, else a summary of it."""
    for start, end in spans:
        written = text[start:end]
        if len(spaced(written, language).split()) >= _FEWEST_WORDS:
            resolved = " ".join(with_names(text, (start, end), links).split())
            place = (scope[0] + start, scope[0] + end) if original else None
            yield Sentence(" ".join(written.split()), resolved, scope, place)


def whole_sentences(sentences: Sequence[Sentence]) -> list[Topic]:
    return [Topic(sentence, "", (0, len(sentence.text)), sentence.place) for sentence in sentences]


def keyphrase_pairs(
    document: str, sentences: Sequence[Sentence], phrases: Sequence[str]
) -> list[Topic]:
    """Maximal generation: every keyphrase with every sentence that holds it."""
    topics = []
    for phrase in phrases:
        pattern = occurrences(phrase)
        for sentence in sentences:
            if match := pattern.search(sentence.text):
                own = pattern.search(document, *sentence.place) if sentence.place else None
                # A name that replaced a pronoun, or a summary's phrase, stands elsewhere.
                found = own or pattern.search(document, *sentence.scope)
                topics.append(
                    Topic(sentence, phrase, match.span(), found.span() if found else None)
                )
    return topics

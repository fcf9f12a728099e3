"""Sentences and rater-sized passages, as offsets into the text that they come from."""

import re
from collections.abc import Iterator

import sentencex

from qgeval.languages import profile
from qgeval.languages.tags import parse_tag
from qgeval.specs.base import Language

Span = tuple[int, int]

# A passage ends at the first paragraph break after the shorter length, and before the longer.
PASSAGE_CHARACTERS = (400, 1200)


def sentence_spans(text: str, language: Language) -> list[Span]:
    """Where each sentence starts and ends, without the space around it."""
    spans: list[Span] = []
    for boundary in sentencex.get_sentence_boundaries(parse_tag(language).language, text):
        if sentence := boundary["text"].strip():
            start = text.index(sentence, boundary["start_index"])
            end = start + len(sentence)
            if spans and _continues(text, spans[-1][1], start, language):
                start = spans.pop()[0]
            spans.append((start, end))
    return spans


def _continues(text: str, stop: int, start: int, language: Language) -> bool:
    """Whether the piece from `start` belongs to the sentence that seemed to end at `stop`."""
    abbreviations = profile(language).text.abbreviations
    if not abbreviations or text.count("\n", stop, start) > 1:
        return False
    abbreviated = re.compile(abbreviations).search(text, max(0, stop - 5), stop)
    return bool(abbreviated) or text[start].islower()


def passage_sentences(text: str, language: Language) -> list[list[Span]]:
    """The sentences, grouped into passages that follow the paragraphs where they can."""
    enough, most = PASSAGE_CHARACTERS
    passages: list[list[Span]] = []
    for start, end in _no_longer_than(most, text, sentence_spans(text, language)):
        if passages:
            first, last = passages[-1][0][0], passages[-1][-1][1]
            if end - first <= most and (last - first < enough or "\n" not in text[last:start]):
                passages[-1].append((start, end))
                continue
        passages.append([(start, end)])
    return passages


def _no_longer_than(most: int, text: str, spans: list[Span]) -> Iterator[Span]:
    """Text without full stops, such as a transcript, is cut at spaces where there are any."""
    piece = re.compile(rf"\S.{{0,{most - 1}}}(?<=\S)(?!\S)|\S{{{most}}}", re.DOTALL)
    return (match.span() for span in spans for match in piece.finditer(text, *span))

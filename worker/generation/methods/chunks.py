"""The phrases that may be an answer or a clue. Stop words stand in for a parser."""

from dataclasses import dataclass
from itertools import groupby

from qgeval.specs.base import Language
from qgeval.text.sentences import Span, sentence_spans
from qgeval.text.stopwords import WORD, is_stop_word
from worker.generation.keyphrases import content_runs


@dataclass(frozen=True, slots=True, order=True)
class Chunk:
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def chunks_of(passage: str, language: Language) -> list[Chunk]:
    """Each run of content words, and the names, numbers and other words that it is made of."""
    spans = set()
    for run in filter(None, content_runs(passage, language)):
        spans.add((run[0].start(), run[-1].end()))
        for _, group in groupby(run, lambda word: _word_shape(word[0])):
            alike = list(group)
            spans.add((alike[0].start(), alike[-1].end()))
    return [Chunk(start, passage[start:end]) for start, end in sorted(spans)]


def shape_of(text: str, language: Language) -> str:
    """Such as "name" or "number+word". It stands in for parts of speech and types of entity."""
    content = [word for word in WORD.findall(text) if not is_stop_word(word, language)]
    return "+".join(sorted(set(map(_word_shape, content))))


def sentence_around(passage: str, answer: Chunk, language: Language) -> Span:
    """The sentence that holds the answer, or all those that it touches."""
    first, last = answer.start, answer.end
    for start, end in sentence_spans(passage, language):
        if start < answer.end and end > answer.start:
            first, last = min(first, start), max(last, end)
    return first, last


def _word_shape(word: str) -> str:
    if word.isdecimal() and len(word) == 4:
        return "year"
    if word[0].isdecimal():
        return "number"
    return "name" if word[0].isupper() else "word"

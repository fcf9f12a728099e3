"""Keyphrases in the manner of KeyBERT: the phrases whose embeddings are nearest to the text's."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from qgeval.specs.base import Language
from qgeval.text.stopwords import WORD, is_stop_word
from worker.runtime.embeddings import embed
from worker.runtime.hub import Checkpoint

# Maximal marginal relevance: the weight of being unlike the phrases already chosen.
_DIVERSITY = 0.5
_LONGEST_NAME = 5
_POSSESSIVE = re.compile("['’]s$")


def keyphrases(
    sentences: Sequence[str], count: int, language: Language, embedder: Checkpoint
) -> list[str]:
    """Up to `count` phrases of the sentences, the most central first."""
    phrases = candidates(sentences, language)
    if not phrases:
        return []
    vectors = embed(embedder, phrases)
    relevance = vectors @ embed(embedder, [" ".join(sentences)])[0]
    chosen = [int(relevance.argmax())]
    overlap = np.full(len(phrases), -1.0)
    while len(chosen) < min(count, len(phrases)):
        overlap = np.maximum(overlap, vectors @ vectors[chosen[-1]])
        merit = (1 - _DIVERSITY) * relevance - _DIVERSITY * overlap
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return [phrases[index] for index in chosen]


def candidates(sentences: Sequence[str], language: Language) -> list[str]:
    """Whole names, and other words alone or in pairs. None spans punctuation or a stop word."""
    common = {word for sentence in sentences for word in WORD.findall(sentence) if word.islower()}

    def in_name(word: re.Match[str]) -> bool:
        return word[0][0].isupper() and (word.start() > 0 or word[0].lower() not in common)

    phrases: dict[str, str] = {}
    for run in (run for sentence in sentences for run in content_runs(sentence, language)):
        for is_name, group in groupby(run, in_name):
            for phrase in _phrases([_POSSESSIVE.sub("", word[0]) for word in group], is_name):
                phrases.setdefault(phrase.lower(), phrase)
    return [phrase for phrase in phrases.values() if len(phrase) > 2]


def occurrences(phrase: str) -> re.Pattern[str]:
    """Matches the phrase as whole words, in any case and across line breaks."""
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(rf"(?<![\w-]){words}(?![\w-])", re.IGNORECASE)


def _phrases(words: list[str], is_name: bool) -> list[str]:
    if is_name and len(words) <= _LONGEST_NAME:
        return [" ".join(words)]
    return [*words, *map(" ".join, pairwise(words))]


def content_runs(sentence: str, language: Language) -> Iterator[list[re.Match[str]]]:
    """The words between stop words and punctuation. A run may be empty."""
    run: list[re.Match[str]] = []
    for word in WORD.finditer(sentence):
        if run and (
            sentence[run[-1].end() : word.start()].strip() or _POSSESSIVE.search(run[-1][0])
        ):
            yield run
            run = []
        # A stop word is skipped, and so stands between the words on either side of it.
        if not is_stop_word(word[0], language):
            run.append(word)
    yield run

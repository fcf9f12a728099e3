"""Drawing an answer, a style and a clue for a passage, after Liu et al. (2020).

P(answer) depends on its shape and length, P(style) on the answer's shape, and P(clue) on its shape
and its distance from the answer.
"""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from qgeval.specs.base import Language
from qgeval.tables.records import Input
from qgeval.text.tokens import words
from worker.generation.methods.chunks import Chunk, chunks_of, sentence_around, shape_of

CLUE, STYLE = "question_clue", "question_style"
TEMPLATE = f"context: {{context}} clue: {{{CLUE}}} answer: {{answer}} style: {{{STYLE}}} question:"
# Written for a question that shares nothing with its answer's sentence.
_NO_CLUE = "-"
# Drawing stops here, should a passage have fewer different triples than were asked for.
_DRAWS_PER_TRIPLE = 20


class Triple(NamedTuple):
    answer: Chunk
    clue: Chunk | None
    style: str

    @property
    def columns(self) -> dict[str, str]:
        return {CLUE: self.clue.text if self.clue else _NO_CLUE, STYLE: self.style}

    def given_to(self, source: Input) -> Input:
        answer, extra = self.answer, source.extra | self.columns
        return replace(source, answer=answer.text, answer_start=answer.start, extra=extra)


@dataclass
class Rates:
    """How often a chunk with certain features was chosen, of the times that there was one."""

    chosen: Counter[str] = field(default_factory=Counter)
    offered: Counter[str] = field(default_factory=Counter)

    def weights(self, features: Iterable[str]) -> list[float]:
        """Each starts from one chunk at the overall rate, so that none is impossible."""
        overall = (self.chosen.total() + 1) / (self.offered.total() + 1)
        return [(self.chosen[key] + overall) / (self.offered[key] + 1) for key in features]


@dataclass
class ClueSampler:
    answers: Rates = field(default_factory=Rates)
    clues: Rates = field(default_factory=Rates)
    # By the answer's shape.
    styles: dict[str, Counter[str]] = field(default_factory=dict)

    def learn(self, passage: str, triple: Triple, language: Language) -> None:
        answer, clue, style = triple
        offered = sorted({answer, *chunks_of(passage, language)})
        self.answers.offered.update(_as_answer(chunk, language) for chunk in offered)
        self.answers.chosen[_as_answer(answer, language)] += 1
        self.styles.setdefault(shape_of(answer.text, language), Counter())[style] += 1
        if clue:
            offered = clue_candidates(passage, answer, language)
            self.clues.offered.update(_as_clue(one, answer, passage, language) for one in offered)
            self.clues.chosen[_as_clue(clue, answer, passage, language)] += 1

    def sample(self, source: Input, count: int, seed: int, language: Language) -> list[Triple]:
        """Up to `count` different triples. An input that has an answer keeps it."""
        passage = source.context
        answers = [answer_of(source)] if source.answer else chunks_of(passage, language)
        if not answers:
            return []
        weights = self.answers.weights(_as_answer(chunk, language) for chunk in answers)
        draws = random.Random(ascii((seed, passage, source.answer)))
        triples: dict[tuple[object, ...], Triple] = {}
        for _ in range(count * _DRAWS_PER_TRIPLE):
            [answer] = draws.choices(answers, weights)
            style = self._draw_style(answer, draws, language)
            triple = Triple(answer, self._draw_clue(passage, answer, draws, language), style)
            # A clue that occurs twice gives the same prompt.
            triples.setdefault((answer.text, *triple.columns.values()), triple)
            if len(triples) == count:
                break
        return list(triples.values())

    def _draw_style(self, answer: Chunk, draws: random.Random, language: Language) -> str:
        overall = sum(self.styles.values(), Counter[str]())
        counts = self.styles.get(shape_of(answer.text, language), overall)
        return draws.choices(list(counts), list(counts.values()))[0]

    def _draw_clue(
        self, passage: str, answer: Chunk, draws: random.Random, language: Language
    ) -> Chunk | None:
        clues = clue_candidates(passage, answer, language)
        weights = self.clues.weights(_as_clue(clue, answer, passage, language) for clue in clues)
        return draws.choices(clues, weights)[0] if clues else None


def answer_of(source: Input) -> Chunk:
    assert source.answer_start is not None
    return Chunk(source.answer_start, source.answer)


def clue_candidates(passage: str, answer: Chunk, language: Language) -> list[Chunk]:
    """The chunks of the answer's sentence on either side of the answer."""
    first, last = sentence_around(passage, answer, language)
    candidates = []
    for start, end in ((first, answer.start), (answer.end, last)):
        side = chunks_of(passage[start:end], language)
        candidates += [Chunk(start + chunk.start, chunk.text) for chunk in side]
    return candidates


def _as_answer(chunk: Chunk, language: Language) -> str:
    return f"{shape_of(chunk.text, language)} {_word_band(chunk.text, language)}"


def _as_clue(clue: Chunk, answer: Chunk, passage: str, language: Language) -> str:
    start, end = sorted((clue.start, answer.start))
    return f"{shape_of(clue.text, language)} {_word_band(passage[start:end], language)}"


def _word_band(text: str, language: Language) -> int:
    """1 for one word, 2 for two or three, 3 for four to seven, and so on."""
    return len(words(text, language)).bit_length()

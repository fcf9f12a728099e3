"""Finding the clue and the style of a reference question (Liu et al., 2020)."""

from collections.abc import Iterable, Sequence

from qgeval.specs.base import Language
from qgeval.tables.records import Input
from qgeval.text.question_types import question_type
from qgeval.text.tokens import stemmer
from worker.generation.filters import content_words
from worker.generation.methods.chunks import Chunk
from worker.generation.methods.clue_sampler import Triple, answer_of, clue_candidates
from worker.runtime.embeddings import embed
from worker.runtime.encoder import Floats
from worker.runtime.hub import Checkpoint

# The cosine similarity from which two words count as related, as "age" and "old" do.
_RELATED = 0.6


class TripleExtractor:
    def __init__(self, embedder: Checkpoint, language: Language) -> None:
        self._embedder, self._language = embedder, language
        self._vectors: dict[str, Floats] = {}

    def triple(self, source: Input, question: str) -> Triple:
        answer = answer_of(source)
        candidates = clue_candidates(source.context, answer, self._language)
        # Liu et al.'s nine styles do not tell these two apart.
        style = question_type(question, self._language).replace("how many", "how")
        return Triple(answer, self._clue(candidates, question), style)

    def _clue(self, candidates: Sequence[Chunk], question: str) -> Chunk | None:
        """The chunk that is most like the question. Of equals, the shortest."""
        asked = content_words(question, self._language)
        words_of = {chunk: content_words(chunk.text, self._language) for chunk in candidates}
        self._embed(asked.union(*words_of.values()))
        scores = {chunk: self._similarity(own, asked) for chunk, own in words_of.items()}
        alike = [chunk for chunk in candidates if scores[chunk]]
        return max(alike, key=lambda chunk: (scores[chunk], -len(chunk.text)), default=None)

    def _similarity(self, own: set[str], asked: set[str]) -> int:
        stem = stemmer(self._language)
        same_stems = set(map(stem, own)) & set(map(stem, asked))
        related = [word for word in own if self._is_related(word, asked)]
        return len(own & asked) + len(same_stems) + len(related)

    def _is_related(self, word: str, others: Iterable[str]) -> bool:
        return any(self._vectors[word] @ self._vectors[other] >= _RELATED for other in others)

    def _embed(self, words: set[str]) -> None:
        if new := sorted(word for word in words if word not in self._vectors):
            self._vectors.update(zip(new, embed(self._embedder, new), strict=True))

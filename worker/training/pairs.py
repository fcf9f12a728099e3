"""What the classifiers learn from: references beside sampled negatives, or question pairs."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from qgeval.splits.inputs import plain
from qgeval.splits.question_pairs import Pair, read_pairs, split_pairs
from qgeval.tables.records import Input

__all__ = ["Pair", "read_pairs", "sample_pairs", "split_pairs"]

# How many inputs of a pool are tried for a negative, so that the time stays linear.
_TRIES = 20
# The rest stay whole, or a whole question would be unlike anything seen in training.
_SHORTENED = 0.7


def sample_pairs(inputs: Sequence[Input], role: str, seed: int) -> list[Pair]:
    """Each fitting question, and beside it a negative from the same inputs."""
    rng = random.Random(seed)
    by_passage, by_article = defaultdict(list), defaultdict(list)
    for source in inputs:
        by_passage[source.context].append(source)
        by_article[source.document_id].append(source)
    pairs = []
    for source in inputs:
        for question, reference in _positives(source, role, rng):
            # Near negatives teach the most, and far ones keep the plain cases right.
            pools = [by_passage[source.context], by_article[source.document_id], inputs]
            others = (
                other
                for pool in pools[rng.choice((0, 0, 1, 2)) :]
                for other in rng.choices(pool, k=_TRIES)
            )
            if other := next((other for other in others if _differs(source, other, role)), None):
                negative = rng.choice(other.references)
                if role == "caq_rel" and len(source.references) == 1:
                    negative = _shortened(negative, rng)
                pairs.append(Pair(question, True, reference, source))
                pairs.append(Pair(negative, False, reference, source))
    return pairs


def _positives(source: Input, role: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    if role in ("c_rel", "ca_rel"):
        yield from ((question, "") for question in source.references)
        return
    yield from combinations(source.references, 2)
    if role == "caq_rel" and len(source.references) == 1:
        # A reference that always stood beside itself would teach only to spot copies.
        yield _shortened(source.references[0], rng), source.references[0]


def _shortened(question: str, rng: random.Random) -> str:
    words = question.split()
    if len(words) > 3 and rng.random() < _SHORTENED:
        del words[rng.randrange(1, len(words) - 1)]
    return " ".join(words)


def _differs(source: Input, other: Input, role: str) -> bool:
    if set(map(plain, source.references)) & set(map(plain, other.references)):
        return False
    if other.context != source.context:
        return True
    return role != "c_rel" and plain(other.answer) != plain(source.answer)

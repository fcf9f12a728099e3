"""Knowing a passage again, by digests that keep none of its text.

Saved calibrations hold these digests, so the way to make them must never change.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from unicodedata import normalize

_SENTENCE_END = re.compile(r"[.!?؟]")
# All but letters and digits, with Arabic's stretching stroke and the tags that mark an answer.
_IGNORED = re.compile(r"</?hl>|[\W_\u0640]")
# Shorter sentences recur by chance.
_FEWEST_LETTERS = 30


@dataclass(frozen=True)
class Fingerprint:
    whole: str
    sentences: frozenset[str]


def fingerprint(passage: str) -> Fingerprint:
    """The same whatever the case, spacing, punctuation, accents and invisible marks."""
    text = normalize("NFKD", passage).casefold()
    sentences = [_IGNORED.sub("", sentence) for sentence in _SENTENCE_END.split(text)]
    long = (sentence for sentence in sentences if len(sentence) >= _FEWEST_LETTERS)
    return Fingerprint(_digest("".join(sentences)), frozenset(map(_digest, long)))


def document_digest(document_id: str) -> str:
    return _digest(f"document {document_id}")


def near_copies(prints: Iterable[Fingerprint]) -> Iterator[tuple[Fingerprint, Fingerprint]]:
    """Pairs in which most of the shorter passage's sentences are in the other."""
    first: dict[str, Fingerprint] = {}
    # Longest first, so that each excerpt meets the passage that it was cut from.
    for one in sorted(prints, key=lambda one: (-len(one.sentences), one.whole)):
        shared = Counter(first.setdefault(sentence, one) for sentence in one.sentences)
        yield from ((one, other) for other, n in shared.items() if 2 * n > len(one.sentences))


def fold_of(folds: Mapping[str, int], passage: str, document_id: str) -> int:
    """The fold that held out this passage, else most of its sentences or its document; else -1."""
    found = fingerprint(passage)
    for digests in ([found.whole], sorted(found.sentences), [document_digest(document_id)]):
        if votes := Counter(folds[digest] for digest in digests if digest in folds):
            return votes.most_common(1)[0][0]
    return -1


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]

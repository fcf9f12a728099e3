"""Which passages a model has seen, over all its stages of training. Its folder keeps this."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

import regex
from pydantic import TypeAdapter

from qgeval.specs.base import parse_json
from qgeval.tables.records import Input

MEMORY_FILE = "passages.json"
_NOT_LETTERS_OR_DIGITS = regex.compile(r"[^\p{L}\p{N}]+|\N{ARABIC TATWEEL}")


@dataclass(frozen=True)
class Memory:
    """Digests of passages, so that a model can be shared without its data."""

    learned: frozenset[str] = frozenset()
    # These chose among a run's checkpoints. They may do so again, but cannot serve as a test.
    validated: frozenset[str] = frozenset()

    def __or__(self, other: "Memory") -> "Memory":
        return Memory(self.learned | other.learned, self.validated | other.validated)

    def has_learned(self, source: Input) -> bool:
        return bool(self.learned) and passage_digest(source.context) in self.learned

    def has_seen(self, source: Input) -> bool:
        has_validated = bool(self.validated) and passage_digest(source.context) in self.validated
        return has_validated or self.has_learned(source)


@lru_cache(maxsize=1024)
def passage_digest(text: str) -> str:
    """The same for copies that differ in case, spacing, punctuation, accents or vowel signs."""
    bare = _NOT_LETTERS_OR_DIGITS.sub("", normalize("NFKD", text).casefold())
    return hashlib.sha256(bare.encode()).hexdigest()[:16]


def digests_of(inputs: Iterable[Input]) -> frozenset[str]:
    return frozenset(map(passage_digest, {source.context for source in inputs}))


def read_memory(folder: Path) -> Memory:
    """Empty for a model that was trained elsewhere."""
    path = folder / MEMORY_FILE
    return parse_json(path.read_bytes(), str(path), Memory) if path.is_file() else Memory()


def write_memory(memory: Memory, folder: Path) -> None:
    # Sorted, since the folder's files make up the model's revision.
    lists = {"learned": sorted(memory.learned), "validated": sorted(memory.validated)}
    (folder / MEMORY_FILE).write_bytes(TypeAdapter(dict[str, list[str]]).dump_json(lists))

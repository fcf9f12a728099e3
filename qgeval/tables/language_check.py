"""Refusing inputs and items that are not in the stated language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from typing import TypeVar
from zlib import crc32

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.tables.records import Input, Item
from qgeval.text.detection import can_detect, written_in

Record = TypeVar("Record", bound=Input | Item)

IN_FILES = 'Give --language {tag} (in Python, language="{tag}")'
IN_PROJECTS = "An owner can set the project's language to {name} ({tag}), under Name and language"
_TEXTS_OF_A_KIND = 100
_CHARACTERS = 600


def checking_language(
    records: Iterable[Record], stated: Language, advice: str = IN_FILES
) -> Iterator[Record]:
    """Pass the records on, and after the last one, refuse them if they are in another language."""
    samples: dict[str, set[str]] = defaultdict(set)
    for record in records:
        for kind, text in _texts(record):
            samples[kind].add(_middle(text))
            if len(samples[kind]) > 10 * _TEXTS_OF_A_KIND:
                samples[kind] = _drawn(samples[kind])
        yield record
    if samples and can_detect(stated):
        found = {kind: written_in(_drawn(texts), stated) for kind, texts in samples.items()}
        _refuse_another(found, stated, advice)


def check_text_language(
    records: Iterable[Input | Item], stated: Language, advice: str = IN_FILES
) -> None:
    for _ in checking_language(records, stated, advice):
        pass


def _refuse_another(found: dict[str, Language | None], stated: Language, advice: str) -> None:
    """Passages, references and questions have a vote each.

    Neither a system that writes the wrong language, nor asking about foreign passages, is refused.
    """
    foreign = {kind: tag for kind, tag in found.items() if tag and tag != stated}
    if len(foreign) <= list(found.values()).count(stated):
        return
    kind, tag = next(iter(foreign.items()))
    name = profile(tag).name
    raise QgevalError(
        f"The {kind} seem to be in {name}, but the language is {profile(stated).name}. "
        f"{advice.format(tag=tag, name=name)}. For a mixture of languages, the tag is mul."
    )


def _texts(record: Input | Item) -> Iterator[tuple[str, str]]:
    source = record.input if isinstance(record, Item) else record
    yield "passages", source.context
    for reference in source.references:
        yield "references", reference
    if isinstance(record, Item):
        yield "questions", record.question


def _middle(text: str) -> str:
    """A document may open with names, or with an abstract in another language."""
    start = max(0, (len(text) - _CHARACTERS) // 2)
    return text[start : start + _CHARACTERS]


def _drawn(texts: set[str]) -> set[str]:
    """The same sample in whatever order the texts come."""
    drawn = nsmallest(_TEXTS_OF_A_KIND, texts, lambda text: crc32(text.encode(errors="replace")))
    return set(drawn)

"""Splitting data, 80/10/10 or as its makers did, so that nothing held out was seen in training."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Literal
from unicodedata import normalize

from qgeval.errors import QgevalError
from qgeval.splits.groups import split_linked
from qgeval.splits.memory import Memory, digests_of, passage_digest
from qgeval.splits.official import check_official
from qgeval.tables.preferences import preferences_of
from qgeval.tables.records import Input

Unit = Literal["article", "passage", "input"]

_FINER_UNITS: tuple[Unit, ...] = ("passage", "input")
# A group's first key decides its place under a seed, and that must not change between releases.
_SORTS_LAST = "\U0010ffff"


@dataclass(frozen=True)
class Splits:
    train: Sequence[Input]
    validation: Sequence[Input]
    test: Sequence[Input]
    # What no two splits share.
    unit: Unit = "article"
    duplicates: int = 0
    # Whether the user gave the validation or the test split.
    official: bool = False
    # What the model that is trained further has seen.
    earlier: Memory = field(default_factory=Memory)

    @property
    def memory(self) -> Memory:
        """What the model will have seen after this run."""
        return self.earlier | Memory(digests_of(self.train), digests_of(self.validation))

    @property
    def summary(self) -> str:
        text = (
            f"{len(self.train):,} inputs for training, {len(self.validation):,} for validation "
            f"and {len(self.test):,} for the test, with no {self.unit} in two splits."
        )
        if self.unit == "input" or (self.unit == "passage" and not self.official):
            coarser = "named articles" if self.unit == "passage" else "passages"
            text += f" There are too few {coarser} to hold any out, so the figures may flatter."
        if known := sum(map(self.earlier.has_seen, (*self.train, *self.validation))):
            text += f" The model had seen the passages of {known:,} inputs, none in the test."
        return text + (f" Duplicates dropped: {self.duplicates:,}." if self.duplicates else "")


def split_inputs(
    inputs: Iterable[Input],
    seed: int = 0,
    *,
    validation: Sequence[Input] | None = None,
    test: Sequence[Input] | None = None,
    earlier: Memory | None = None,
) -> Splits:
    """Split by article; failing that by passage, or by input. The order of rows does not matter.

    Articles that share a passage count as one. `validation` and `test` are official splits, which
    are kept whole. No passage that is in `earlier` goes into the test.
    """
    given, known = list(inputs), earlier or Memory()
    kept = _distinct(given)
    official = validation is not None or test is not None
    if official:
        check_official(kept, validation, test, known)
    may_validate = None if validation else lambda source: not known.has_learned(source)
    may_test = None if test else lambda source: not known.has_seen(source)
    units: list[Unit] = ["article"] if any(source.document_id for source in kept) else []
    for unit in (*units, *_FINER_UNITS):
        keys = partial(_keys, unit=unit)
        if parts := split_linked(kept, keys, seed, may_validate=may_validate, may_test=may_test):
            three = parts[0], with_own_ids(validation or parts[1]), with_own_ids(test or parts[2])
            if not three[0]:
                break
            if unit == "article" and _share_an_article(three):
                unit = "passage"
            return Splits(*three, unit, len(given) - len(kept), official, known)
    if seen := sum(map(known.has_seen, kept)):
        raise QgevalError(
            f"The model was trained or validated on the passages of {seen:,} of these "
            f"{len(kept):,} inputs, which leaves too few to test it on. Add other passages."
        )
    raise QgevalError(f"Training needs at least 3 different inputs, and there are {len(kept)}.")


def overlapping(inputs: Iterable[Input], seen: Iterable[Input], unit: Unit) -> list[Input]:
    """The inputs whose article, passage or content is among those seen."""
    known = {key for source in seen for key in _keys(source, unit)}
    return [source for source in inputs if not known.isdisjoint(_keys(source, unit))]


def plain(text: str) -> str:
    """Text without the differences that two copies of it may have."""
    return " ".join(normalize("NFC", text).replace("\ufeff", "").casefold().split())


def _distinct(inputs: Iterable[Input]) -> list[Input]:
    distinct: dict[str, Input] = {}
    for source in sorted(inputs, key=lambda source: source.input_id):
        distinct.setdefault(content_of(source), source)
    return with_own_ids([distinct[content] for content in sorted(distinct)])


def _share_an_article(parts: Iterable[Sequence[Input]]) -> bool:
    articles = [{source.document_id for source in part} - {""} for part in parts]
    return any(first & second for first, second in combinations(articles, 2))


def _keys(source: Input, unit: Unit) -> list[str]:
    if unit == "input":
        return [content_of(source)]
    any_copy = _SORTS_LAST + passage_digest(source.context)
    if unit == "passage":
        return [plain(source.context), any_copy]
    article = [f"article {source.document_id}"] if source.document_id else []
    return [f"passage {plain(source.context)}", any_copy, *article]


def content_of(source: Input) -> str:
    """The same for two copies of an input."""
    references = sorted(map(plain, source.references))
    judged = [plain(f"{one.chosen}\0{one.rejected}") for one in preferences_of(source)]
    return "\0".join([plain(source.context), plain(source.answer), *references, *judged])


def with_own_ids(inputs: Iterable[Input], taken: Container[str] = ()) -> list[Input]:
    """Merged data sets may each count from 1."""
    used: dict[str, Input] = {}
    for source in inputs:
        name, copy = source.input_id, 1
        while name in used or name in taken:
            copy += 1
            name = f"{source.input_id}-{copy}"
        used[name] = replace(source, input_id=name)
    return list(used.values())

"""Sankar and Dong's question graph: documents get the best questions on the entities they name."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from qgeval.analysis.funnel import RELATED
from qgeval.specs.base import Language
from qgeval.tables.records import SOURCE_DOCUMENT, Input, Item
from qgeval.text.tokens import cased_words, words

ENTITIES = "entities"
_SEPARATOR = "; "
# The questions that one entity offers. Otherwise a name that all documents share would make the
# work grow with the square of their number.
_SHORTLIST = 50
_LONGEST_NAME = 8

# An entity's words. Case counts, since "US" is not "us".
Name = tuple[str, ...]
# An item's document and rank.
Key = tuple[str, int]


def entities_cell(entities: Iterable[str]) -> str:
    tidied = (" ".join(entity.replace(";", " ").split()) for entity in entities)
    return _SEPARATOR.join(dict.fromkeys(filter(None, tidied)))


class QuestionGraph:
    """Add all of a system's items, in any order. Then ask for the documents' related questions."""

    def __init__(self, count: int, language: Language) -> None:
        self._count, self._language = count, language
        self._questions: defaultdict[Name, list[Item]] = defaultdict(list)
        self._last_rank: Counter[str] = Counter()
        # The words of each document's own kept questions. A document that failed has no entry.
        self._asked: dict[str, set[str]] = {}

    def add(self, item: Item) -> None:
        document = item.input.input_id
        self._last_rank[document] = max(self._last_rank[document], item.rank)
        if item.status == "failed" or item.reason == RELATED:
            return
        asked = self._asked.setdefault(document, set())
        if item.status == "kept":
            asked.add(self._wording(item))
            for name in self._names(item):
                self._questions[name].append(item)

    def related(self, documents: Iterable[Input]) -> Iterator[Item]:
        """Copies of other documents' questions, ranked after each document's own."""
        offers = cache(self._offers)
        for document in documents:
            if document.input_id not in self._asked:
                continue
            items: dict[Key, Item] = {}
            scores: defaultdict[Key, float] = defaultdict(float)
            shared: defaultdict[Key, list[Name]] = defaultdict(list)
            for name, mentions in self._mentions(document.context).items():
                for item, weight in offers(name):
                    if item.input.input_id != document.input_id:
                        key = _key(item)
                        items[key] = item
                        scores[key] += weight * (1 + math.log(mentions))
                        shared[key].append(name)
            ranked = [items[key] for key in sorted(scores, key=lambda key: (-scores[key], key))]
            first_rank = self._last_rank[document.input_id] + 1
            for rank, item in enumerate(self._first_new(ranked, document), first_rank):
                yield self._copy(item, document, rank, shared[_key(item)], scores[_key(item)])

    def _offers(self, name: Name) -> list[tuple[Item, float]]:
        """The entity's best questions, each weighted by its confidence and the entity's rarity."""
        questions = self._questions[name]
        sources = {item.input.input_id for item in questions}
        rarity = math.log(1 + len(self._asked) / len(sources))
        taken: Counter[str] = Counter()
        offers = []
        for item in sorted(questions, key=lambda item: (-_confidence(item), _key(item))):
            # A document that filled the list would find nothing on it but its own questions.
            taken[item.input.input_id] += 1
            if taken[item.input.input_id] <= self._count:
                offers.append((item, rarity * _confidence(item)))
        return offers[:_SHORTLIST]

    def _mentions(self, text: str) -> Counter[Name]:
        """The longest name counts, so that "New York" is no mention of "York"."""
        tokens = cased_words(text, self._language)
        mentions: Counter[Name] = Counter()
        start = 0
        while start < len(tokens):
            name = tuple(tokens[start : start + _LONGEST_NAME])
            while name and name not in self._questions:
                name = name[:-1]
            if name:
                mentions[name] += 1
            start += len(name) or 1
        return mentions

    def _first_new(self, ranked: Sequence[Item], document: Input) -> list[Item]:
        asked = set(self._asked[document.input_id])
        chosen = []
        for item in ranked:
            if (wording := self._wording(item)) not in asked:
                asked.add(wording)
                chosen.append(item)
            if len(chosen) == self._count:
                break
        return chosen

    def _copy(
        self, item: Item, document: Input, rank: int, shared: list[Name], score: float
    ) -> Item:
        spellings = self._names(item)
        link = {
            SOURCE_DOCUMENT: item.input.input_id,
            "source_rank": str(item.rank),
            "shared_entities": entities_cell(spellings[name] for name in shared),
            "relatedness": f"{score:.3f}",
        }
        document_id = document.document_id or document.input_id
        source = replace(item.input, input_id=document.input_id, document_id=document_id)
        return replace(item, input=source, rank=rank, reason=RELATED, extra=item.extra | link)

    def _names(self, item: Item) -> dict[Name, str]:
        names = {}
        for entity in item.extra.get(ENTITIES, "").split(_SEPARATOR):
            if name := tuple(cased_words(entity, self._language)):
                names[name] = entity
        return names

    def _wording(self, item: Item) -> str:
        return " ".join(words(item.question, self._language))


def _key(item: Item) -> Key:
    return item.input.input_id, item.rank


def _confidence(item: Item) -> float:
    """The reader's, which stands for the paper's predicted quality. Without one, all are equal."""
    return float(item.extra.get("answer_probability", 1))

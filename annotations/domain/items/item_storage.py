"""Stored inputs and items, to and from the records that readers and workers use."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

from django.db.models import QuerySet

from annotations.domain.database import batches, digest, insert_rows
from annotations.models import Input, Item, Passage, Project
from qgeval.errors import QgevalError
from qgeval.tables import records

# The digest of a passage's text, its `passage_id`, and its document.
_PassageKey = tuple[str, str, str]

_GROUNDING = ("passage_id", "answer", "answer_start", "references", "extra")
_INPUT_FIELDS = (
    "passage__text",
    "answer",
    "answer_start",
    "references",
    "passage__key",
    "passage__document",
    "extra",
)
_ITEM_FIELDS = ("system__name", "question", "rank", "status", "reason", "raw")


class _Passage(NamedTuple):
    text: str
    key: str
    document: str
    # Where there is no text, what tells it from other missing passages.
    stand_in: str

    @classmethod
    def of(cls, record: records.Input) -> Self:
        stand_in = "" if record.context else f"\0{record.passage_id or record.input_id}"
        return cls(record.context, record.passage_id, record.document_id, stand_in)

    @property
    def unique_key(self) -> _PassageKey:
        # Studies deal tasks by the digest, so inputs without a passage must not all share one.
        return digest(self.text or self.stand_in), self.key, self.document


def store_passages(project: Project, inputs: Sequence[records.Input]) -> list[int]:
    """The id of each input's passage, adding those that are new. Call with the project locked."""
    passages = [_Passage.of(one) for one in inputs]
    keys = {one: one.unique_key for one in dict.fromkeys(passages)}
    ids = _passage_ids(project, keys.values())
    new = [(project.pk, *key, one.text) for one, key in keys.items() if key not in ids]
    if new:
        insert_rows(Passage, ("project_id", "digest", "key", "document", "text"), new)
        ids = _passage_ids(project, keys.values())
    return [ids[keys[one]] for one in passages]


def store_inputs(project: Project, inputs: Sequence[records.Input], *, target: Project) -> None:
    """The passages go to the project, where nothing shows them until an input or item does."""
    passages = store_passages(project, inputs)
    insert_rows(
        Input,
        ("project_id", "key", *_GROUNDING),
        (
            (target.pk, record.input_id, *_grounding(passage, record, record.extra))
            for passage, record in zip(passages, inputs, strict=True)
        ),
    )


def store_items(
    project: Project,
    items: Sequence[records.Item],
    *,
    input_ids: Mapping[str, int],
    system_ids: Mapping[str, int],
) -> None:
    passages = store_passages(project, [item.input for item in items])
    insert_rows(
        Item,
        ("system_id", "input_id", "rank", "question", "status", "reason", "raw", *_GROUNDING),
        (
            (
                system_ids[item.system],
                input_ids[item.input.input_id],
                item.rank,
                # A model may write a NUL, which PostgreSQL refuses.
                item.question.replace("\0", ""),
                item.status,
                item.reason,
                item.raw.replace("\0", ""),
                *_grounding(passage, item.input, item.input.extra | item.extra),
            )
            for passage, item in zip(passages, items, strict=True)
        ),
    )


def input_records(inputs: QuerySet[Input]) -> Iterator[tuple[int, records.Input]]:
    for row in inputs.values("pk", "key", *_INPUT_FIELDS).iterator():
        yield row["pk"], _input(row["key"], row, row["extra"])


def item_records(items: QuerySet[Item]) -> Iterator[tuple[int, records.Item]]:
    for row in items.values("pk", "input__key", *_INPUT_FIELDS, *_ITEM_FIELDS).iterator():
        item = records.Item(
            # The stored item has its input's further columns among its own.
            input=_input(row["input__key"], row, extra={}),
            system=row["system__name"],
            question=row["question"],
            rank=row["rank"],
            status=row["status"],
            reason=row["reason"],
            raw=row["raw"],
            extra=row["extra"],
        )
        yield row["pk"], item


def items_of(project: Project, systems: Sequence[str] = ()) -> QuerySet[Item]:
    """The items of the systems named, or else of all."""
    items = Item.objects.filter(system__project=project)
    if not systems:
        return items
    known = set(project.systems.values_list("name", flat=True))
    missing = [name for name in systems if name not in known]
    if missing:
        raise QgevalError(f"The project has no system named {missing[0]}.")
    return items.filter(system__name__in=systems)


def _passage_ids(project: Project, keys: Iterable[_PassageKey]) -> dict[_PassageKey, int]:
    rows = project.passages.values_list("digest", "key", "document", "pk")
    ids = {}
    for digests in batches(list({text_digest for text_digest, _, _ in keys})):
        for text_digest, key, document, pk in rows.filter(digest__in=digests):
            ids[text_digest, key, document] = pk
    return ids


def _grounding(passage_id: int, record: records.Input, extra: dict[str, str]) -> tuple[object, ...]:
    return (
        passage_id,
        record.answer,
        record.answer_start,
        _json_list(tuple(record.references)),
        _json_object(tuple(extra.items())),
    )


# Neighbouring items mostly have the same references and further columns.
_json_list = lru_cache(maxsize=64)(json.dumps)


@lru_cache(maxsize=64)
def _json_object(pairs: tuple[tuple[str, str], ...]) -> str:
    return json.dumps(dict(pairs))


def _input(key: str, row: Mapping[str, Any], extra: dict[str, str]) -> records.Input:
    return records.Input(
        input_id=key,
        context=row["passage__text"],
        answer=row["answer"],
        answer_start=row["answer_start"],
        references=tuple(row["references"]),
        passage_id=row["passage__key"],
        document_id=row["passage__document"],
        extra=extra,
    )

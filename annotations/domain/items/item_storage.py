"""Stored inputs and items, to and from the records that readers and workers use."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from annotations.domain.database import batches, digest, insert_rows
from annotations.models import Input, Item, Passage, Project
from qgeval.errors import QgevalError
from qgeval.tables import records

_PassageKey = tuple[str, str, str]

_GROUNDING = ("passage_id", "answer", "answer_start", "references", "extra")
_READ_GROUNDING = (
    *("passage__text", "answer", "answer_start", "references"),
    *("passage__key", "passage__document"),
)


def store_passages(project: Project, inputs: Sequence[records.Input]) -> list[int]:
    """The id of each input's passage, adding those that are new. Call with the project locked."""
    keys = [(record.context, record.passage_id, record.document_id) for record in inputs]
    wanted = {(digest(key[0]), key[1], key[2]): key for key in dict.fromkeys(keys)}
    known = _passage_ids(project, wanted)
    new = [(project.pk, *key, full[0]) for key, full in wanted.items() if key not in known]
    if new:
        insert_rows(Passage, ("project_id", "digest", "key", "document", "text"), new)
        known = _passage_ids(project, wanted)
    ids = {full: known[key] for key, full in wanted.items()}
    return [ids[key] for key in keys]


def store_inputs(project: Project, inputs: Sequence[records.Input], *, home: Project) -> None:
    """The passages go to the project, where nothing shows them until an input or item does."""
    passages = store_passages(project, inputs)
    insert_rows(
        Input,
        ("project_id", "key", *_GROUNDING),
        (
            (home.pk, record.input_id, *_grounding(passage, record, record.extra))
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
                *(system_ids[item.system], input_ids[item.input.input_id], item.rank),
                # A model may write a NUL, which PostgreSQL refuses.
                *(item.question.replace("\0", ""), item.status, item.reason),
                item.raw.replace("\0", ""),
                *_grounding(passage, item.input, item.input.extra | item.extra),
            )
            for passage, item in zip(passages, items, strict=True)
        ),
    )


def input_records(inputs: QuerySet[Input]) -> Iterator[tuple[int, records.Input]]:
    for pk, *values in inputs.values_list("pk", "key", *_READ_GROUNDING, "extra").iterator():
        yield pk, _input(*values)


def item_records(items: QuerySet[Item]) -> Iterator[tuple[int, records.Item]]:
    own = ("system__name", "question", "rank", "status", "reason", "raw", "extra")
    rows = items.values_list("pk", *own, "input__key", *_READ_GROUNDING)
    for row in rows.iterator():
        yield row[0], records.Item(_input(*row[1 + len(own) :]), *row[1 : 1 + len(own)])


def items_of(project: Project, systems: Sequence[str] = ()) -> QuerySet[Item]:
    """The items of the systems named, or else of all."""
    items = Item.objects.filter(system__project=project)
    if not systems:
        return items
    known = set(project.systems.values_list("name", flat=True))
    if missing := [name for name in systems if name not in known]:
        raise QgevalError(f"The project has no system named {missing[0]}.")
    return items.filter(system__name__in=systems)


def _passage_ids(project: Project, keys: Iterable[_PassageKey]) -> dict[_PassageKey, int]:
    rows = project.passages.values_list("digest", "key", "document", "pk")
    return {
        row[:3]: row[3]
        for digests in batches(list({key[0] for key in keys}))
        for row in rows.filter(digest__in=digests)
    }


def _grounding(passage_id: int, record: records.Input, extra: dict[str, str]) -> tuple[object, ...]:
    return (
        *(passage_id, record.answer, record.answer_start),
        _json_list(tuple(record.references)),
        _json_object(tuple(extra.items())),
    )


# Neighbouring items mostly have the same references and further columns.
_json_list = lru_cache(maxsize=64)(json.dumps)


@lru_cache(maxsize=64)
def _json_object(pairs: tuple[tuple[str, str], ...]) -> str:
    return json.dumps(dict(pairs))


def _input(
    key: str,
    text: str,
    answer: str,
    answer_start: int | None,
    references: list[str],
    passage_id: str,
    document_id: str,
    extra: Any = None,
) -> records.Input:
    return records.Input(
        key, text, answer, answer_start, tuple(references), passage_id, document_id, extra or {}
    )

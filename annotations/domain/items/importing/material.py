"""Importing a researcher's inputs, documents and items."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from django.db import transaction

from annotations.domain.database import batches, locked
from annotations.domain.items import item_storage
from annotations.domain.items.importing.outcome import Imported, names_found
from annotations.domain.items.importing.pending import PendingImport
from annotations.models import Input, Project, System
from qgeval.specs.reading import Reading
from qgeval.tables import records
from qgeval.tables.documents import read_documents
from qgeval.tables.inputs import placed_inputs
from qgeval.tables.items import placed_items
from qgeval.tables.source import Source, TableError, quoted, source_name

_ItemKey = tuple[str, str, int]
_Content = tuple[str, str, str, list[str]]


class PendingInputs(PendingImport):
    def __init__(
        self, project: Project, kind: str, sources: Sequence[Source], reading: Reading
    ) -> None:
        notes: Counter[str] = Counter()
        placed: list[tuple[str, int | None, records.Input]] = []
        for source in sources:
            if kind == "documents":
                documents = read_documents([source], notes=notes, **reading)
                placed += ((source_name(source), None, record) for record in documents)
            else:
                placed += placed_inputs(source, reading, notes)
        stored = _stored_inputs(project, (record for _, _, record in placed))
        self._new: dict[str, records.Input] = {}
        repeats = _Repeats(notes, "inputs")
        for file, row, record in placed:
            key = record.input_id
            if (first := stored.get(key) or self._new.get(key)) is None:
                self._new[key] = record
            elif _content(first) != _content(record):
                cause = _clash(key in stored, key, "another passage, answer or reference")
                raise TableError(file, cause, row)
            elif key in stored:
                notes["already in the project"] += 1
            else:
                repeats.note(file, row)
        super().__init__(project, Imported(what=kind, count=len(self._new), notes=notes))

    def load(self, target: Project) -> Iterator[int]:
        return _load_inputs(self.project, target, self._new)

    def transfer_from(self, hidden: Project) -> None:
        hidden.inputs.update(project=self.project)


class PendingItems(PendingImport):
    """Ready-made questions, with the inputs and systems that the project lacks."""

    def __init__(self, project: Project, sources: Sequence[Source], reading: Reading) -> None:
        self._notes: Counter[str] = Counter()
        self._repeats = _Repeats(self._notes, "items")
        self._inputs: dict[str, records.Input] = {}
        self._items: dict[_ItemKey, records.Item] = {}
        self._systems: dict[str, None] = {}
        for source in sources:
            self._add(project, list(placed_items(source, reading, self._notes)))
        found = names_found(systems=self._systems)
        outcome = Imported(what="items", count=len(self._items), notes=self._notes, found=found)
        super().__init__(project, outcome)

    def load(self, target: Project) -> Iterator[int]:
        for _ in _load_inputs(self.project, target, self._inputs):
            yield 0
        systems = {
            name: target.systems.get_or_create(name=name, kind=System.Kind.UPLOAD)[0].pk
            for name in self._systems
        }
        inputs = Input.objects.filter(project__in={self.project, target}).values_list("key", "pk")
        input_ids: dict[str, int] = {}
        for keys in batches(list({key[0] for key in self._items})):
            input_ids.update(inputs.filter(key__in=keys))
        for items in batches(list(self._items.values())):
            with transaction.atomic(savepoint=False):
                project = locked(self.project)
                item_storage.store_items(project, items, input_ids=input_ids, system_ids=systems)
            yield len(items)

    def transfer_from(self, hidden: Project) -> None:
        hidden.inputs.update(project=self.project)
        names = self.project.systems.filter(kind=System.Kind.UPLOAD).values("name")
        for system in hidden.systems.filter(name__in=names):
            system.items.update(system=self.project.systems.get(name=system.name))
        hidden.systems.exclude(name__in=names).update(project=self.project)

    def _add(self, project: Project, placed: Sequence[tuple[str, int, records.Item]]) -> None:
        """Take what is new in one file."""
        self._systems |= {item.system: None for _, _, item in placed}
        stored = _stored_inputs(project, (item.input for _, _, item in placed))
        contents = _stored_items(project, list(stored), self._systems)
        own = project.systems.exclude(kind=System.Kind.UPLOAD)
        closed, known = set(own.values_list("name", flat=True)), stored | self._inputs
        for file, row, item in placed:
            input_id = item.input.input_id
            if item.system in closed:
                cause = f"the project's own system {quoted(item.system)} takes no uploads."
                raise TableError(file, f"{cause} Use another name.", row)
            if input_id not in known:
                self._inputs.setdefault(input_id, item.input)
            if (joined := _joined(item, known[input_id]) if input_id in known else item) is None:
                raise TableError(file, _clash(input_id in stored, input_id, "another passage"), row)
            key = input_id, item.system, item.rank
            if key not in contents and key not in self._items:
                self._items[key] = joined
                continue
            first = contents.get(key) or _item_content(self._items[key])
            if changed := _difference(first, item):
                difference = f"another {changed} from {quoted(item.system)}"
                raise TableError(file, _clash(key in contents, input_id, difference), row)
            if key in contents:
                self._notes["items already in the project"] += 1
            else:
                self._repeats.note(file, row)


class _Repeats:
    """Counts the rows that an earlier file has just the same, under the place of the first."""

    def __init__(self, notes: Counter[str], what: str) -> None:
        self._notes, self._what, self._first = notes, what, ""

    def note(self, file: str, row: int | None) -> None:
        self._first = self._first or (f"{file}, row {row}" if row else file)
        self._notes[f"{self._what} that an earlier file has too (first: {self._first})"] += 1


def _load_inputs(
    project: Project, target: Project, inputs: Mapping[str, records.Input]
) -> Iterator[int]:
    for some in batches(list(inputs.values())):
        with transaction.atomic(savepoint=False):
            item_storage.store_inputs(locked(project), some, target=target)
        yield len(some)


def _stored_inputs(project: Project, inputs: Iterable[records.Input]) -> dict[str, records.Input]:
    return {
        record.input_id: record
        for keys in batches(list({record.input_id for record in inputs}))
        for _, record in item_storage.input_records(project.inputs.filter(key__in=keys))
    }


def _stored_items(
    project: Project, input_ids: list[str], systems: Mapping[str, None]
) -> dict[_ItemKey, _Content]:
    own = ("question", "status", "answer", "references")
    items = item_storage.items_of(project).values_list("input__key", "system__name", "rank", *own)
    return {
        row[:3]: row[3:]
        for keys in batches(input_ids)
        for row in items.filter(input__project=project, input__key__in=keys)
        if row[1] in systems
    }


def _item_content(item: records.Item) -> _Content:
    return item.question, item.status, item.input.answer, list(item.input.references)


def _difference(first: _Content, item: records.Item) -> str | None:
    """A file may leave the answer and the references to the input."""
    question, status, answer, references = _item_content(item)
    own = question, status, answer or first[2], references or first[3]
    names = "question", "status", "answer", "reference"
    return next((name for name, a, b in zip(names, first, own, strict=True) if a != b), None)


def _content(record: records.Input) -> tuple[object, ...]:
    return record.context, record.answer, record.references


def _clash(is_stored: bool, input_id: str, difference: str) -> str:
    holder = "the project" if is_stored else "an earlier file"
    return (
        f"{holder} already has the input {quoted(input_id)}, with {difference}. "
        "Give the file's inputs other ids, or use a new project."
    )


def _joined(item: records.Item, known: records.Input) -> records.Item | None:
    """The item, with what its file leaves out taken from its input. None if they disagree."""
    own = item.input
    if own.context != known.context:
        # Questions made from a whole document each have an excerpt as their passage.
        return item if own.document_id and own.document_id == known.document_id else None
    joined = known
    if own.references and own.references != known.references:
        joined = replace(joined, references=own.references)
    if own.answer and own.answer != known.answer:
        joined = replace(joined, answer=own.answer, answer_start=own.answer_start)
    return replace(item, input=joined)

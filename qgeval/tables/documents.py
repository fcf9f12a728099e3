"""Reading documents without answers: text files, Markdown files, or a table of articles."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePath
from typing import Unpack

from qgeval.specs.reading import Reading, ReadOptions
from qgeval.tables import limits
from qgeval.tables.cells import CellError, to_name
from qgeval.tables.columns import INPUTS, Layout
from qgeval.tables.encoding import open_text
from qgeval.tables.inputs import extra_cells, passage_id_of
from qgeval.tables.records import Input
from qgeval.tables.source import Frame, Source, TableError, Upload, open_bytes, source_name
from qgeval.tables.table import Table, open_tables

# A document's `extra[MARKUP]` is "markdown" when its text is Markdown.
MARKUP = "markup"
_MARKDOWN_SUFFIXES = (".md", ".markdown")
_TEXT_SUFFIXES = (".txt", *_MARKDOWN_SUFFIXES)
ARTICLES = Layout(
    "documents",
    ("context",),
    {
        "document_id": (*INPUTS.synonyms["document_id"], "id", "input_id", "headline", "título"),
        "context": (*INPUTS.synonyms["context"], "article", "body", "content", "document"),
    },
)


def holds_text(source: Source) -> bool:
    """Whether the source is a text or Markdown file, or a folder of them, and not a table."""
    return _is_folder(source) or _suffix(source) in _TEXT_SUFFIXES


def read_documents(
    sources: Source | Iterable[Source],
    *,
    notes: Counter[str] | None = None,
    **reading: Unpack[Reading],
) -> Iterator[Input]:
    """One input for each document; its `input_id` is its `document_id`.

    The keywords are those of `read_inputs`.
    """
    notes = Counter() if notes is None else notes
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    for source in [sources] if isinstance(sources, Source) else sources:
        for document in _documents(source, reading, notes):
            name = first = document.input_id
            while name in taken:
                repeats[first] += 1
                name = f"{first}-{repeats[first] + 1}"
            if name != first:
                notes["documents renamed because they share a name"] += 1
            taken.add(name)
            yield replace(document, input_id=name, document_id=name)


def _documents(source: Source, reading: Reading, notes: Counter[str]) -> Iterator[Input]:
    if isinstance(source, Frame) or not holds_text(source):
        with open_tables(source, ARTICLES, reading, notes) as tables:
            for table in tables:
                yield from _articles(table)
    elif isinstance(source, Upload) or not _is_folder(source):
        yield _text_document(source, PurePath(source_name(source)).stem, reading)
    else:
        found = (path for path in Path(source).rglob("*") if _suffix(path) in _TEXT_SUFFIXES)
        if not (paths := sorted(filter(Path.is_file, found))):
            raise TableError(str(source), "holds no .txt or .md file.")
        for path in paths:
            yield _text_document(path, path.relative_to(source).with_suffix("").as_posix(), reading)


def _text_document(source: str | Path | Upload, document_id: str, reading: Reading) -> Input:
    name, options = source_name(source), ReadOptions.of(reading)
    with (
        open_bytes(source) as file,
        open_text(file, name, options.encoding, options.language) as reader,
    ):
        text = reader.read(limits.TEXT_FILE_CHARACTERS + 1)
    if len(text) > limits.TEXT_FILE_CHARACTERS:
        raise TableError(name, f"is longer than {limits.TEXT_FILE_CHARACTERS:,} characters.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise TableError(name, "is empty.")
    if "\0" in text:
        raise TableError(name, "holds a NUL character; the file may be damaged.")
    markup = {MARKUP: "markdown"} if _suffix(source) in _MARKDOWN_SUFFIXES else {}
    return Input(document_id, text, extra=markup)


def _articles(table: Table) -> Iterator[Input]:
    """Neighbouring rows with one id are the paragraphs of one article, as in SQuAD."""
    for document_id, group in groupby(_rows(table), lambda row: row.input_id):
        rows = list(group)
        text = "\n\n".join(dict.fromkeys(row.context for row in rows))
        shared = {
            name: value
            for name, value in rows[0].extra.items()
            if all(row.extra.get(name) == value for row in rows)
        }
        yield Input(document_id, text, extra=shared)


def _rows(table: Table) -> Iterator[Input]:
    for number, cells in table.rows():
        text = cells[table.known["context"]]
        if not text.strip():
            raise table.error("the article's text is empty.", number)
        named = cells[table.known["document_id"]] if "document_id" in table.known else ""
        try:
            document_id = to_name(named, "document_id") or passage_id_of(text)
        except CellError as error:
            raise table.error(str(error), number, error.hint) from None
        yield Input(document_id, text, extra=extra_cells(table, cells))


def _is_folder(source: Source) -> bool:
    return isinstance(source, str | Path) and Path(source).is_dir()


def _suffix(source: Source) -> str:
    return PurePath(source_name(source)).suffix.lower()

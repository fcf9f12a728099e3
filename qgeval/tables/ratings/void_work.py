"""Columns that mark a rater's work as rejected or unfinished."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qgeval.tables.columnar import Column
from qgeval.tables.columns import fold, header_words, unmarked
from qgeval.tables.source import quoted
from qgeval.tables.table import Table

_STATUS = re.compile(r".*status|(.*_)?state|estado|situação|(ال)?حالة")
# Headers of flags. The work is void where one of the first is true, or one of the second false.
_VOID_IF_TRUE = re.compile(r"(is_|_)?(rejected|excluded?|discarded|spam|tainted|rejeitad[oa])")
_VOID_IF_FALSE = re.compile(r"(is_)?(approved|finished|aprovad[oa])")
_TRUE = ("true", "1", "1.0", "yes", "y", "x", "sim", "verdadeiro", "نعم")
_FALSE = ("false", "0", "0.0", "no", "n", "nao", "falso", "لا")
_VOID = (
    *("rejected", "returned", "timedout", "screenedout", "draft", "discarded", "incomplete"),
    *("cancelled", "canceled", "unfinished", "inprogress", "abandoned", "expired"),
    *("rejeitado", "rejeitada", "cancelado", "incompleto", "rascunho", "مرفوض"),
)
_VALID = (
    *("", "approved", "submitted", "awaitingreview", "complete", "completed", "finished", "done"),
    *("aprovado", "aprovada", "concluido", "completo", "enviado", "مكتمل"),
)


def with_statuses(table: Table, mapping: Mapping[str, str], named: Collection[str]) -> Table:
    """The table with columns such as `AssignmentStatus` as `status_2`, `status_3` and so on."""
    if mapping.get("status") == "" or table.is_our_export:
        return table
    known, further = dict(table.known), dict(table.further)
    patterns = (_VOID_IF_TRUE, _VOID_IF_FALSE, _STATUS)
    for header in table.further:
        fits = any(pattern.fullmatch(header_words(header)) for pattern in patterns)
        if fits and fold(header) not in named:
            known[f"status_{len(table.further) - len(further) + 2}"] = further.pop(header)
    return replace(table, known=known, further=further)


def status_names(table: Table) -> list[str]:
    """None in an export of ours, whose column `counts` has the last word."""
    names = [name for name in table.known if re.fullmatch(r"status(_\d+)?", name)]
    return [] if table.is_our_export else names


def void_reasons(status: Column, *, is_confirmed: bool) -> NDArray[np.str_]:
    """Why each row does not count, or "". Raises if the column may be a verdict on the question."""
    title = status.table.header[status.table.known[status.name]]
    header = header_words(title)
    words = [unmarked(text) for text in status.texts]
    if _VOID_IF_TRUE.fullmatch(header) and not set(words).isdisjoint(_TRUE):
        reasons = [header if word in _TRUE else "" for word in words]
        is_plain = False
    elif _VOID_IF_FALSE.fullmatch(header) and not set(words).isdisjoint(_FALSE):
        reasons = [f"not {header}" if word in _FALSE else "" for word in words]
        is_plain = False
    else:
        reasons = [text.strip().lower() if unmarked(text) in _VOID else "" for text in status.texts]
        is_plain = set(words) <= {*_VOID, *_VALID}
    for code, reason in enumerate(reasons):
        if reason and not (is_plain or is_confirmed):
            raise status.error(
                code,
                f"{title} is {quoted(status.texts[code])}, so this work may not count.",
                f'To leave such rows out, give --column "status={title}". To count them, '
                f'give --column "skip={title}", or name it in --criteria.',
            )
    return np.array(reasons)[status.codes]

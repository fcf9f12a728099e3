"""Qualtrics' responses: up to three header rows, then a row for each response."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from qgeval.tables.adapters.export import Adapter, Export, Record, Submission, as_record
from qgeval.tables.adapters.numbered_items import stem_and_number
from qgeval.tables.cells import as_typed

_BOOKKEEPING = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration.+seconds.?|Finished"
    r"|Response(I[dD]|Set)|Recipient\w+|External(Data)?Reference|Location[A-Z]\w+|UserLanguage"
    r"|DistributionChannel|Q_(Recaptcha|RelevantID|Ballot|DuplicateResp|TotalDuration)\w*"
    r"|SC\d+|.*_DO([_-].*)?"
    r"|.*_(First Click|Last Click|Page Submit|Click Count)"
    r"|.*_(Browser|Version|Operating System|Resolution)"
)
# A status is a sum of these and of others that do no harm, such as 4 for an imported response.
_STATUSES = {
    "survey previews": (1, "preview"),
    "test responses": (2, "test"),
    "responses marked as spam": (8, "spam"),
}
_UNFINISHED = ("0", "false", "falso")
_SEEN_BUT_UNANSWERED = "-99"
_IN_A_LOOP = re.compile(r"(\d+)_(.+)")


@dataclass(frozen=True)
class _Loop:
    """One round of a loop-and-merge block."""

    number: str
    # Its first field, which Qualtrics puts into the text of its questions.
    name: str


def _recognises(record: Record) -> bool:
    has_ids = "ResponseId" in record or "ResponseID" in record
    return has_ids and not record.keys().isdisjoint({"StartDate", "RecordedDate", "Finished"})


def _submissions(export: Export) -> Iterator[Submission]:
    records = iter(export.records)
    head = list(islice(records, 2))
    texts, import_ids, responses = _header_rows(head)
    headers = [header for header in head[0][1] if not _BOOKKEEPING.fullmatch(header)]
    # What is no question is embedded data.
    questions = [header for header in headers if "QID" in import_ids.get(header, "")] or headers
    loops = _loops(questions, texts, export)
    if loops:
        questions = [header for loop in loops.values() for header in loop]
    others = [header for header in headers if header not in set(questions)]
    names = {header: _name(header, texts.get(header, ""), export) for header in headers}
    for row, record in chain(responses, records):
        if reason := _reason_to_leave_out(record):
            export.leave_out(reason)
            continue
        respondent = as_typed(record.get("ResponseId") or record.get("ResponseID"))
        cells = {header: _answer(record.get(header)) for header in headers}
        item = {names[header]: cells[header] for header in others}
        if not loops:
            answers = {names[header]: cells[header] for header in questions}
            yield Submission(row, item, answers, respondent=respondent)
        for loop, tags in loops.items():
            answers = {tag: cells[header] for header, tag in tags.items()}
            if any(answers.values()):
                yield Submission(row, _item_of(loop, item), answers, respondent=respondent)


def _header_rows(
    head: list[tuple[int, Record]],
) -> tuple[dict[str, str], dict[str, str], list[tuple[int, Record]]]:
    """The questions' texts and import ids, and whichever of these rows are responses already."""
    texts: dict[str, str] = {}
    import_ids: dict[str, str] = {}
    responses = []
    for row, record in head:
        response_id = as_typed(record.get("ResponseId") or record.get("ResponseID"))
        if "ImportId" in response_id:
            import_ids = {name: str(as_record(record[name]).get("ImportId")) for name in record}
        # An id has an underscore or a digit, and the words "Response ID" in any language do not.
        elif not re.search(r"[_\d]", response_id):
            texts = {name: as_typed(cell) for name, cell in record.items()}
        else:
            responses.append((row, record))
    return texts, import_ids, responses


def _loops(questions: list[str], texts: dict[str, str], export: Export) -> dict[_Loop, Record]:
    """For each round, the tags of its questions by their headers: `2_fluency` is `fluency`."""
    rounds: dict[str, dict[str, str]] = defaultdict(dict)
    for header in questions:
        if found := _IN_A_LOOP.fullmatch(header):
            rounds[found[2]][header] = found[1]
    if export.patterns and not export.names("loop"):
        return {}
    loops: dict[_Loop, Record] = defaultdict(dict)
    for tag, numbers in rounds.items():
        parts = {header: texts.get(header, "").split(" - ") for header in numbers}
        common = set.intersection(*map(set, parts.values()))
        for header, number in numbers.items():
            name = " - ".join(part for part in parts[header] if part not in {*common, header})
            loops[_Loop(number, name or number)][header] = tag
    return loops


def _item_of(loop: _Loop, embedded: Record) -> Record:
    """Embedded data such as `system_2` belongs to the round with its number."""
    shared, own = {}, {}
    for header, cell in embedded.items():
        stem, number = stem_and_number(header)
        if number == loop.number and stem != "Q":
            own[stem] = cell
        elif not number or stem == "Q":
            shared[header] = cell
    return {"loop": loop.name} | shared | own


def _name(tag: str, text: str, export: Export) -> str:
    """The question's tag, unless the mapping is written for its text."""
    if export.names(tag) or (export.has_pattern_for(tag) and not re.match(r"Q\d", tag)):
        return tag
    return text if text and (export.names(text) or export.has_pattern_for(text)) else tag


def _reason_to_leave_out(record: Record) -> str:
    status = as_typed(record.get("Status")).strip().lower()
    channel = as_typed(record.get("DistributionChannel")).strip().lower()
    code = int(status[:9]) if status.isdecimal() else 0
    for reason, (flag, word) in _STATUSES.items():
        if code & flag or word in status or word == channel:
            return reason
    is_unfinished = as_typed(record.get("Finished")).strip().lower() in _UNFINISHED
    return "unfinished responses" if is_unfinished else ""


def _answer(cell: object) -> str:
    text = as_typed(cell)
    return "" if text == _SEEN_BUT_UNANSWERED else text


QUALTRICS = Adapter(
    "Qualtrics",
    _recognises,
    _submissions,
    "If the questions' tags or texts name them, give a pattern such as --column \"value="
    '{input_id}_{system}_{criterion}". If a loop does, give --column "{input_id}_{system}=loop".',
)

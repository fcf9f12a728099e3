"""Stacking a wide sheet, whose headers name systems, raters or items, into a long one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from qgeval.tables.cells import Row
from qgeval.tables.columns import RATINGS, fold, is_bookkeeping, match_columns
from qgeval.tables.mapping import is_pattern, names_in, question_columns, split_headers
from qgeval.tables.names import is_like_a_numbering
from qgeval.tables.source import Sheet, TableError, quoted
from qgeval.tables.summary_labels import statistic_named, summarises


@dataclass(frozen=True)
class StackedColumn:
    position: int
    # Our name for its cells, and what its header says, such as {"system": "T5"}.
    ours: str
    parts: dict[str, str]


def in_long_form(sheet: Sheet, mapping: Mapping[str, str]) -> tuple[Sheet, Mapping[str, str]]:
    """The sheet and its mapping, unchanged unless the mapping stacks some of its columns."""
    columns = stacked_columns(sheet, mapping)
    if not columns:
        return sheet, mapping
    _refuse_chance_fits(sheet, columns)
    unstacked = set(range(len(sheet.header))) - {column.position for column in columns}
    named = {at: sheet.header[at].strip() for at in unstacked if statistic_named(sheet.header[at])}
    means = [name for at, name in named.items() if _summarises(sheet, name, at, columns)]
    sheet = replace(sheet, never_criteria=sheet.never_criteria.union(means))
    return stack(sheet, columns), _mapping_after_stacking(mapping)


def stacked_columns(sheet: Sheet, mapping: Mapping[str, str]) -> list[StackedColumn]:
    """Those whose headers fit a pattern such as `Question {system}`, or that are all questions."""
    patterns = {ours: theirs for ours, theirs in mapping.items() if is_pattern(theirs)}
    named = {fold(theirs) for theirs in mapping.values()}
    if "value" in patterns:
        # A pattern as loose as `{criterion}_{rater}` would otherwise fit `input_id` too.
        named |= set(map(fold, sheet.header)) - set(map(fold, headers_of_values(sheet, mapping)))
    headers = [one for one in sheet.header if one.strip() and fold(one) not in named]
    cuts = {ours: split_headers(pattern, headers) for ours, pattern in patterns.items()}
    found = _question_columns(sheet, mapping)
    for position, header in enumerate(sheet.header):
        for ours, pattern in patterns.items():
            if values := cuts[ours].get(header):
                parts = dict(zip(names_in(pattern), values, strict=True))
                found.append(StackedColumn(position, ours, parts))
                break
    if not found:
        return []
    found = [column for column in found if not _is_summary(sheet, column, found)]
    return _with_questions(found, match_columns(sheet.header, RATINGS, mapping))


def headers_of_values(sheet: Sheet, mapping: Mapping[str, str]) -> list[str]:
    """Those that name no column of ours, and no ids, times or remarks."""
    known = match_columns(sheet.header, RATINGS, {"value": ""}).values()
    others = {fold(one) for one in (*mapping.values(), *sheet.never_criteria)}
    others |= {fold(sheet.header[position]) for position in known}
    return [
        header
        for header in map(str.strip, sheet.header)
        if header and fold(header) not in others
        if not (is_bookkeeping(header) or is_like_a_numbering(header))
    ]


def _is_summary(sheet: Sheet, column: StackedColumn, columns: Sequence[StackedColumn]) -> bool:
    """Such as `Fluency avg` beside `Fluency Ann` and `Fluency Raj`, if its numbers agree."""
    name = next(filter(statistic_named, column.parts.values()), "")
    if not name or column.ours != "value":
        return False
    # A total that each system or rater has is a criterion like the others.
    if sum(name in map(one.parts.get, ("criterion", "metric")) for one in columns) > 1:
        return False
    shared = set(column.parts.values()) - {name}
    others = [one for one in columns if one is not column and one.ours == "value"]
    peers = [one for one in others if shared <= set(one.parts.values())] or others
    # `SD` may be one of the raters, or stand beside their mean.
    plain = [one for one in peers if not any(map(statistic_named, {*one.parts.values()} - shared))]
    return any(_summarises(sheet, name, column.position, group) for group in (peers, plain))


def _summarises(sheet: Sheet, name: str, position: int, others: Sequence[StackedColumn]) -> bool:
    places = (position, *(one.position for one in others))
    cells, *rest = (sheet.sample.get(sheet.header[place].strip(), ()) for place in places)
    return summarises(name, cells, rest)


def _with_questions(columns: list[StackedColumn], known: Mapping[str, int]) -> list[StackedColumn]:
    """Beside the ratings that fit a pattern, there may be the systems' questions."""
    ratings, questions = [], []
    for column in columns:
        parts = dict(column.parts)
        is_text = "question" in match_columns([parts.pop("criterion", "")], RATINGS, {})
        if column.ours != "value" or not is_text:
            ratings.append(column)
        elif "question" not in known:
            questions.append(StackedColumn(column.position, "question", parts))
    has_ratings = any(column.ours == "value" for column in ratings)
    return [*ratings, *questions] if has_ratings else columns


def stack(sheet: Sheet, columns: Sequence[StackedColumn]) -> Sheet:
    """Each row becomes one for each set of parts. A column with fewer parts serves several."""
    most_parts = max(len(column.parts) for column in columns)
    fullest = (tuple(one.parts.items()) for one in columns if len(one.parts) == most_parts)
    groups = [dict(parts) for parts in dict.fromkeys(fullest)]
    names = list(dict.fromkeys(column.ours for column in columns))
    taken = {column.position for column in columns}
    kept = [position for position in range(len(sheet.header)) if position not in taken]
    # For each group, the position of each name's column. The last cell of a row is empty.
    positions = []
    for parts in groups:
        own = {one.ours: one.position for one in columns if one.parts.items() <= parts.items()}
        positions.append(kept + [own.get(name, -1) for name in names])

    def rows() -> Iterator[Row]:
        width = len(sheet.header)
        for number, cells in sheet.rows:
            if cells == sheet.header:
                continue
            padded = [*cells, *[""] * (width - len(cells)), ""]
            # Cells beyond the header stay, so that the row is refused as usual.
            surplus = cells[width:]
            for parts, places in zip(groups, positions, strict=True):
                if any(padded[place].strip() for place in places[len(kept) :]):
                    yield number, [*(padded[place] for place in places), *parts.values(), *surplus]

    header = [*(sheet.header[position] for position in kept), *names, *groups[0]]
    return replace(sheet, header=header, rows=rows())


def _refuse_chance_fits(sheet: Sheet, columns: Sequence[StackedColumn]) -> None:
    """`{input_id} {system}` also fits "English level", which shares no part with other headers."""
    uses = Counter(part for column in columns for part in column.parts.items())
    alone = [
        column
        for column in columns
        if len(column.parts) > 1 and all(uses[part] == 1 for part in column.parts.items())
    ]
    if 0 < len(alone) < len(columns) / 2:
        header = sheet.header[alone[0].position]
        raise TableError(
            sheet.name,
            f"the header {quoted(header)} fits the pattern, but is unlike the others that do.",
            hint=f'Leave it out with --column "skip={header}", or correct it.',
        )


def _mapping_after_stacking(mapping: Mapping[str, str]) -> dict[str, str]:
    """The stacked columns have our own names."""
    questions = question_columns(mapping)
    result = {}
    for ours, theirs in mapping.items():
        if is_pattern(theirs):
            result[ours] = ours
        elif len(questions) > 1 and ours in questions:
            result["question"] = "question"
        else:
            result[ours] = theirs
    return result


def _question_columns(sheet: Sheet, mapping: Mapping[str, str]) -> list[StackedColumn]:
    """A system is named after its column, or after its sheet if that has only one."""
    named = {fold(theirs) for theirs in question_columns(mapping).values()}
    if len(named) < 2:
        return []
    found = {place: header for place, header in enumerate(sheet.header) if fold(header) in named}
    if len(found) == 1:
        found = dict.fromkeys(found, sheet.label)
    return [StackedColumn(place, "question", {"system": name}) for place, name in found.items()]

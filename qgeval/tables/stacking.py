"""Stacking a wide sheet, whose headers name systems, raters or items, into a long one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from qgeval.tables.cells import Row
from qgeval.tables.columns import RATINGS, fold, is_bookkeeping, match_columns
from qgeval.tables.mapping import is_pattern, names_in, question_columns, split_headers
from qgeval.tables.names import is_like_a_numbering
from qgeval.tables.source import Sheet, TableError, quoted
from qgeval.tables.summary_labels import is_a_statistic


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
    means = filter(is_a_statistic, map(str.strip, sheet.header))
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
    return _without_other_contents(found, match_columns(sheet.header, RATINGS, mapping))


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


def _without_other_contents(
    columns: list[StackedColumn], known: Mapping[str, int]
) -> list[StackedColumn]:
    """Beside the ratings that fit a pattern, there may be their means, and systems' questions."""
    criteria = Counter(column.parts.get("criterion") for column in columns)
    ratings, questions = [], []
    for column in columns:
        parts = dict(column.parts)
        criterion = parts.pop("criterion", "")
        is_text = "question" in match_columns([criterion], RATINGS, {})
        is_mean = any(is_a_statistic(parts.get(name, "")) for name in ("rater", "system"))
        # A total that each system or rater has is a criterion like the others.
        is_mean |= is_a_statistic(criterion) and criteria[criterion] == 1
        if column.ours != "value" or not (is_text or is_mean):
            ratings.append(column)
        elif is_text and "question" not in known:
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

"""Headers that cross criteria with systems or raters, such as `T5 Fluency` and `Fluency (Ann)`."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from qgeval.tables.columns import RATINGS, SCORES, Layout, match_columns
from qgeval.tables.mapping import is_pattern, split_headers
from qgeval.tables.names import are_criteria, are_systems, has_address, names_inputs
from qgeval.tables.source import Sheet, quoted
from qgeval.tables.stacking import headers_of_values
from qgeval.tables.summary_labels import statistic_named
from qgeval.tables.two_row_headers import JOINT

# What stands between the two parts, and after the second. The most telling come first.
_JOINTS = (
    *((JOINT, ""), (" (", ")"), (" [", "]"), ("(", ")"), (": ", ""), (" / ", ""), (" | ", "")),
    *((" – ", ""), ("_", ""), (" ", ""), (".", ""), ("/", ""), (":", ""), ("-", "")),
)


@dataclass(frozen=True)
class Crossing:
    joint: str
    end: str
    # The headers' distinct parts: those that may be systems or raters, and the others.
    names: list[str]
    measures: list[str]
    names_come_first: bool

    def pattern(self, role: str, measure: str = "criterion") -> str:
        first, second = (role, measure) if self.names_come_first else (measure, role)
        return f"{{{first}}}{self.joint}{{{second}}}{self.end}"


def find_crossing(headers: Collection[str]) -> Crossing | None:
    for joint, end, firsts, seconds in _splits(headers):
        if has_address(firsts[0]) != has_address(seconds[0]):
            names_come_first = has_address(firsts[0])
        # A system may be named like a criterion, such as `Baseline (simple)`.
        elif are_systems(firsts) != are_systems(seconds):
            names_come_first = are_systems(firsts)
        elif are_criteria(firsts) != are_criteria(seconds):
            names_come_first = are_criteria(seconds)
        elif joint == JOINT:
            names_come_first = True
        else:
            continue
        names, measures = (firsts, seconds) if names_come_first else (seconds, firsts)
        if len(names) > 1:
            return Crossing(joint, end, names, measures, names_come_first)
    return None


def with_systems_pattern(
    sheet: Sheet, layout: Layout, mapping: Mapping[str, str]
) -> Mapping[str, str]:
    """The mapping, with the headers' pattern added if they plainly name the systems."""
    if layout not in (RATINGS, SCORES) or sheet.tool or mapping.get("system") == "":
        return mapping
    known = match_columns(sheet.header, layout, mapping)
    is_given = "system" in known or "value" in known or any(map(is_pattern, mapping.values()))
    if is_given or not names_inputs(sheet.header, known):
        return mapping
    headers = [one for one in headers_of_values(sheet, mapping) if not statistic_named(one)]
    if crossing := find_crossing(headers):
        is_plain = _names_systems(crossing, has_raters="rater" in known or layout is SCORES)
        pattern = crossing.pattern("system", _measure(layout)) if is_plain else ""
    else:
        is_plain = all(are_systems([one]) and not are_criteria([one]) for one in headers)
        pattern = "{system}" if is_plain and layout is RATINGS and len(headers) > 1 else ""
    return {**mapping, "value": pattern} if pattern else mapping


def pattern_advice(sheet: Sheet, layout: Layout, mapping: Mapping[str, str]) -> str:
    """For a sheet in which no systems were found. Empty if its headers suggest none."""
    crossing = find_crossing(headers_of_values(sheet, mapping))
    if not crossing or _has_third_part(crossing):
        return ""
    names, measures = (
        ", ".join(map(quoted, parts[:4])) for parts in (crossing.names, crossing.measures)
    )
    measure = _measure(layout)
    pattern, reverse = crossing.pattern("system", measure), crossing.pattern(measure, "system")
    advice = f'If {names} are systems, give --column "value={pattern}".'
    if crossing.joint == JOINT and not are_systems(crossing.names):
        advice += f' If {measures} are, give --column "value={reverse}".'
    if layout is RATINGS and not are_criteria(crossing.measures):
        advice += f" If {measures} are raters, write {{rater}} there in place of {{criterion}}."
    return advice


def _measure(layout: Layout) -> str:
    return "metric" if layout is SCORES else "criterion"


def _names_systems(crossing: Crossing, *, has_raters: bool) -> bool:
    if _has_third_part(crossing) or not are_systems(crossing.names):
        return False
    # Unless the raters are named elsewhere, the other parts may be their names.
    return are_criteria(crossing.measures) or (has_raters and not are_systems(crossing.measures))


def _has_third_part(crossing: Crossing) -> bool:
    """As in `q1 t5 [fluency]`, where one part may be the input."""
    if any(re.match(r"(?i)q?\d", part) for part in (*crossing.names, *crossing.measures)):
        return crossing.joint != JOINT
    sides = () if crossing.joint == JOINT else (crossing.names, crossing.measures)
    cuts = (cut for side in sides for cut in _splits(side))
    return any(len(firsts) > 1 and len(seconds) > 1 for *_, firsts, seconds in cuts)


def _splits(headers: Collection[str]) -> Iterator[tuple[str, str, list[str], list[str]]]:
    """Each joint that cuts most headers into two parts which occur in every combination."""
    for joint, end in _JOINTS:
        fitting = split_headers(f"{{a}}{joint}{{b}}{end}", headers).values()
        pairs = [parts for parts in fitting if not any(map(statistic_named, parts))]
        if len(pairs) < 2 or len(fitting) < len(headers) / 2:
            continue
        firsts, seconds = (list(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
        if len(firsts) * len(seconds) == len(pairs):
            yield joint, end, firsts, seconds

"""Reading a judge's reply. All that it states must agree, and nothing is guessed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from qgeval.judging import reply_prose
from qgeval.judging.reply_json import JsonObject, json_objects, json_statements
from qgeval.judging.statements import Statement, named_number
from qgeval.responses.criterion import Criterion

_BEFORE_AN_OPENING_ANSWER = re.compile(r"\W*(?:json\W*)?")


@dataclass(frozen=True)
class Reading:
    # That of one of the criterion's options. None if the reply names none, or several.
    number: int | None
    # The reason that it gave. For an unreadable reply, the whole of it.
    rationale: str = ""
    # Where the number stands in the reply.
    start: int | None = None


def read_reply(
    reply: str, criteria: Sequence[Criterion], *, is_cut_off: bool = False
) -> list[Reading]:
    """What it says on each criterion."""
    if is_cut_off:
        # A number at which the reply breaks off may be the start of another.
        reply = re.sub(r"\d+\Z", "", reply) + "…"
    elif len(criteria) == 1 and (number := named_number(reply, criteria[0])) is not None:
        digit = re.search(r"\d", reply)
        return [Reading(number, "", digit.start() if digit else None)]
    objects = list(json_objects(reply))
    readings = []
    for criterion in criteria:
        statements = _statements(reply, objects, criterion, criteria)
        firm = [one for one in statements if one.is_firm]
        if is_cut_off:
            # Any later number may be a step on the way to an answer that never came.
            firm = [one for one in firm if _BEFORE_AN_OPENING_ANSWER.fullmatch(reply, 0, one.begin)]
        numbers = {one.number for one in statements}
        if firm and len(numbers) == 1 and None not in numbers:
            readings.append(Reading(firm[-1].number, firm[-1].rationale, firm[-1].start))
        else:
            readings.append(Reading(None, reply))
    return readings


def _statements(
    reply: str, objects: Sequence[JsonObject], criterion: Criterion, criteria: Sequence[Criterion]
) -> list[Statement]:
    """Those of the JSON come last, so that it gives the rationale."""
    is_alone = len(criteria) == 1
    in_json = [one for it in objects for one in json_statements(reply, it, criterion, is_alone)]
    prose = _blanked(reply, (range(one.begin, one.end) for one in objects))
    rationale = reply
    if not is_alone:
        own = reply_prose.sections(prose, criterion, criteria)
        rationale = "\n".join(reply[part.start : part.stop] for part in own)
        prose = _blanked(prose, _gaps(own, len(prose)))
    in_prose = list(reply_prose.labelled_statements(prose, criterion))
    if is_alone and not in_json:
        in_prose = in_prose or reply_prose.unlabelled_statements(prose, criterion)
        in_prose += reply_prose.closing_statements(prose, criterion)
    in_prose = [replace(one, rationale=rationale.strip()) for one in in_prose]
    statements = _without_steps([*in_prose, *in_json])
    first = min((one.start for one in statements), default=len(reply))
    return [*statements, *reply_prose.afterthoughts(prose, criterion, first)]


def _without_steps(statements: list[Statement]) -> list[Statement]:
    """Scores for aspects do not contradict a verdict that follows them."""
    verdicts = (one.start for one in statements if one.is_firm and not one.is_partial)
    last = max(verdicts, default=0)
    return [one for one in statements if not one.is_partial or one.start > last]


def _blanked(text: str, parts: Iterable[range]) -> str:
    """With full stops in their place, which keep the positions and end any sentence."""
    letters = list(text)
    for part in parts:
        letters[part.start : part.stop] = "." * len(part)
    return "".join(letters)


def _gaps(parts: Sequence[range], length: int) -> Iterable[range]:
    return map(range, [0, *(one.stop for one in parts)], [*(one.start for one in parts), length])

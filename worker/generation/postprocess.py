"""Lafkiar and En Nahnahi's three repairs to a generated question."""

import re

from qgeval.languages import profile
from qgeval.specs.base import Language

_SPACE_BEFORE_CLOSING = re.compile(r" (?=[,;:!،؛)\]»”%]|\.(?!\w))")
_SPACE_AFTER_OPENING = re.compile(r"(?<=[(\[«“]) ")
_SPACED_QUOTATION = re.compile(r'" ?([^"]*?) ?"')
# A question mark inside quotation marks belongs to a title, as in: Who wrote "Why Me?"?
_UP_TO_QUESTION_MARK = re.compile(r'(?:"[^"]*"|“[^”]*”|«[^»]*»|《[^》]*》|「[^」]*」|[^?؟？])*')
_WHOLLY_QUOTED = re.compile(r'^["“«]([^"”»]*[?؟？]) ?["”»]')


def tidy(output: str, language: Language) -> str:
    """Tidy spaces, cut what follows the question mark, and add a missing one."""
    text = _WHOLLY_QUOTED.sub(r"\1", " ".join(output.split()))
    text = _UP_TO_QUESTION_MARK.findall(text)[0]
    text = _SPACE_AFTER_OPENING.sub("", _SPACE_BEFORE_CLOSING.sub("", text))
    text = _SPACED_QUOTATION.sub(r'"\1"', text).strip()
    # A closing full stop gives way to the question mark; that of "U.S." stays.
    if not re.search(r"\.\w\.$", text):
        text = text.rstrip(" .,;:!،؛。，；：！")
    return text and text + profile(language).text.question_mark

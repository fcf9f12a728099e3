"""Whether a column's name sounds like a criterion, or like the name of a rater."""

import re
from collections.abc import Collection

from qgeval.tables.source import quoted
from qgeval.tables.table import Table

# Parts of the words that criteria are named with, in any of our languages.
_LIKE_A_CRITERION = re.compile(
    r"fluen|relev|clar[ie]|clear|gram|natur|inform|qual|answer|respon|corre|coh?er|consist|conci"
    r"|adequ|overall|geral|err[o_]|use[f_]|util|fact|read|complet|simpl|score|rating|nota|label"
    r"|accept|valid|crit|ground|faith|bias|toxic|^[qc]_?\d|^ال"
    r"|(ity|lty|ety|ness|ble|ful|ncy|acy|nce|ion|ade|ncia|ção|[áaíi]vel)$"
)
# With fewer rows, the table is more likely an example than a study.
_FEWEST_ROWS = 10


def is_like_a_criterion(name: str) -> bool:
    return _LIKE_A_CRITERION.search(name) is not None


def refuse_people_as_criteria(table: Table, names: Collection[str], rows: int) -> None:
    """For a table with no raters, where `Ana` and `Rui` look just as `Style` and `Depth` do."""
    if len(names) < 2 or rows < _FEWEST_ROWS:
        return
    if pattern := _pattern_of_people(names):
        shown = ", ".join(map(quoted, list(names)[:4]))
        raise table.error(
            f"names no raters, so the columns {shown} may be raters or criteria.",
            hint=f'For raters, give --column "value={pattern}". For criteria, give --criteria.',
        )


def _pattern_of_people(names: Collection[str]) -> str:
    """The pattern that would read these headers as raters. Empty if they are plainly criteria."""
    halves = [name.split("_", 1) for name in names]
    if all(len(parts) == 2 for parts in halves):
        starts, ends = map(set, zip(*halves, strict=True))
        has_every_pair = len(starts) * len(ends) == len(names)
        if has_every_pair and _are_criteria(starts) and _are_people(ends):
            return "{criterion}_{rater}"
        if has_every_pair and _are_people(starts) and _are_criteria(ends):
            return "{rater}_{criterion}"
    phrases = [name for name in names if re.search(r"\w{3}_\w{3}", name)]
    return "{rater}" if _are_people(names) and len(phrases) < len(names) / 2 else ""


def _are_criteria(names: Collection[str]) -> bool:
    return sum(map(is_like_a_criterion, names)) >= len(names) / 2


def _are_people(names: Collection[str]) -> bool:
    return len(names) > 1 and not _are_criteria(names)

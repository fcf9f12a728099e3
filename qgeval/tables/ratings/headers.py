"""What the headers of a ratings table say about its columns."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from qgeval.specs.metrics import METRICS
from qgeval.tables.columns import RATINGS, fold, header_words, is_bookkeeping
from qgeval.tables.names import is_like_a_numbering, is_like_an_id
from qgeval.tables.source import quoted
from qgeval.tables.stacking import StackedColumn, stack
from qgeval.tables.table import Table, make_table

# The name of a criterion that the file does not name.
_UNNAMED_CRITERION = "rating"
_METRIC = re.compile(
    r"(.*_)?((sacre|self_?|q_?)?bleu|rouge(l|lsum|w)?|meteor|bert_?score|bleurt|bart_?score|chrf"
    r"|cider|nist|lepor|h?ter|[wc]er|comet|mover_?score|rquge|perplexity|ppl"
    r"|edit_distance|levenshtein)([\d_+].*)?|loss|em|exact_match|f1"
)
_NOT_A_RATING = re.compile(
    r"(.*_)?(latitude|longitude|lat|lon|lng|ip|age|gender|sex|rt|reaction_time|elapsed|consent"
    r"|trial|session|golden|is_gold|tainted|passed_checks?|idade|sexo|gênero|العمر|الجنس)"
    r"|(block|list|page|attempt|round|wave|version|year|bloco|página|rodada)(_?(no|num|number))?"
    r"|(word|token|char)_?count|(n|num)_(words|tokens|chars)"
    r"|(rt|time|duration|elapsed|attention_check|trial)_.*"
    r"|(.*_)?(sd|std|stdev|se|n)|(n|num)_(raters|ratings|annotators)"
)
_RATER = (
    r"(?:rater|annotator|worker|judge|coder|evaluator|reviewer|expert"
    r"|avaliador|anotador|(?:ال)?مقيم)"
)
_ONE_RATER = rf"(?P<rater>{_RATER}(?:_?\d+|_[a-z])|(?:r|w|j|ann)_?\d+)"
_RATER_HEADERS = (
    re.compile(rf"{_ONE_RATER}(?:_(?P<criterion>.+))?"),
    re.compile(rf"(?P<criterion>.+)_{_ONE_RATER}"),
    re.compile(r"(?P<criterion>rating|score|nota)_?(?P<rater>\d+)"),
)
_NUMBERED = re.compile(r"(?P<stem>.*[^\W\d_]{3})(?P<joint>[ _.-]?)\d{1,2}")
_NUMBERED_CRITERIA = {"criterion", "criteria", "question", "aspect", "dimension", "critério"}


def criterion_name(header: str) -> str:
    return re.sub(r"\s+", "_", header).lower()


def is_metric(header: str) -> bool:
    # People also rate such things as the toxicity or the length that our metrics are named after.
    is_ours = header in METRICS and "_" in header
    return is_ours or _METRIC.fullmatch(header_words(header)) is not None


def is_never_a_criterion(header: str) -> bool:
    if is_bookkeeping(header) or (is_like_a_numbering(header) and not is_like_an_id(header)):
        return True
    return _NOT_A_RATING.fullmatch(header_words(header)) is not None


def with_further(table: Table, headers: Iterable[str]) -> Table:
    """The table with these columns as further ones, even if we have a use for their names."""
    wanted = set(map(fold, headers))
    freed = {
        name: position
        for name, position in table.known.items()
        if fold(table.header[position]) in wanted
        and name not in ("input_id", "system", "rater", "criterion", "value")
    }
    known = {name: position for name, position in table.known.items() if name not in freed}
    further = table.further | {table.header[position]: position for position in freed.values()}
    return replace(table, known=known, further=further)


def with_raters_stacked(table: Table, mapping: Mapping[str, str], named: Iterable[str]) -> Table:
    """Columns such as `rater1` or `fluency_rater1` become rows, unless an option `named` them."""
    if "rater" in table.known:
        return table
    taken = set(map(fold, named))
    columns = {name: at for name, at in table.further.items() if fold(name) not in taken}
    found = [
        StackedColumn(position, "value", parts)
        for header, position in columns.items()
        if (parts := _rater_and_criterion(header)) and not is_never_a_criterion(header)
    ]
    if len({column.parts["rater"] for column in found}) < 2:
        _refuse_numbered(table, columns)
        return table
    if "criterion" in table.known:
        found = [replace(column, parts={"rater": column.parts["rater"]}) for column in found]
    table.notes["columns read as one rater's ratings each"] += len(found)
    stacked = make_table(stack(table.sheet, found), RATINGS, mapping, Counter())
    return replace(stacked, notes=table.notes)


def _rater_and_criterion(header: str) -> dict[str, str] | None:
    for pattern in _RATER_HEADERS:
        if found := pattern.fullmatch(header_words(header)):
            return {"rater": found["rater"], "criterion": found["criterion"] or _UNNAMED_CRITERION}
    return None


def _refuse_numbered(table: Table, headers: Collection[str]) -> None:
    """`fluency_1` and `fluency_2` may be two raters' ratings, or two criteria."""
    first_of_stem: dict[str, str] = {}
    for header in headers:
        found = _NUMBERED.fullmatch(header)
        if not found or is_metric(header) or is_never_a_criterion(found["stem"]):
            continue
        stem, joint = found["stem"], found["joint"]
        first = first_of_stem.setdefault(stem, header)
        if first != header and stem.lower() not in _NUMBERED_CRITERIA:
            advice = _advice_on_raters(stem, joint, headers)
            raise table.error(
                f"{quoted(first)} and {quoted(header)} may be two raters or two criteria.",
                hint=f"For raters, {advice}. For criteria, give --criteria.",
            )


def _advice_on_raters(stem: str, joint: str, headers: Collection[str]) -> str:
    if joint:
        return f'give --column "value={{criterion}}{joint}{{rater}}"'
    # No pattern can cut a header that has nothing between its parts.
    stems = {found["stem"] for found in map(_NUMBERED.fullmatch, headers) if found}
    if len(stems) > 1:
        return f'write their headers as "{stem} rater 1"'
    return f'give --column "value={stem}{{rater}}"'

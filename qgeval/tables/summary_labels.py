"""The words that label means, totals or deviations, and whether the numbers bear them out."""

import re
from collections.abc import Collection, Iterable, Sequence
from math import isfinite, sqrt
from statistics import median, multimode
from unicodedata import normalize

from qgeval.tables.cells import to_number
from qgeval.tables.columns import unmarked

_LONGEST_LABEL = 60
# An id such as `7` or `q7`, but not the label `Mean(1-5)`.
CODE = re.compile(r"[^\s(\d]*\d[^\s(]*")
STATISTICS = {
    "mean": r"means?|averages?|avg|medias?|(ال)?(متوسط(الحسابي)?|معدل)",
    "median": r"medians?|medianas?|(ال)?وسيط",
    "sum": r"(sub)?totals?|totais|sum|soma|(ال)?(مجموع|اجمالي)",
    "spread": r"sd|std|stdev|(standard|std|st)dev(iation)?|desviopadrao|desvio|se|dp"
    r"|variance|variancia|(ال)?انحراف((ال)?معياري)?",
    "count": r"n|count|contagem|العدد",
    "mode": r"mode|moda",
    "min": r"min|minimum|minimo|الادنى",
    "max": r"max|maximum|maximo|الاعلى",
}
# A total counts as one, since it says the same.
AVERAGES = frozenset(("mean", "median", "sum"))
_HEADINGS = {"overall", "summary", "all", "geral", "resumo", "todos", "الملخص", "ملخص", "الكل"}
_FILLERS = {
    *_HEADINGS,
    *("grand", "of", "for", "per", "by", "score", "scores", "rating", "ratings", "system"),
    *("final", "de", "do", "da", "das", "por", "notas", "sistema", "العام", "الكلي", "الدرجات"),
}
_STATISTIC = re.compile("|".join(f"(?P<{name}>{words})" for name, words in STATISTICS.items()))


def statistic_named(name: str) -> str:
    """Empty for any other name. `SD` and `Max` may be people, so only numbers can settle it."""
    found = _STATISTIC.fullmatch(re.sub(r"[.:]", "", unmarked(name)))
    return str(found.lastgroup) if found else ""


def statistics_in(cell: str, system_words: Collection[str] = ()) -> list[str]:
    """Of a label such as `Std. dev.`, `Média geral` or `Average for T5`, but not `Total Recall`."""
    if len(cell) > _LONGEST_LABEL or CODE.fullmatch(cell):
        return []
    words = words_of(cell)
    core = [word for word in words if word not in _FILLERS and word not in system_words]
    if not core:
        return [] if _HEADINGS.isdisjoint(words) else ["mean", "sum"]
    named = [whole] if (whole := statistic_named("".join(core))) else [*map(statistic_named, core)]
    return named if all(named) else []


def averages_mentioned(name: str) -> list[str]:
    """As in `Média do modelo`, but also in `mean-pool`, so the numbers must bear it out."""
    words = re.findall(r"[^\W\d_]+", normalize("NFC", name[:_LONGEST_LABEL]))
    return [named for named in map(statistic_named, words) if named in AVERAGES]


def words_of(cell: str) -> list[str]:
    """Without what stands in brackets, as in `Mean (1-5)`."""
    return list(map(unmarked, re.findall(r"[^\s.,:;/±=]+", re.sub(r"\([^()]*\)", " ", cell))))


def is_statistic_of(cell: str, others: Iterable[str], statistics: Iterable[str]) -> bool:
    """Up to the rounding of the cell's last digit."""
    values, given = list(numbers_in(others)), to_number(cell)
    if given is None or (count := len(values)) < 2:
        return False
    mean = sum(values) / count
    squares = sum((value - mean) * (value - mean) for value in values)
    variances = [squares / count, squares / (count - 1), squares / (count - 1) / count]
    results: dict[str, list[float]] = {
        "mean": [mean],
        "median": [median(values)],
        "sum": [sum(values)],
        "spread": [*map(sqrt, variances), *variances[:2]],
        "count": [count],
        "mode": multimode(values),
        "min": [min(values)],
        "max": [max(values)],
    }
    decimals = len(re.split(r"[.,\u066b]", f"{cell.strip()}.")[1])
    tolerance = 0.5 * 10 ** -min(max(decimals, 1), 6) + 1e-9
    return any(abs(given - one) <= tolerance for name in statistics for one in results[name])


def summarises(name: str, cells: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether a column holds, row by row, what its name says of the other columns."""
    if not (statistic := statistic_named(name)) or not others:
        return False
    if has_fractions(cells) and not any(map(has_fractions, others)):
        return True
    rows = [row for row in zip(cells, *others, strict=False) if len([*numbers_in(row)]) > 2]
    return bool(rows) and all(is_statistic_of(cell, rest, [statistic]) for cell, *rest in rows)


def has_fractions(cells: Iterable[str]) -> bool:
    """Halves do not count, since raters give them."""
    return any(value % 0.5 for value in numbers_in(cells))


def numbers_in(cells: Iterable[str]) -> Iterable[float]:
    return (value for value in map(to_number, cells) if value is not None and isfinite(value))

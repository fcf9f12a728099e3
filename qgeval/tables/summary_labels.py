"""The words with which people label a row or a column of means, totals or deviations."""

import re
from collections.abc import Collection

from qgeval.tables.columns import fold, unmarked

_LONGEST_LABEL = 60
_STATISTIC = re.compile(
    r"means?|averages?|avg|medians?|(sub)?totals?|totais|sum|soma|medias?|medianas?"
    r"|sd|std|stdev|(standard|std|st)dev(iation)?|desviopadrao|desvio|variance|variancia"
    r"|(ال)?(متوسط(الحسابي)?|معدل|وسيط|مجموع|اجمالي|انحراف((ال)?معياري)?)"
)
_ALSO_NAMES = {
    *("sd", "se", "dp", "n", "count", "contagem", "العدد", "media", "sum", "soma", "mode", "moda"),
    *("min", "max", "minimum", "maximum", "minimo", "maximo", "الادنى", "الاعلى"),
}
_HEADINGS = {"overall", "summary", "geral", "resumo", "الملخص", "ملخص"}
_FILLERS = {
    *_HEADINGS,
    *("grand", "all", "of", "for", "per", "by", "score", "scores", "rating", "ratings", "system"),
    *("final", "de", "do", "da", "das", "por", "notas", "sistema", "العام", "الكلي", "الدرجات"),
}


def is_a_statistic(name: str) -> bool:
    return _STATISTIC.fullmatch(re.sub(r"[.:]", "", unmarked(name))) is not None


def is_summary_label(cell: str, system_words: Collection[str] = ()) -> bool:
    """Such as `Mean`, `Std. dev.`, `Média geral` or `Average for T5`, but not `Total Recall`."""
    if len(cell) > _LONGEST_LABEL or cell.isdigit():
        return False
    words = words_of(cell)
    core = [word for word in words if word not in _FILLERS and word not in system_words]
    if not core:
        return not _HEADINGS.isdisjoint(words)
    return _is_label_word("".join(core)) or all(map(_is_label_word, core))


def may_be_a_name(label: str) -> bool:
    """`Max` and `SD` may also be raters or ids."""
    return fold(label) in _ALSO_NAMES


def words_of(cell: str) -> list[str]:
    """Without what stands in brackets, as in `Mean (1-5)`."""
    return list(map(unmarked, re.findall(r"[^\s.,:;/±=]+", re.sub(r"\([^()]*\)", " ", cell))))


def _is_label_word(word: str) -> bool:
    return is_a_statistic(word) or word in _ALSO_NAMES

"""Whether a criterion's name says that it measures a fault, so that lower may be better."""

import re

from qgeval.tables.columns import header_words, unmarked

# All are written without accents or hamzas. A stem may stand anywhere, as in `haserror`.
_STEMS = (
    r"(?<!\bt)error|erroneous|mistake|toxic|hallucinat|ambig|redundan|repetit|offensiv|harmful"
    r"|mislead|misspel|contradict|violation|omission|disfluen|nonsens|problematic|profan|confus"
    r"|alucin|ofensiv|contradi[ct]|\bomiss|violac|defeit|prejudicial|enviesad|sesg"
    r"|خطا(?!ب)|خاطي|غلط|اغلاط|هلوس|غموض|غامض|تحيز|تكرار|تناقض|عيوب|ركاكة|مضلل"
    r"|错误|幻觉|歧义|毒性|偏见"
)
_WORDS = (
    r"bias(ed|es)?|faults?|faulty|flaw(s|ed)?|defects?|typos?|wrong|bad|harms?|unsafe|issues?"
    r"|has problem|problems|vague(ness)?|leak(s|ed|age)?|severity|off topic"
    r"|erros?|errad[oa]s?|falhas?|fallos?|problemas|vies(es)?|gravidade"
    r"|(ال)?(سمية|مسيء|مسيية|سام|سامة|ضار|ضارة|عيب|لبس)"
)
_VIRTUES = (
    r"clear|grammatical|answerab|relevan|correct|coheren|consisten|natural|fluent|faithful|accura"
    r"|appropriate|acceptab|complet|valid|supported|corre[tc]|coeren|gramatical|respondivel|adequa"
    r"|واضح|الوضوح|صحيح|مناسب|مفهوم|قابل"
)
_NOT = r"\b(un|in|ir|non ?|not ?|nao |غير |عدم )"
_FAULT = re.compile(rf"{_STEMS}|\b({_WORDS})\b|{_NOT}({_VIRTUES})")
# "No. of errors" counts them.
_DENIAL_BEFORE = re.compile(
    r"\b(un|non|no|not)$|\b((?<!yes )no(?! of\b)|non|not|without|free|absence|lacks?|avoids?"
    r"|sem|nao|livre|ausencia|isent[oa]|sin|libre|بدون|دون|بلا|لا|غير|عدم|(ال)?خلو|خال[يوة]*)\b|无|没有"
)
_DENIAL_AFTER = re.compile(r"\w*( ?free|less)(ness)?\b")


def names_a_fault(criterion: str) -> bool:
    """True of `has_error` and `unclear`, but not of `error_free` or `no_errors`."""
    spaced = " ".join(map(unmarked, header_words(criterion).split("_")))
    words = re.sub(r"[\W\d]+", " ", spaced)
    found = _FAULT.search(words)
    if found is None:
        return False
    before, after = words[: found.start()], words[found.end() :]
    return not (_DENIAL_BEFORE.search(before) or _DENIAL_AFTER.match(after))

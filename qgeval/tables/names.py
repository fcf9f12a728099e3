"""What a header, a title or a label sounds like, in English, Portuguese or Arabic."""

import re
from collections.abc import Callable, Collection
from unicodedata import normalize

from qgeval.tables.columns import header_words, unmarked

# Parts of the words that criteria are named with.
_CRITERION = re.compile(
    r"fluen|relev|clar[ie]|clear|gram|natur|inform|qual|answer|respon|corre|coh?er|consist|conci"
    r"|adequ|overall|geral|err[o_]|use[f_]|util|fact|read|complet|simpl|score|rating|nota|label"
    r"|accept|valid|crit|ground|faith|bias|toxic|^[qc]_?\d"
    r"|طلاق|سلاس|وضوح|صلة|ملاءم|ارتباط|جودة|صحة|دقة|سلامة|قابلي|[إا]جابة|اتساق|تماسك|[إا]يجاز|صعوبة"
    r"|(ity|lty|ety|ness|ble|ful|ncy|acy|nce|ion|ade|ncia|ção|[áaíi]vel)$"
)
_SYSTEM = re.compile(
    r"t5|gpt|llama|mistral|gemini|gemma|qwen|deepseek|pegasus|prophetnet|unilm|seq2seq|sabia"
    r"|baseline|finetun|(zero|few)shot|system|sistema|model|نظام|نموذج"
    r"|^(m|ara)?bart(base|large|$)|^(ours|proposed|human|humano|reference|gold|greedy|beams?)$"
)
ADDRESS = re.compile(r"[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,}")
_WORK = re.compile(
    r"ratings?|eval(uations?)?|annotations?|results?|responses?|scores?|labels?|data|form|template"
    r"|study|survey|questions|(avali|anot)ac(ao|oes)|resultados?|respostas|notas|dados|perguntas"
    r"|(ال)?(تقييم(ات)?|نتايج|بيانات|اجابات|اسيلة)"
)
_BATCH = re.compile(
    r"(sheet|planilha|folha|(ال)?ورقة|round|rodada|(ال)?جولة|batch|lote|(ال)?دفعة|part|parte"
    r"|(ال)?جزء|day|dia|week|semana|wave|phase|fase|session|sessao|block|bloco|pilot|piloto|main)\d*"
    r"|\d{6,8}"
)
_NUMBER = r"(#|no|nr|num|number|n\.?[º°]|numero|idx|index)\.?"
_ID = re.compile(
    r"(item|group|question|prompt|segment|seg|sentence|sent|source|example|sample|instance|input"
    rf"|pair|stimulus|mr)\.?(id|{_NUMBER})|item|example|sample|instance|stimulus"
    r"|(ال)?(بند|عنصر)"
)
_NUMBERING = re.compile(
    rf"q\.?(#|no|nr|num|number)\.?|{_NUMBER}(d[aeo](pergunta|questao|item))?"
    r"|(pergunta|questao)(n\.?[º°]|#)|(ال)?رقم(السوال|البند)?|م"
)


def is_like_a_criterion(name: str) -> bool:
    """Enough to leave a column a criterion, which most Arabic ones with the article are."""
    return name.startswith("ال") or _CRITERION.search(name) is not None


def are_criteria(names: Collection[str]) -> bool:
    return _half_are(names, lambda name: _CRITERION.search(header_words(name)))


def are_systems(names: Collection[str]) -> bool:
    return _half_are(names, lambda name: _SYSTEM.search(unmarked(name)))


def has_address(name: str) -> bool:
    return ADDRESS.search(name) is not None


def is_like_a_task(stem: str) -> bool:
    """Such as `ratings` or `day1`, where a file's name says what it holds and not whose it is."""
    words = re.findall(r"[^\W\d_]+", normalize("NFC", stem))
    return is_like_a_batch(stem) or any(_WORK.fullmatch(unmarked(word)) for word in words)


def is_like_a_batch(name: str) -> bool:
    """Such as `Sheet2` or `round 1`, which name a part of the work, and no rater or system."""
    return _BATCH.fullmatch(unmarked(name)) is not None


def is_like_an_id(header: str) -> bool:
    return _ID.fullmatch(unmarked(header)) is not None


def is_like_a_numbering(header: str) -> bool:
    """Such as `Q#` or `Nº`, which may number the inputs or only the rows."""
    return is_like_an_id(header) or _NUMBERING.fullmatch(unmarked(header)) is not None


def names_inputs(header: Collection[str], known: Collection[str]) -> bool:
    """Whether a table with our `known` columns says what each of its rows is about."""
    has_keys = any(name in known for name in ("input_id", "context", "question"))
    return has_keys or any(map(is_like_a_numbering, header))


def _half_are(names: Collection[str], test: Callable[[str], object]) -> bool:
    return sum(bool(test(name)) and not has_address(name) for name in names) >= len(names) / 2

"""The columns of each kind of table, and how a file's headers are matched to them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import combining, normalize

from qgeval.tables.cells import CellError
from qgeval.tables.mapping import SHEET, is_pattern, is_question, is_skip, names_in

Synonyms = Mapping[str, Sequence[str]]

_GENERATED = (
    *("generated_question", "predicted_question", "prediction", "pred", "hypothesis"),
    *("candidate", "generated", "generation", "output"),
    *("pergunta gerada", "questão gerada", "السؤال المولد", "سؤال مولد"),
)
_GOLD = (
    *("references", "reference_1", "reference_question", "gold_question", "ref", "gold"),
    *("pergunta de referência", "questão de referência", "السؤال المرجعي", "سؤال مرجعي"),
)
_QUESTION = ("question", "pergunta", "questão", "السؤال", "سؤال")
_GROUPS: Synonyms = {
    "input_id": ("id", "instance_id", "example_id", "sample_id", "qid", "identificador", "المعرف"),
    "passage_id": ("paragraph_id", "context_id"),
    "document_id": ("doc_id", "article_id", "title"),
}
_TEXTS: Synonyms = {
    "context": (
        *("passage", "paragraph", "text", "contexto", "texto", "trecho", "passagem", "parágrafo"),
        *("السياق", "النص", "الفقرة", "سياق", "نص", "فقرة"),
    ),
    "answer": ("answer_text", "answers", "resposta", "الإجابة", "الجواب"),
    "answer_start": ("answer_offset",),
    "reference": (*_GOLD, "target", "referência"),
}
_KEYS: Synonyms = {
    **_GROUPS,
    "system": ("model", "system_name", "model_name", "sistema", "modelo", "النظام", "النموذج"),
    "rank": (),
}
_ITEMS: Synonyms = {
    **_KEYS,
    **_TEXTS,
    "question": (*_GENERATED, *_QUESTION),
    "status": (),
    "reason": (),
    "raw": (),
}
_RATERS = ("annotator", "worker", "participant", "judge", "evaluator", "coder", "reviewer")


@dataclass(frozen=True)
class Layout:
    """A kind of table: our column names, each with the headers that are taken for it."""

    name: str
    required: tuple[str, ...]
    synonyms: Synonyms
    # Columns that may be absent although mapped: the mapping may be for a command's other files.
    incidental: tuple[str, ...] = ()
    # Required columns that the reader makes up if no sheet has them.
    can_be_made: tuple[str, ...] = ()


INPUTS = Layout(
    "inputs",
    ("context",),
    {
        **_GROUPS,
        **_TEXTS,
        "reference": (*_TEXTS["reference"], *_QUESTION, "questions"),
        "is_impossible": (),
    },
)
PREFERENCES = Layout(
    "preferences",
    ("context", "chosen", "rejected"),
    {**INPUTS.synonyms, "chosen": (), "rejected": ()},
)
_RIGHT_ANSWER = (
    "correct_answer",
    "right_answer",
    "resposta correta",
    "gabarito",
    "الإجابة الصحيحة",
)
ITEMS = Layout(
    "items",
    ("context", "question"),
    {**_ITEMS, "answer": (*_TEXTS["answer"], *_RIGHT_ANSWER), "is_impossible": ()},
    can_be_made=("context",),
)
RATINGS = Layout(
    "ratings",
    ("input_id", "system"),
    {
        **_ITEMS,
        "rater": (
            "rater_id",
            *(f"{word}{end}" for word in _RATERS for end in ("", "_id", "_name")),
            *("rater_name", "prolific_pid", "prolific_id", "user_id", "username", "subject_id"),
            *("respondent", "respondent_id", "labeler", "labeller", "turker"),
            *("avaliador", "avaliadora", "anotador", "participante", "المقيم", "المشارك", "المحكم"),
        ),
        "criterion": ("criteria", "dimension", "aspect", "variable", "critério", "المعيار"),
        "value": ("rating", "score", "valor", "nota", "avaliação", "التقييم"),
        "question_id": (),
        "counts": (),
    },
    incidental=tuple(_ITEMS),
    can_be_made=("input_id",),
)
SCORES = Layout(
    "scores",
    ("input_id", "system"),
    {
        **_ITEMS,
        "input_id": (*_GROUPS["input_id"], "item", "item_id", "q#", "nº", "n.º", "رقم"),
        "metric": (),
        "value": ("score",),
    },
    incidental=(*_ITEMS, "value"),
)
_JUDGEMENTS: Synonyms = {
    **_GROUPS,
    # Beside a prompt, `id` numbers the pairs or the rows.
    "input_id": ("prompt_id", "question_id", "prompt", *_GROUPS["input_id"]),
    "rater": RATINGS.synonyms["rater"],
    "criterion": RATINGS.synonyms["criterion"],
    "counts": (),
    "reason": (),
}
COMPARISONS = Layout(
    "comparisons",
    ("input_id", "system_a", "system_b", "winner"),
    {
        **_JUDGEMENTS,
        "system_a": ("left", "model_a", "system_1", "model_1", "sistema A", "modelo A", "النظام أ"),
        "system_b": (
            "right",
            "model_b",
            "system_2",
            "model_2",
            "sistema B",
            "modelo B",
            "النظام ب",
        ),
        "winner": ("preference", "preferred", "vencedor", "الفائز"),
        "rank_a": (),
        "rank_b": (),
        "task_id": (),
    },
)
# These tell a table of comparisons from one of ratings.
COMPARISON_COLUMNS = frozenset(("system_a", "system_b", "winner"))
RANKINGS = Layout(
    "rankings",
    ("input_id", "system", "place"),
    {
        **_JUDGEMENTS,
        "system": _KEYS["system"],
        **dict.fromkeys(("task_id", "place", "rank", "position_shown"), ()),
    },
)

_LAYOUTS = (INPUTS, PREFERENCES, RATINGS, SCORES, COMPARISONS, RANKINGS)
OUR_NAMES = {name for layout in _LAYOUTS for name in layout.synonyms}
_FURTHER_REFERENCE = re.compile(r"(?:ref|references?|referencequestion)(\d{1,3})")
_FURTHER_QUESTION = re.compile(r"questions?(\d{1,3})")
_BOOKKEEPING = re.compile(
    r"(.*_)?(id|pid|uuid|comments?|notes?|remarks?|seconds|secs|ms|duration|date|timestamp)"
    r"|(start|end|submit|response|lead|work|completion|last_modified)?_?time(_spent|_taken)?"
    r"|index|idx|row|line|no|#|position|order|batch|seed|fold|split|file"
    r"|signature|(created|updated|started|submitted|rated|finished)(_at)?"
    r"|comentários?|observações|tempo|ملاحظات|.*_original"
)


def fold(header: str) -> str:
    """`Input ID`, `inputId` and `input_id` are one header."""
    return re.sub(r"[\s_\-\ufeff\u200e\u200f]+", "", normalize("NFC", header)).casefold()


@lru_cache(maxsize=1024)
def unmarked(header: str) -> str:
    """People often leave accents and hamzas out of a header, or add vowel signs."""
    return "".join(c for c in normalize("NFD", fold(header)) if not combining(c))


def is_reference(name: str) -> bool:
    return re.fullmatch(r"reference(_\d+)?", name) is not None


def check_mapping(mapping: Mapping[str, str]) -> None:
    for ours in mapping:
        if not (ours in OUR_NAMES or ours == SHEET or _fits_any_table(ours)):
            names = ", ".join(sorted(OUR_NAMES))
            raise CellError(
                f'the column mapping names "{ours}", which is neither a pattern such as '
                f"{{dataset}}_{{system}} nor one of: {names}, sheet, skip."
            )
    given = Counter(name for ours, theirs in mapping.items() if theirs for name in names_in(ours))
    for name, count in given.items():
        if count > 1:
            raise CellError(f'the column mapping gives "{name}" twice.')
    for theirs, count in Counter(fold(v) for k, v in mapping.items() if is_pattern(k)).items():
        if count > 1:
            raise CellError(f'the column mapping splits "{theirs}" twice.')


def _fits_any_table(ours: str) -> bool:
    return is_reference(ours) or is_skip(ours) or is_question(ours) or is_pattern(ours)


def match_columns(
    header: Sequence[str], layout: Layout, mapping: Mapping[str, str]
) -> dict[str, int]:
    """The position of each of our columns: by `mapping`, else by name, else by synonym.

    One mapping may serve several files, so an entry whose header is absent is passed over.
    A name mapped to "" is not read. A pattern, and our names in it, stand at the joined column.
    """
    free: dict[str, int] = {}
    for position, cell in enumerate(header):
        free.setdefault(fold(cell), position)
    free.pop("", None)
    found: dict[str, int] = {}
    for ours, theirs in mapping.items():
        if fold(theirs) in free and (ours in layout.synonyms or _fits_any_table(ours)):
            names = [ours, *(name for name in names_in(ours) if name in layout.synonyms)]
            found |= dict.fromkeys(names, free[fold(theirs)])
    free = {unmarked(key): at for key, at in reversed(free.items()) if at not in found.values()}

    def take(ours: str, candidates: Sequence[str]) -> None:
        if ours not in found and mapping.get(ours) != "":
            for key in map(unmarked, candidates):
                if key in free:
                    found[ours] = free.pop(key)
                    return

    for ours in layout.synonyms:
        take(ours, [ours])
    for ours, synonyms in layout.synonyms.items():
        take(ours, synonyms)
    for key in sorted(free, key=free.__getitem__):
        further = _FURTHER_REFERENCE.fullmatch(key)
        if layout is INPUTS:
            further = further or _FURTHER_QUESTION.fullmatch(key)
        if further:
            take(f"reference_{int(further[1])}", [key])
    return found


def check_question(
    header: Sequence[str], found: Mapping[str, int], mapping: Mapping[str, str]
) -> None:
    """Beside a `prediction`, a `question` is as likely the reference as the item."""
    if (
        "question" in mapping
        or "reference" in found
        or fold(header[found["question"]]) != "question"
    ):
        return
    for position, cell in enumerate(header):
        if unmarked(cell) in map(unmarked, _GENERATED) and position not in found.values():
            raise CellError(
                f'either "question" or "{cell}" may hold the generated questions.',
                f"Say which, such as --column question={cell} --column reference=question.",
            )


def is_bookkeeping(header: str) -> bool:
    """Whether a column holds ids, times or remarks, and so is no criterion or metric."""
    return _BOOKKEEPING.fullmatch(header_words(header)) is not None


def header_words(header: str) -> str:
    """`ReactionTime` and `Reaction time (ms)` as `reaction_time` and `reaction_time_ms`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s.:()\[\]\-]+", "_", header).lower().strip("_")

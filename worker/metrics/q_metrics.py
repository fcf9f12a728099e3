"""Nema and Khapra's (2018) answerability, which turns an overlap metric into its Q- variant.

Their script differs from their paper's formulas. Published figures come from the script, so this
follows it.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

import regex
from sacrebleu.metrics.bleu import BLEU

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.text.question_types import is_question_word
from qgeval.text.stopwords import is_stop_word
from qgeval.text.tokens import cased_words, normalise

# As they tuned them on SQuAD.
WEIGHTS = {"name": 0.41, "content": 0.36, "question": 0.20, "function": 0.03}
DELTA = 0.66
Q_VARIANT = f"authors-script|weights:{','.join(map(str, WEIGHTS.values()))}|delta:{DELTA}"
Q_BLEU_VARIANT = "case:lower|smooth:none|eff:yes"

# Close to the Penn Treebank's tokens without punctuation, which the script gets from Java.
_TOKEN = regex.compile(r"'s|\w+(?:[-.,/]\w+)*")

# The words of each kind, separated by spaces.
Kinds = Mapping[str, str]


def q_metric(base: float, text: str, references: tuple[str, ...], language: Language) -> float:
    return DELTA * _answerability(text, references, language) + (1 - DELTA) * base


def q_bleu_base(text: str, references: Sequence[str], language: Language, order: int) -> float:
    """The script's BLEU ignores case and punctuation, and is not smoothed."""
    theirs = [_tokens(_pieces(reference, language)) for reference in references]
    return _bleu(_tokens(_pieces(text, language)), theirs, order)


@lru_cache(maxsize=16)
def _answerability(text: str, references: Sequence[str], language: Language) -> float:
    ours = _kinds(text, language)
    if not any(ours.values()):
        return 0.0
    return max(_agreement(ours, _kinds(reference, language)) for reference in references)


def _agreement(ours: Kinds, theirs: Kinds) -> float:
    return sum(weight * _f1(ours[kind], theirs[kind]) for kind, weight in WEIGHTS.items())


def _f1(ours: str, theirs: str) -> float:
    """Of BLEU-1 in both directions. It is 1 where both sides lack a kind of word."""
    if ours == theirs:
        return 1.0
    precision, recall = _bleu(ours, [theirs], 1), _bleu(theirs, [ours], 1)
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _kinds(text: str, language: Language) -> Kinds:
    """A word may be of several kinds, as the "The" that opens a title is."""
    pieces = _pieces(text, language)
    asking = _asking(pieces, language)
    opens_by_asking = pieces[:1] == asking[:1]
    names = [piece for piece in pieces[opens_by_asking:] if piece[0].isupper()]
    function = [piece for piece in pieces if _is_function_word(piece, language)]
    others = {*asking, *function}
    content = [piece for piece in pieces if piece not in others and not piece[0].isupper()]
    kinds = {"name": names, "content": content, "question": asking, "function": function}
    return {kind: _tokens(found) for kind, found in kinds.items()}


def _pieces(text: str, language: Language) -> list[str]:
    """The script splits at spaces only, so that for it "what?" is not a question word."""
    if profile(language).text.q_question_words:
        return normalise(text, language).split()
    return cased_words(text, language)


def _asking(pieces: list[str], language: Language) -> list[str]:
    rules = profile(language).text
    found = []
    for place, piece in enumerate(pieces):
        if rules.q_question_words:
            asks = piece.lower() in rules.q_question_words
        else:
            asks = is_question_word(piece, language, first=place == 0)
        if asks:
            length = 2 if piece.lower() in rules.q_words_with_next else 1
            found += pieces[place : place + length]
    return found


def _is_function_word(piece: str, language: Language) -> bool:
    if listed := _script_stop_words(language):
        return piece.lower() in listed
    return is_stop_word(piece, language) and not is_question_word(piece, language, first=False)


@cache
def _script_stop_words(language: Language) -> set[str]:
    return set(profile(language).text.q_stop_words.split())


def _tokens(pieces: list[str]) -> str:
    return " ".join(_TOKEN.findall(" ".join(pieces).lower()))


def _bleu(text: str, references: list[str], order: int) -> float:
    return min(1.0, float(_bleu_metric(order).sentence_score(text, references).score) / 100)


@cache
def _bleu_metric(order: int) -> BLEU:
    return BLEU(tokenize="none", smooth_method="none", effective_order=True, max_ngram_order=order)

"""Numbers that a question, its passage and its answer give without a model or a reference."""

from collections.abc import Iterable
from functools import lru_cache
from math import log1p, nan

import regex

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.text.question_types import QUESTION_TYPES, is_question_word, question_type
from qgeval.text.sentences import sentence_spans
from qgeval.text.stopwords import is_stop_word
from qgeval.text.tokens import cased_words, ngram_counts, stemmer, words

# Saved calibrations name it. To change a value, add a version, and keep computing this one.
VERSION = 1

_QUESTION_MARK = regex.compile(r"[?؟？]")
_COMMA = regex.compile(r"[,;،؛，；]")
_FULL_STOP = regex.compile(r"\p{Ll}{3}[.!:]\s|[\p{Script=Arabic}]{3}[.!:]\s")


def text_features(question: str, passage: str, answer: str, language: Language) -> dict[str, float]:
    """Always the same names. Those that need an answer are NaN without one."""
    return (
        _form(question, language)
        | _grounding(question, passage, language)
        | _aim(question, passage, answer, language)
    )


def content_stems(text: str, language: Language) -> set[str]:
    return _stems(
        (w for w in cased_words(text, language) if not is_stop_word(w, language)), language
    )


def _form(question: str, language: Language) -> dict[str, float]:
    tokens = words(question, language)
    asking = [i for i, word in enumerate(tokens) if is_question_word(word, language, first=not i)]
    singles, pairs, *_ = ngram_counts(tokens)
    rules = profile(language).text
    kind = question_type(question, language)
    return {
        "words": len(tokens),
        "log_words": log1p(len(tokens)),
        "ends_in_question_mark": bool(_QUESTION_MARK.search(question[-2:])),
        "several_questions": len(_QUESTION_MARK.findall(question)) > 1,
        "several_sentences": bool(_FULL_STOP.search(question)),
        "commas": log1p(len(_COMMA.findall(question))),
        "unpaired_marks": question.count('"') % 2 or question.count("(") != question.count(")"),
        "starts_in_lower_case": question[:1].islower(),
        "question_words": log1p(len(asking)),
        "words_before_asking": log1p(asking[0] if asking else len(tokens)),
        "repeated_words": 1 - _share(len(singles), len(tokens), 1),
        "repeated_pairs": 1 - _share(len(pairs), pairs.total(), 1),
        "stop_words": _share(sum(is_stop_word(word, language) for word in tokens), len(tokens)),
        "names": log1p(len(_names(question, language))),
        "says_and": rules.and_word in tokens,
        "says_or": rules.or_word in tokens,
        **{f"asks_{name}": name == kind for name in QUESTION_TYPES},
    }


def _grounding(question: str, passage: str, language: Language) -> dict[str, float]:
    stems, names = content_stems(question, language), _names(question, language)
    sentences = _sentences(passage, language)
    known = set().union(*sentences)
    best = max(sentences, key=lambda sentence: len(stems & sentence), default=set())
    tokens = words(question, language)
    _, pairs, _, fours = ngram_counts(tokens)
    whole = _padded_words(passage, language)
    return {
        "content_words": log1p(len(stems)),
        "words_in_passage": _share(len(stems & known), len(stems)),
        "count_in_passage": log1p(len(stems & known)),
        "count_not_in_passage": log1p(len(stems - known)),
        "names_not_in_passage": log1p(len(names - known)),
        "words_in_one_sentence": _share(len(stems & best), len(stems)),
        "count_in_other_sentences": log1p(len(stems & known - best)),
        "pairs_copied": _share(sum(f" {gram} " in whole for gram in pairs), len(pairs)),
        "fours_copied": _share(sum(f" {gram} " in whole for gram in fours), len(fours)),
        "passage_covered": _share(len(stems & known), len(known)),
    }


def _aim(question: str, passage: str, answer: str, language: Language) -> dict[str, float]:
    stems, wanted = content_stems(question, language), content_stems(answer, language)
    sentences = _sentences(passage, language)
    home = max(sentences, key=lambda one: (len(wanted & one), len(stems & one)), default=set())
    numeric = any(character.isdigit() for character in answer)
    features = {
        "answer_words": log1p(len(words(answer, language))),
        "answer_given_away": _share(len(stems & wanted), len(wanted)),
        "words_in_answer_sentence": _share(len(stems & home), len(stems)),
        "answer_is_numeric": numeric,
        "asks_for_absent_number": question_type(question, language) in ("when", "how many")
        and not numeric,
    }
    return features if answer else dict.fromkeys(features, nan)


def _names(text: str, language: Language) -> set[str]:
    """Capitalised words after the first, and numbers."""
    tokens = cased_words(text, language)[1:]
    return _stems((word for word in tokens if word[0].isupper() or word[0].isdigit()), language)


def _stems(tokens: Iterable[str], language: Language) -> set[str]:
    return {stemmer(language)(word.lower()) for word in tokens}


def _share(part: int, whole: int, otherwise: float = 0) -> float:
    return part / whole if whole else otherwise


@lru_cache(maxsize=256)
def _sentences(passage: str, language: Language) -> list[set[str]]:
    spans = sentence_spans(passage, language)
    return [content_stems(passage[start:end], language) for start, end in spans]


@lru_cache(maxsize=256)
def _padded_words(passage: str, language: Language) -> str:
    return f" {' '.join(words(passage, language))} "

"""BLEU and chrF on 0-1, as sacrebleu gives them.

Both come from counts. Those of one text give its score, and their sums give a corpus's score.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from statistics import fmean

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.helpers import extract_all_char_ngrams

from qgeval.languages import profile
from qgeval.signatures import versions
from qgeval.specs.base import Language
from qgeval.text.tokens import normalise

_BLEU_ORDER = 4
# Every order of BLEU and of Q-BLEU, and then the system's sums, ask for the same counts.
_CACHED_TEXTS = 4096


def bleu_variant(language: Language) -> str:
    tokenizer = profile(language).text.bleu_tokenizer
    return f"case:mixed|tok:{tokenizer}|smooth:exp|eff:yes|{versions('sacrebleu')}"


def chrf_variant() -> str:
    return f"case:mixed|nc:{CHRF.CHAR_ORDER}|nw:0|beta:{CHRF.BETA}|{versions('sacrebleu')}"


@lru_cache(maxsize=_CACHED_TEXTS)
def bleu_counts(text: str, references: tuple[str, ...], language: Language) -> list[int]:
    """The text's length, the closest reference's, the matching n-grams and all n-grams."""
    normalised = [normalise(reference, language) for reference in references]
    score = _bleu_metric(language).sentence_score(normalise(text, language), normalised)
    return [score.sys_len, score.ref_len, *score.counts, *score.totals]


def bleu(counts: Sequence[int], order: int = _BLEU_ORDER) -> float:
    """Orders longer than the text are left out, or identical short texts would score 0."""
    length, reference_length, *ngrams = counts
    matching, total = ngrams[:_BLEU_ORDER], ngrams[_BLEU_ORDER:]
    result = BLEU.compute_bleu(
        correct=matching[:order],
        total=total[:order],
        sys_len=length,
        ref_len=reference_length,
        smooth_method="exp",
        effective_order=True,
        max_ngram_order=order,
    )
    return min(1.0, float(result.score) / 100)


@lru_cache(maxsize=_CACHED_TEXTS)
def chrf_counts(text: str, references: tuple[str, ...], language: Language) -> list[int]:
    """For each order: the text's n-grams, the best reference's, and those that match.

    sacrebleu keeps these counts private, and its corpus score needs every text in memory.
    """
    ngrams = _character_ngrams(text, language)
    candidates = [_matches(ngrams, _character_ngrams(one, language)) for one in references]
    return max(candidates, key=chrf)


def chrf(counts: Sequence[int]) -> float:
    orders = zip(counts[0::3], counts[1::3], counts[2::3], strict=True)
    precisions, recalls = [], []
    for in_text, in_reference, matching in orders:
        if in_text and in_reference:
            precisions.append(matching / in_text)
            recalls.append(matching / in_reference)
    if not any(precisions):
        return 0.0
    precision, recall = fmean(precisions), fmean(recalls)
    weight: int = CHRF.BETA**2
    return (1 + weight) * precision * recall / (weight * precision + recall)


@cache
def _bleu_metric(language: Language) -> BLEU:
    return BLEU(tokenize=profile(language).text.bleu_tokenizer, effective_order=True)


def _character_ngrams(text: str, language: Language) -> list[Counter[str]]:
    return list(extract_all_char_ngrams(normalise(text, language), CHRF.CHAR_ORDER))


def _matches(text: list[Counter[str]], reference: list[Counter[str]]) -> list[int]:
    counts = []
    for ours, theirs in zip(text, reference, strict=True):
        # sacrebleu leaves out an order that the reference is too short for.
        in_text = ours.total() if theirs else 0
        counts += [in_text, theirs.total(), (ours & theirs).total()]
    return counts

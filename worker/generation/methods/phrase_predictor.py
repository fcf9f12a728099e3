"""Which opening phrases suit an answer, after Yue et al. (2021): a logistic regression."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from qgeval.errors import QgevalError
from qgeval.specs.base import Language
from qgeval.tables.records import Input
from qgeval.text.tokens import spaced, words
from worker.generation.methods.chunks import shape_of

_PHRASE_WORDS = 2
_MOST_PHRASES = 200
_MOST_FEATURES = 2000
# A phrase is predicted if it has this share of the likeliest one's probability.
_SHARE_OF_LIKELIEST = 0.1
_NEIGHBOUR_CHARACTERS = 40


@dataclass(frozen=True)
class PhrasePredictor:
    phrases: list[str]
    # These have a value for each phrase.
    intercepts: list[float]
    weights: dict[str, list[float]]

    def probabilities(self, source: Input, language: Language) -> dict[str, float]:
        rows = [self.weights[key] for key in features_of(source, language) if key in self.weights]
        logits = np.sum([self.intercepts, *rows], axis=0)
        return dict(zip(self.phrases, softmax(logits).tolist(), strict=True))

    def predict(self, source: Input, most: int, language: Language) -> list[str]:
        """The likeliest first."""
        chances = self.probabilities(source, language)
        least = _SHARE_OF_LIKELIEST * max(chances.values())
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[:most]
        return [phrase for phrase in likeliest if chances[phrase] >= least]


def learn_phrases(inputs: Sequence[Input], language: Language) -> PhrasePredictor:
    # Imported here, as generation would only start more slowly for it.
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    asked = [(one, opening_phrase(text, language)) for one in inputs for text in one.references]
    counts = Counter(phrase for _, phrase in asked if phrase)
    known = {phrase for phrase, count in counts.most_common(_MOST_PHRASES) if count > 1}
    if len(known) < 2:
        raise QgevalError(
            "The training questions need at least two opening phrases that each occur twice. "
            "Give more questions."
        )
    rows = [features_of(source, language) for source, phrase in asked if phrase in known]
    labels = [phrase for _, phrase in asked if phrase in known]
    vectorizer = CountVectorizer(analyzer=list, max_features=_MOST_FEATURES)
    regression = LogisticRegression(max_iter=1000).fit(vectorizer.fit_transform(rows), labels)
    table = np.column_stack([regression.intercept_, regression.coef_])
    if len(known) == 2:
        # scikit-learn then gives only the second phrase's log odds.
        table = np.vstack([np.zeros_like(table), table])
    intercepts, *weights = table.T.round(4).tolist()
    by_feature = dict(zip(vectorizer.get_feature_names_out(), weights, strict=True))
    return PhrasePredictor(regression.classes_.tolist(), intercepts, by_feature)


def opening_phrase(question: str, language: Language) -> str:
    """The first words as they are written, with a capital. Empty if the question has no more."""
    tokens = spaced(question, language).split()
    pattern = r"\s*".join(map(re.escape, tokens[:_PHRASE_WORDS]))
    found = re.search(pattern, question)
    if not found or len(tokens) <= _PHRASE_WORDS:
        return ""
    phrase = " ".join(found[0].split())
    return phrase[0].upper() + phrase[1:]


def features_of(source: Input, language: Language) -> list[str]:
    """The answer's shape and words, and the word on either side of it."""
    features = {f"shape {shape_of(source.answer, language)}"}
    features.update(f"word {word}" for word in words(source.answer, language))
    if (start := source.answer_start) is not None:
        before = source.context[:start][-_NEIGHBOUR_CHARACTERS:]
        after = source.context[start + len(source.answer) :][:_NEIGHBOUR_CHARACTERS]
        features.update(f"before {word}" for word in words(before, language)[-1:])
        features.update(f"after {word}" for word in words(after, language)[:1])
    return sorted(features)

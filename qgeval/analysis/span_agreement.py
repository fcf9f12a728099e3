"""How far raters agree on which characters to mark, with bootstrap intervals over clusters.

Each character is a unit that every rater of its question either marked or did not. So a span that
only one rater marked counts against agreement. The intervals treat the raters as fixed.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qgeval.analysis.agreement import bootstrap_interval
from qgeval.analysis.data import Estimate, Floats, Ratings, divide
from qgeval.analysis.intervals import FEWEST_CLUSTERS, effective_count
from qgeval.analysis.resampling import Counts, resample_sums

STATISTICS = ("character_alpha", "character_f1")
NOTHING_MARKED = "Nothing was marked."


class MarkedText(NamedTuple):
    length: int
    # The start and the end of each.
    spans: Sequence[tuple[int, int]]


def span_agreement(
    rows: Ratings, texts: Sequence[MarkedText], counts: Counts, rng: np.random.Generator
) -> dict[str, Estimate]:
    """Krippendorff's nominal alpha, and the F1 between two raters' marked characters.

    `rows` has one row for each question and rater, and `texts` what was marked in each row.
    """
    by_question = defaultdict(list)
    for row, question in enumerate(rows.question.tolist()):
        by_question[question].append(row)
    shared = [own for own in by_question.values() if len(own) > 1]
    if not shared:
        return dict.fromkeys(STATISTICS, Estimate(note="No question has two raters."))
    sums = np.zeros((3, len(counts)))
    for own in shared:
        sums[:, rows.cluster[own[0]]] += _sums([texts[row] for row in own])
    n = len(shared)
    if not sums[1].any():
        return dict.fromkeys(STATISTICS, Estimate(n=n, note=NOTHING_MARKED))

    resampled = resample_sums(sums, counts)
    estimates = _coefficients(resampled[:, :1])
    clusters = effective_count(sums[1])
    if clusters < FEWEST_CLUSTERS:
        note = "No interval: too few passages have marks."
        return {name: Estimate(float(one[0]), n=n, note=note) for name, one in estimates.items()}
    # A resample cannot show what the sample lacks, so each gains an imagined span: for the lower
    # limit one that nobody else marked, and for the upper one on which all agree.
    lengths = [end - start for text in texts for start, end in text.spans]
    unseen = rng.exponential(np.mean(lengths), counts.shape[1] - 1)
    lower = _coefficients(resampled[:, 1:] + np.outer([1, 1, 1], unseen))
    upper = _coefficients(resampled[:, 1:] + np.outer([1, 1, 0], unseen))
    return {
        name: bootstrap_interval(one[0], lower[name], upper[name], clusters, n)
        for name, one in estimates.items()
    }


def _sums(texts: Sequence[MarkedText]) -> tuple[float, float, float]:
    """Over one question's raters: the characters read, those marked, and the disagreements."""
    raters = len(texts)
    is_marked = np.zeros((raters, max(text.length for text in texts)), bool)
    for rater, text in enumerate(texts):
        for start, end in text.spans:
            is_marked[rater, start:end] = True
    votes = is_marked.sum(axis=0)
    return is_marked.size, votes.sum(), votes @ (raters - votes) / (raters - 1)


def _coefficients(sums: Floats) -> dict[str, Floats]:
    read, marked, disagreements = sums
    return {
        "character_alpha": 1 - divide((read - 1) * disagreements, marked * (read - marked)),
        "character_f1": 1 - divide(disagreements, marked),
    }

import numpy as np
import pytest

from qgeval.analysis.correlations import corrected_correlation
from qgeval.analysis.reliability import NO_OVERLAP, Noise
from qgeval.analysis.resampling import Resamples, draw_counts


def corrected(scores, ratings):
    counts = draw_counts(ratings.design.cluster.max() + 1, 200, np.random.default_rng(0))
    return corrected_correlation(scores.ravel(), ratings, Noise.of(ratings), Resamples(counts))


def crowd(rng, passages, overlap):
    """One of 20 raters, who differ in severity, rates a passage; some get a second."""
    quality = rng.normal(size=(passages, 1, 1)) / 2 + rng.normal(size=(passages, 5, 1))
    values = quality + 0.7 * rng.normal(size=20) + rng.normal(size=(passages, 5, 20))
    turn = rng.random((passages, 1, 20)).argsort()
    seen = turn <= (np.arange(passages) < overlap * passages)[:, None, None]
    # Its correlation with the quality is 0.6.
    metric = quality + np.sqrt(1.25) * 4 / 3 * rng.normal(size=quality.shape)
    return metric, np.where(seen, values, np.nan)


def test_with_every_rater_on_everything_the_reliability_is_cronbachs(make_ratings, draw_values):
    values = draw_values(0, severity=1)
    table, scores = values.reshape(-1, 3), values[..., 0] + draw_values(1)[..., 0]
    alpha = 1.5 * (1 - table.var(axis=0).sum() / table.sum(axis=1).var())
    found, reliability = corrected(scores, make_ratings(values))
    assert reliability == pytest.approx(alpha)
    plain = np.corrcoef(scores.ravel(), table.mean(axis=1))[0, 1]
    assert found.estimate == pytest.approx(plain / np.sqrt(alpha))


def test_single_ratings_with_an_overlap_recover_the_true_correlation(make_ratings):
    rng, found = np.random.default_rng(0), []
    for _ in range(100):
        metric, values = crowd(rng, 150, 0.2)
        one, reliability = corrected(metric, make_ratings(values, -6, 6))
        found.append((one.estimate, one.estimate * np.sqrt(reliability), one.low < 0.6 < one.high))
    estimate, uncorrected, coverage = np.nanmean(found, axis=0)
    assert estimate == pytest.approx(0.6, abs=0.03)
    assert uncorrected < 0.45
    assert coverage >= 0.92


@pytest.mark.parametrize("overlap", [0, 0.04])
def test_it_is_undefined_without_enough_overlap(make_ratings, overlap):
    metric, values = crowd(np.random.default_rng(0), 100, overlap)
    found, _ = corrected(metric, make_ratings(values, -6, 6))
    assert (np.isnan(found.estimate), found.note) == (True, NO_OVERLAP)


def test_it_is_undefined_when_the_ratings_are_noise(make_ratings):
    values = np.random.default_rng(0).integers(1, 6, (200, 5, 3))
    found, reliability = corrected(values[..., 0], make_ratings(values[..., 1:]))
    assert np.isnan(found.estimate)
    assert not reliability >= 0.2
    assert "too low to correct for" in found.note

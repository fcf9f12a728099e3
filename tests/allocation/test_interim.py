from collections import defaultdict
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.emplike.descriptive import DescStatUV

from harness import design_checks
from harness.design_worlds import CROWDS, Replay, design_of
from qgeval.allocation.interim import analyse_interim, judge
from qgeval.allocation.workloads import Stages, allocate
from qgeval.analysis.data import Ratings
from qgeval.analysis.systems import system_differences, system_means


def ratings_of(table, per_rater=4, unrated=0, high=3):
    """From a table of passages by systems, with NaN for no rating."""
    table = np.asarray(table, float)
    design = design_of(len(table) + unrated, table.shape[1])
    item = np.flatnonzero(~np.isnan(table))
    rater = design.cluster[item] // per_rater
    return Ratings(item, item, rater, table.ravel()[item], design, 1, high)


def test_the_evidence_is_statsmodels_empirical_likelihood_ratio():
    table = np.random.default_rng(0).integers(1, 6, size=(300, 2))
    ratings = ratings_of(table, per_rater=1, high=5)
    leader = table.mean(0).argmax()
    gaps = DescStatUV(1.0 * table[:, leader] - table[:, 1 - leader])
    ratio = gaps.test_mean(-0.3, result_object=False)[0] / 2
    assert judge(ratings, 0.3, 0.4, ratio - 1e-6).answered
    assert not judge(ratings, 0.3, 0.4, ratio + 1e-6).answered


def test_a_tie_is_believed_only_once_a_rare_failure_would_have_shown():
    # A system that is 0.1 behind by failing on 5% of passages hides that for 58 with chance 5%.
    assert 0.95**59 < 0.05 < 0.95**58
    answers = [analyse_interim(ratings_of(np.full((n, 2), 3)), 0.1, 1).answered for n in (58, 60)]
    assert answers == [False, True]


def test_a_system_far_behind_is_dropped_and_a_close_one_stays():
    rng = np.random.default_rng(1)
    table = np.clip(rng.normal([3.5, 3.6, 2.0], 1, size=(60, 3)).round(), 1, 5)
    verdict = analyse_interim(ratings_of(table, high=5), 0.1, 5)
    assert verdict.staying == {0, 1}
    assert verdict.behind == pytest.approx(table.mean(0).max() - table.mean(0))


def test_systems_are_compared_on_shared_passages_not_by_their_means():
    table = np.r_[np.tile([5.0, 4.0, 4.5], (40, 1)), np.tile([2.0, np.nan, 1.5], (80, 1))]
    verdict = analyse_interim(ratings_of(table, high=5), 0.2, 3)
    assert np.nanmean(table, axis=0).argmax() == 1
    assert verdict.leader == 0
    assert (verdict.behind.tolist(), verdict.passages.tolist()) == ([0, 1, 0.5], [120, 40, 120])


def test_a_dropped_system_returns_when_the_lead_changes():
    first = np.tile([3.0, 1.9, 2.5], (24, 1))
    first[:, 1] += [-0.9, 1, 3] * 8
    assert analyse_interim(ratings_of(first, high=5), 0.3, 2).staying == {0, 1}
    later = np.r_[first, np.tile([1.0, 4.0, np.nan], (60, 1))]
    verdict = analyse_interim(ratings_of(later, high=5), 0.3, 2)
    assert (verdict.leader, verdict.staying) == (1, {1, 2})


@pytest.mark.parametrize(("per_rater", "answered"), [(1, True), (50, False), (200, False)])
def test_many_passages_do_not_settle_what_few_raters_disagree_on(per_rater, answered):
    table = np.repeat([[5, 2], [5, 2], [5, 2], [2, 4]], 50, axis=0)
    assert analyse_interim(ratings_of(table, per_rater, high=5), 0.2, 3).answered == answered


def test_a_leader_at_the_top_goes_on_alone_if_passages_are_plentiful():
    first = np.full((30, 6), 3.0)
    assert len(analyse_interim(ratings_of(first, unrated=100), 0.1, 8).staying) == 6
    verdict = analyse_interim(ratings_of(first, unrated=900), 0.1, 8)
    assert verdict.staying == {verdict.leader}
    assert not verdict.answered
    alone = np.where(np.arange(6) == verdict.leader, 3.0, np.full((200, 6), np.nan))
    assert analyse_interim(ratings_of(np.r_[first, alone], unrated=700), 0.1, 8).answered


@given(st.integers(1, 30), st.integers(2, 5), st.floats(0, 0.9), st.integers(0, 2**32))
def test_any_gaps_give_a_verdict_whatever_the_order_of_rows(passages, systems, gaps, seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(1, 4, size=(passages, systems)).astype(float)
    table.ravel()[1:][rng.random(table.size - 1) < gaps] = np.nan
    ratings = ratings_of(table)
    one, other = (
        analyse_interim(r, 0.9, 2) for r in (ratings, ratings[rng.permutation(len(ratings))])
    )
    assert (one.leader, one.staying) == (other.leader, other.staying)
    assert one.passages[one.leader] > 0
    assert one.is_rival[one.passages == 0].all() or one.answered


def test_intervals_and_tests_allow_for_interim_analyses_together():
    rng = np.random.default_rng(3)
    for lead in np.linspace(0.2, 1.2, 20):
        ratings = ratings_of(np.clip(rng.normal([3 + lead, 3], 1, (60, 2)).round(), 1, 5), high=5)
        (plain,), (staged,) = system_differences(ratings), system_differences(ratings, 8)
        assert staged.p == min(1, 8 * plain.p)
        assert (staged.p < 0.05) == (staged.difference.low > 0)
        assert system_means(ratings, 8)[1].low < system_means(ratings)[1].low


@pytest.mark.parametrize("crowd", CROWDS, ids=lambda crowd: crowd.name)
def test_a_system_just_outside_the_margin_seldom_wins(crowd):
    truth, rng = crowd.truth, np.random.default_rng(7)
    (found,) = design_checks.searches(crowd, [truth], truth[0] - truth[1], 600, 100, rng)
    assert np.mean(found["wrong"]) <= 0.065
    assert np.mean(found["answered"]) >= 0.9
    assert np.mean(found["difference"]) >= 0.93


def test_the_simulated_truth_is_what_many_ratings_give():
    crowd, rng = replace(CROWDS[0], failures=0.02), np.random.default_rng(0)
    (draw,) = crowd.draw(rng, 20_000)
    workloads = [(1, sorted(set(ids))) for ids in draw.questions.tolist()]
    means = draw.ratings([draw.collect(workloads, range(5))]).item_means.reshape(-1, 5).mean(0)
    assert means == pytest.approx(crowd.truth, abs=0.01)


def test_on_qgeval_a_search_finds_a_system_within_the_margin(public_data):
    replay, found = Replay(public_data), defaultdict(list)
    at = replay.criteria.index("answerability")
    spec = design_checks.spec_for((1, 3), goal="best", margin=0.1)
    for seed in range(20):
        draw = replay.draw(np.random.default_rng(seed), 1000)[at]
        stages = Stages(draw.tasks, spec)
        design_checks.search(draw, stages, replay.truth[at], found, Random(seed))
    assert all(found["answered"])
    assert not any(found["wrong"])
    assert np.mean(found["ratings"]) < 3000


def test_means_keep_their_coverage_with_one_rating_each_from_ten_unlike_raters():
    crowd, rng = CROWDS[2], np.random.default_rng(4)
    spec, hits = design_checks.spec_for(crowd.scale), []
    workloads = allocate(crowd.draw(rng, 100)[0].tasks, spec, Random(0))
    for _ in range(600):
        (draw,) = crowd.draw(rng, 100)
        mean = system_means(draw.ratings([draw.collect(workloads, [1])]))[1]
        hits.append(mean.low <= crowd.truth[1] <= mean.high)
    assert np.mean(hits) >= 0.93

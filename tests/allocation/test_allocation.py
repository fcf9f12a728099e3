from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from qgeval.allocation.dealing import TaskInfo
from qgeval.allocation.workloads import Stages, allocate, longest_seconds, shuffle_passages
from qgeval.errors import QgevalError
from qgeval.specs.base import SpecError
from qgeval.specs.study import StudySpec


def spec_of(**settings):
    return StudySpec.parse({"name": "Study", "ratings_per_item": 1, **settings})


def tasks_of(sizes, documents=1):
    """A passage for each size, on which so many systems ask a question each."""
    places = [(passage, system) for passage, size in enumerate(sizes) for system in range(size)]
    return [
        TaskInfo(number, str(passage % documents), str(passage), passage, 800, frozenset({system}))
        for number, (passage, system) in enumerate(places)
    ]


def times_rated(workloads):
    return Counter(one for _, ids in workloads for one in ids)


@given(
    st.lists(st.integers(1, 20), min_size=1, max_size=40),
    st.floats(0.01, 0.9),
    st.integers(1, 3),
    st.integers(4, 80),
    st.integers(),
)
def test_an_overlap_links_all_raters_within_the_cap(sizes, share, extra, cap, seed):
    tasks = tasks_of(sizes)
    spec = spec_of(overlap_share=share, overlap_ratings=1 + extra, questions_per_rater=cap)
    workloads = allocate(tasks, spec, Random(seed))
    times = times_rated(workloads)
    assert len(times) == len(tasks)
    assert {1 + extra} <= set(times.values()) <= {1, 1 + extra}
    assert all(len(set(ids)) == len(ids) <= cap for _, ids in workloads)
    held = np.array([np.isin(range(len(tasks)), ids) for _, ids in workloads])
    assert connected_components(held @ held.T)[0] == 1


@pytest.mark.parametrize("ratings", [1, 2])
def test_the_overlap_has_its_share_and_workloads_stay_near_equal(ratings):
    tasks = tasks_of([Random(n).randint(8, 15) for n in range(200)])
    spec = spec_of(overlap_share=0.1, ratings_per_item=ratings, overlap_ratings=ratings + 1)
    workloads = allocate(tasks, spec, Random(0))
    counts = Counter(times_rated(workloads).values())
    assert counts.keys() == {ratings, ratings + 1}
    assert counts[ratings + 1] / len(tasks) == pytest.approx(0.1, abs=0.01)
    lengths = [len(ids) for _, ids in workloads]
    assert min(lengths) >= 0.75 * max(lengths)


def test_by_document_the_overlap_is_whole_documents():
    spec = spec_of(overlap_share=0.2, overlap_ratings=3, workload="document")
    workloads = allocate(tasks_of([3] * 20, documents=10), spec, Random(0))
    assert Counter(Counter(frozenset(ids) for _, ids in workloads).values()) == {1: 8, 3: 2}


@given(st.integers(1, 300), st.integers(2, 8), st.integers(8, 60), st.integers())
def test_stages_take_each_passage_once_for_the_systems_that_stay(passages, systems, cap, seed):
    rng = Random(seed)
    spec = spec_of(goal="best", margin=0.4, overlap_share=0.1, questions_per_rater=cap)
    tasks = shuffle_passages(tasks_of([systems] * passages), spec, rng)
    stages = Stages(tasks, spec)
    stage, staying, done, looks = stages.first(rng), stages.systems, 0, 1
    minutes = int(longest_seconds(stage.workloads, tasks, spec) / 60) + 1
    while True:
        due = tasks[done * systems : stage.passages * systems]
        assert times_rated(stage.workloads).keys() == {c.id for c in due if c.systems <= staying}
        if (done := stage.passages) == passages:
            break
        staying, looks = set(rng.sample(range(systems), rng.randint(2, systems))), looks + 1
        stage = stages.following(done, staying, minutes, rng)
    assert looks <= len(stages.ends)


@pytest.mark.parametrize("staying", [1, 2, 5, 15])
def test_later_workloads_take_about_as_long_as_the_first(staying):
    spec = spec_of(goal="best", margin=0.2, overlap_share=0.1)
    stages = Stages(tasks_of([15] * 400), spec)
    first = stages.first(Random(0))
    minutes = int(longest_seconds(first.workloads, first.tasks, spec) / 60) + 1
    later = stages.following(first.passages, range(staying), minutes, Random(0))
    times = [longest_seconds([one], later.tasks, spec) / 60 for one in later.workloads]
    assert 0.65 * minutes <= min(times) <= max(times) <= 1.1 * minutes


def test_a_search_needs_two_systems():
    with pytest.raises(QgevalError, match="at least two"):
        Stages(tasks_of([1] * 9), spec_of(goal="best", margin=0.2)).first(Random(0))


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"overlap_share": 0.1, "ratings_per_item": 3}, "must be more than the 3"),
        ({"overlap_share": 0.1, "questions_per_rater": 1}, "needs 2 questions per rater"),
        ({"goal": "best"}, "needs a margin between 0 and 4"),
        ({"goal": "best", "margin": 4}, "needs a margin between 0 and 4"),
        ({"goal": "best", "margin": 1, "deciding_criteria": "wit"}, "is not a criterion"),
        (
            {"goal": "best", "margin": 1, "criteria": ["syntax", {"name": "fluency", "points": 3}]},
            "the same scale",
        ),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, problem):
    with pytest.raises(SpecError, match=problem):
        spec_of(**settings)

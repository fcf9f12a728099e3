from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from qgeval.allocation.dealing import TaskInfo, deal


def tasks_of(passages, documents=1):
    """Each passage is a list with the number of questions on each of its inputs."""
    places = [
        (str(passage % documents), str(passage), 100 * passage + answer)
        for passage, answers in enumerate(passages)
        for answer, count in enumerate(answers)
        for _ in range(count)
    ]
    return [TaskInfo(number, *place) for number, place in enumerate(places)]


def dealt(tasks, cap, rounds=3, seed=0, by_document=False):
    options = {"cap": cap, "by_document": by_document, "rng": Random(seed)}
    return deal(tasks, rounds=range(1, rounds + 1), **options)


shapes = st.lists(st.lists(st.integers(1, 20), min_size=1, max_size=5), min_size=1, max_size=30)


@given(shapes, st.integers(1, 80), st.integers(1, 4), st.integers())
def test_each_round_holds_every_question_once_within_the_cap(shape, cap, rounds, seed):
    tasks = tasks_of(shape)
    workloads = dealt(tasks, cap, rounds, seed)
    for number in range(1, rounds + 1):
        ids = [one for own, ids in workloads if own == number for one in ids]
        assert sorted(ids) == list(range(len(tasks)))
    assert all(1 <= len(ids) <= cap for _, ids in workloads)


@given(shapes, st.integers(20, 80), st.integers())
def test_one_rater_gets_every_system_for_an_input_that_fits_the_cap(shape, cap, seed):
    tasks = tasks_of(shape)
    sizes = Counter((task.passage, task.input) for task in tasks)
    for _, ids in dealt(tasks, cap, seed=seed):
        held = Counter((tasks[one].passage, tasks[one].input) for one in ids)
        assert all(sizes[key] == count for key, count in held.items())


def test_passages_stay_whole_and_workloads_are_near_equal():
    rng = Random(1)
    tasks = tasks_of([[rng.randint(8, 15)] for _ in range(200)])
    lengths = [len(ids) for _, ids in dealt(tasks, 60)]
    assert min(lengths) >= 0.8 * max(lengths)


def test_a_block_over_the_cap_is_split_evenly():
    assert sorted(len(ids) for _, ids in dealt(tasks_of([[70]]), 60, rounds=1)) == [35, 35]


def test_rounds_differ_so_that_raters_overlap_with_several_others():
    workloads = dealt(tasks_of([[2]] * 90), 20)
    assert len({frozenset(ids) for _, ids in workloads}) == len(workloads) == 27


def test_by_document_each_workload_is_one_whole_document():
    tasks = tasks_of([[3]] * 8, documents=4)
    for _, ids in dealt(tasks, 60, by_document=True):
        assert len(ids) == 6
        assert len({tasks[one].document for one in ids}) == 1

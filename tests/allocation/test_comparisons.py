from collections import Counter
from itertools import combinations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval.allocation.comparisons import form_comparisons
from qgeval.allocation.orders import Order, balance_orders
from qgeval.allocation.selection import Candidate
from qgeval.errors import QgevalError


def candidates_of(inputs, systems, look=lambda number, system: system):
    return [
        Candidate(number, f"s{system}", f"p{number}", "", 100, look(number, system))
        for number in range(inputs)
        for system in range(systems)
    ]


def meetings(comparisons, candidates):
    met = Counter()
    for comparison in comparisons:
        own = [candidates[index] for alike in comparison for index in alike]
        assert len({one.input for one in own}) == 1
        met.update(combinations(sorted(one.system for one in own), 2))
    return met


@settings(max_examples=60, derandomize=True, deadline=None)
@given(systems=st.integers(2, 16), per_input=st.integers(1, 20), more=st.integers(0, 12))
def test_pairs_meet_equally_often_and_link_all_systems(systems, per_input, more):
    # Only just enough inputs, at the least. Systems that are not linked would be refused.
    candidates = candidates_of(-(-systems // per_input) + more, systems)
    met = meetings(
        form_comparisons(candidates, size=2, per_input=per_input, rng=Random(0)), candidates
    )
    names = sorted({one.system for one in candidates})
    counts = [met[pair] for pair in combinations(names, 2)]
    assert max(counts) - min(counts) <= 1
    turns = [sum(count for pair, count in met.items() if name in pair) for name in names]
    assert max(turns) - min(turns) <= 2


def test_systems_that_would_never_meet_are_refused():
    apart = [one for one in candidates_of(2, 4) if (one.system < "s2") == (one.input == 0)]
    with pytest.raises(QgevalError, match="s0 and s2 would never be compared"):
        form_comparisons(apart, size=2, per_input=15, rng=Random(0))
    with pytest.raises(QgevalError, match="at least two systems"):
        form_comparisons(candidates_of(2, 1), size=2, per_input=15, rng=Random(0))


def test_identical_questions_tie_and_meet_a_rival_together():
    candidates = candidates_of(1, 3, look=lambda number, system: system == 2)
    assert form_comparisons(candidates, size=2, per_input=3, rng=Random(0)) == [
        [[0, 1], [2]],
        [[0, 1]],
    ]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    inputs=st.integers(1, 15),
    systems=st.integers(2, 5),
    rounds=st.lists(st.integers(1, 3), min_size=1, max_size=3),
)
def test_each_order_is_shown_equally_often_also_in_added_rounds(inputs, systems, rounds):
    pairs = list(combinations("abcde"[:systems], 2)) * inputs
    orders = {
        number: [Order(2 * number, [[a], [b]]), Order(2 * number + 1, [[b], [a]])]
        for number, (a, b) in enumerate(pairs)
    }
    dealt = []
    for count in rounds:
        workloads = [(1, list(orders))] * count
        for _, tasks in balance_orders(workloads, orders, Random(0), dealt_before=dealt):
            assert [task // 2 for task in tasks] == list(orders)
            dealt += tasks
        lead = Counter()
        for task in dealt:
            lead[pairs[task // 2]] += 1 if task % 2 else -1
        assert max(map(abs, lead.values())) <= 1


@pytest.mark.parametrize(("systems", "size"), [(3, 4), (5, 4), (8, 3), (15, 4), (15, 6)])
def test_sets_bring_all_pairs_together_about_equally_often(systems, size):
    candidates = candidates_of(60, systems)
    comparisons = form_comparisons(candidates, size=size, per_input=3, rng=Random(0))
    assert {len(comparison) for comparison in comparisons} == {min(size, systems)}
    counts = meetings(comparisons, candidates).values()
    assert len(counts) == systems * (systems - 1) // 2
    assert max(counts) - min(counts) <= 3

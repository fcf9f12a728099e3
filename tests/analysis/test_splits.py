from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.errors import QgevalError
from qgeval.splits.inputs import split_inputs
from qgeval.tables.inputs import read_inputs
from qgeval.tables.records import Input


def made(places):
    return [
        Input(str(n), f"Passage {passage}", references=(f"Q{n}?",), document_id=str(article))
        for n, (article, passage) in enumerate(places)
    ]


def parts(splits):
    return splits.train, splits.validation, splits.test


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 60)), min_size=3), st.integers(0, 9))
def test_splits_share_nothing_lose_nothing_and_ignore_the_order(places, seed):
    inputs = made(places)
    splits = split_inputs(inputs, seed)
    assert splits == split_inputs(reversed(inputs), seed)
    assert all(parts(splits))
    assert sorted((s for part in parts(splits) for s in part), key=inputs.index) == inputs
    apart = {"article": ["document_id", "context"], "passage": ["context"], "input": ["input_id"]}
    for name in apart[splits.unit]:
        values = [{getattr(source, name) for source in part} for part in parts(splits)]
        assert not any(a & b for a, b in combinations(values, 2))


@pytest.mark.parametrize("name", ["xquad.en.json", "xquad.ar.json", "faquad.pt.json"])
def test_real_data_is_split_near_80_10_10(public_data, name):
    inputs = list(read_inputs(public_data / "squad-format" / name))
    splits = split_inputs(inputs, 0)
    assert splits.unit == "article"
    assert [len(part) / len(inputs) for part in parts(splits)] == pytest.approx(
        [0.8, 0.1, 0.1], abs=0.04
    )
    assert splits.test != split_inputs(inputs, 1).test


def test_merged_sets_lose_their_duplicates_and_keep_distinct_ids():
    first = made((n, n) for n in range(10))
    copies = [replace(source, context=f" {source.context.upper()}") for source in first]
    splits = split_inputs([*first, *copies, *made((n, n) for n in range(10, 20))], 0)
    assert splits.duplicates == 10
    assert len({source.input_id for part in parts(splits) for source in part}) == 20


def test_small_data_falls_back_to_a_finer_unit():
    assert split_inputs(made((0, n // 3) for n in range(30)), 0).unit == "passage"
    assert split_inputs(made([(0, 0)] * 5), 0).unit == "input"
    with pytest.raises(QgevalError, match="at least 3"):
        split_inputs(made([(0, 0)] * 2), 0)

import numpy as np
import pytest
from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import masi_distance

from qgeval.analysis import distance_alpha as module
from qgeval.analysis.coded import CodedResponses
from qgeval.analysis.data import Design
from qgeval.responses.multiple import MultipleCriterion


def test_many_distinct_sets_taken_in_parts_give_the_alpha_of_nltk(monkeypatch):
    monkeypatch.setattr(module, "_CELLS_AT_ONCE", 1)
    rng, labels = np.random.default_rng(0), np.array(list("abcdefghij"))
    criterion = MultipleCriterion(
        name="errors", title="Errors", definition="", kind="multiple", labels=labels.tolist()
    )
    questions, raters = np.divmod(np.arange(240), 3)
    ticks = (rng.random((80, 10)) < 0.25)[questions] ^ (rng.random((240, 10)) < 0.1)
    rows, codes = np.unique(ticks, axis=0, return_inverse=True)
    distinct = [labels[row].tolist() for row in rows]
    assert len(distinct) > 128
    assert [] in distinct
    design = Design(np.arange(80), np.arange(80), np.zeros(80, int))
    arrays = questions, questions, raters, codes + 1.0, design
    coded = CodedResponses(*arrays, 1, len(distinct), criterion, distinct)

    sets = [frozenset(criterion.chosen(response)) for response in coded.responses]
    expected = AnnotationTask(zip(raters, questions, sets, strict=True), masi_distance).alpha()
    found = module.distance_alpha(coded, np.ones((80, 1), np.uint8), rng)
    assert found.estimate == pytest.approx(expected)

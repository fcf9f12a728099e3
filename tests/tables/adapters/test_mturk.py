import json

import pytest

from qgeval.tables.source import TableError

OWN = ["HITId", "Title", "Reward", "MaxAssignments", "WorkerId", "AssignmentStatus", "Reject"]
ITEM = ["Input.input_id", "Input.system"]


def assignment(worker, *cells, status="Approved", reject=""):
    return ["H1", "Rate", "$0.10", 3, worker, status, reject, *cells]


def test_rejected_work_and_the_items_own_numbers_do_not_count(read):
    found = read(
        [
            [*OWN, *ITEM, "Input.length", "Answer.fluency", "Answer.why"],
            assignment("A", "q1", "t5", 2, 4, "{}"),
            assignment("B", "q1", "t5", 2, 5, "{}", status="Submitted"),
            assignment("C", "q1", "t5", 2, 99, "{}", status="Rejected"),
            assignment("D", "q1", "t5", 2, 1, "{}", status="Submitted", reject="Too fast"),
        ]
    )
    assert found.ratings == {("q1", "t5", "A", "fluency", 4), ("q1", "t5", "B", "fluency", 5)}
    assert found.notes["rejected assignments left out"] == 2
    assert found.notes["rows read from an export of MTurk"] == 2


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        (["Answer.fluency.3", "Answer.fluency.4"], ["false", "true"]),
        (["Answer.fluency.3", "Answer.fluency.4"], ["FALSO", "VERDADEIRO"]),
        (["Answer.fluency_3.on", "Answer.fluency_4.on"], ["false", "true"]),
        (["Answer.fluency.label"], ["4"]),
        (["Answer.taskAnswers"], [json.dumps([{"fluency": {"3": False, "4": True}}])]),
        (["Answer.taskAnswers"], [json.dumps([{"fluency": 4}])]),
    ],
)
def test_crowd_forms(read, headers, cells):
    found = read([[*OWN, *ITEM, *headers], assignment("A", "q1", "t5", *cells)])
    assert found.ratings == {("q1", "t5", "A", "fluency", 4)}


@pytest.mark.parametrize("numbered", ["{0}{1}", "{0}_{1}", "{1}_{0}", "q{1}_{0}"])
def test_several_items_in_one_hit(read, numbered):
    stems = [("Input", "system"), ("Answer", "fluency")]
    headers = [f"{kind}.{numbered.format(stem, n)}" for kind, stem in stems for n in (1, 2)]
    found = read(
        [
            [*OWN, "Input.input_id", *headers, "Answer.enjoyment"],
            assignment("A", "q1", "t5", "bart", 5, 2, 3),
            assignment("A", "q2", "bart", "t5", 1, 4, 3),
        ]
    )
    assert found.ratings == {
        ("q1", "t5", "A", "fluency", 5),
        ("q1", "bart", "A", "fluency", 2),
        ("q2", "bart", "A", "fluency", 1),
        ("q2", "t5", "A", "fluency", 4),
    }


@pytest.mark.parametrize("header", ["sys", "Input.sys"])
def test_an_unknown_system_is_asked_for(read, header):
    rows = [
        [*OWN, "Input.id", "Input.sys1", "Input.sys2", "Answer.fluency1", "Answer.fluency2"],
        assignment("A", "q1", "t5", "bart", 5, 2),
    ]
    with pytest.raises(TableError, match=r"export of MTurk .* which system .* --column system="):
        read(rows)
    found = read(rows, f"system={header}", "rater=WorkerId")
    assert found.ratings == {("q1", "t5", "A", "fluency", 5), ("q1", "bart", "A", "fluency", 2)}


def test_a_batch_that_was_all_rejected_says_so(read):
    rows = [[*OWN, *ITEM, "Answer.fluency"], assignment("A", "q1", "t5", 4, status="Rejected")]
    with pytest.raises(TableError, match="Rejected assignments left out: 1"):
        read(rows)

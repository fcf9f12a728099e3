import json
import random

import pandas as pd
import pytest
from click.testing import CliRunner

import qgeval
from qgeval.cli import main
from qgeval.errors import QgevalError
from qgeval.tables.preferences import read_preferences
from tests.bot import items_table


def items(passages=1, systems="abcd"):
    table = items_table(passages, systems)
    return table.assign(question=table["system"])


def pairs_of(responses, listed=None, **settings):
    found = qgeval.preferences(responses, items=items() if listed is None else listed, **settings)
    return {row["chosen"] + ">" + row["rejected"] for row in found.rows()}


def ratings(*rows, names=("system", "rater", "fluency", "errors")):
    return pd.DataFrame(rows, columns=names[: len(rows[0])]).assign(input_id="in0")


def test_mean_ratings_decide_and_ties_are_left_out():
    given = ratings(("a", "x", 5), ("a", "y", 3), ("b", "z", 4), ("c", "x", 3), ("d", "x", 1))
    assert pairs_of(given) == {"a>c", "a>d", "b>c", "b>d", "c>d"}
    assert pairs_of(given, min_difference=0.5, scale=(1, 5)) == {"a>d", "b>d", "c>d"}
    assert "Left out: ties: 1." in qgeval.preferences(given, items=items()).summary


def test_criteria_count_in_their_direction_and_only_where_both_questions_have_them():
    given = ratings(("a", "x", 5, 5), ("b", "x", 4, 1), ("c", "x", 3, None))
    assert pairs_of(given, lower_is_better=["errors"], scale=(1, 5)) == {"b>a", "a>c", "b>c"}
    assert pairs_of(given, criteria=["fluency"]) == {"a>b", "a>c", "b>c"}


def test_each_criterions_direction_is_stated():
    given = ratings(("a", "x", 5, 0), ("b", "x", 4, 2))
    said = " ".join(qgeval.preferences(given, items=items()).reading_notes)
    assert "Lower is better for errors. Higher, or yes, is better for fluency;" in said


@pytest.mark.parametrize("places", [[1, 2, 3, 4], [3, 2, 1, 4]])
def test_a_question_that_is_ranked_both_above_and_below_another_ties_with_it(places):
    listed = items().assign(question=list("abad"))
    given = ratings(*zip("abcd", places, strict=True), names=("system", "place"))
    assert pairs_of(given, listed) == {"a>d", "b>d"}
    with pytest.raises(QgevalError, match="is for ratings"):
        pairs_of(given, listed, lower_is_better=["place"])


def test_comparisons_go_by_majority():
    rows = [("a", "b", "a"), ("b", "a", "b"), ("a", "b", "b"), ("a", "c", "a"), ("c", "a", "a")]
    given = ratings(*rows, ("b", "d", "tie"), names=("system_a", "system_b", "winner"))
    assert pairs_of(given.assign(rater=list("uvwxyz"))) == {"a>b"}


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ([2, 1, 4, 3], {"b>a", "b>c", "b>d", "a>c", "a>d", "d>c"}),
        ([None, 1, 4, None], {"b>a", "b>c", "b>d", "a>c", "d>c"}),
    ],
)
def test_rankings_and_best_worst(places, expected):
    given = ratings(*zip("abcd", places, strict=True), names=("system", "place"))
    assert pairs_of(given) == expected


def test_only_usable_questions_on_the_same_input_are_paired():
    listed = items(1, "abcde")
    listed.loc[2, "answer"] = "Passage"
    listed.loc[3, "question"] = ""
    given = ratings(*((system, "x", 6 - at) for at, system in enumerate("abcdf")))
    found = qgeval.preferences(given, items=listed)
    assert len(found) == 1
    assert found.notes == {"empty or failed questions": 1, "questions that are not in the items": 1}


def test_the_order_of_rows_changes_nothing_and_no_pair_has_its_reverse():
    rng = random.Random(0)
    listed = items(6)
    given = pd.concat([listed[["input_id", "system"]].assign(rater=name) for name in "xyz"])
    given["fluency"] = [rng.randint(1, 3) for _ in range(len(given))]
    found = list(qgeval.preferences(given, items=listed).rows())
    shuffled = [table.sample(frac=1, random_state=1) for table in (given, listed)]
    assert list(qgeval.preferences(shuffled[0], items=shuffled[1]).rows()) == found
    sums = given.groupby(["input_id", "system"])["fluency"].sum()
    expected = {(i, a, b) for i, a in sums.index for b in "abcd" if sums[i, a] > sums[i, b]}
    assert sorted((r["input_id"], r["chosen"], r["rejected"]) for r in found) == sorted(expected)


def test_the_command_writes_verdicts_as_a_file_that_training_reads(tmp_path):
    verdicts = items(3, "ab").assign(verdict=["Accept", "Reject"] * 3, context="نص {answer} é")
    given, out = tmp_path / "verdicts.csv", tmp_path / "preferences.jsonl"
    pd.concat([verdicts.assign(rater=name) for name in "xy"]).to_csv(given, index=False)
    result = CliRunner().invoke(main, ["preferences", str(given), "--out", str(out)])
    assert "3 pairs on 1 passage" in result.output
    first = json.loads(out.read_text("utf-8").splitlines()[0])
    assert (first["chosen"], first["rejected"]) == ("a", "b")
    assert first["prompt"].startswith("نص {answer} é\n")
    assert None not in first.values()
    assert [len(source.preferences) for source in read_preferences(out)] == [1, 1, 1]
    refused = CliRunner().invoke(main, ["preferences", str(given), "--out", str(given)])
    assert "is one of the files to read" in refused.output


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        ([3, 3], {"scale": (1, 5)}, "0 pairs.*ties: 1"),
        (["Fine", "Odd"], {"categories": ["fluency"]}, "accept a question: Fine, Odd"),
        (["Fine", "Odd"], {"categories": ["fluency"], "accept": "Good"}, "Choose from: Fine"),
        ([1, 2], {"min_difference": 2}, "min_difference"),
    ],
)
def test_refusals_name_their_cause(values, settings, message):
    with pytest.raises(QgevalError, match=message):
        pairs_of(ratings(*zip("ab", "xx", values, strict=True)), **settings)


def test_quiz_design_has_its_known_number_of_pairs(public_data):
    file = public_data / "quiz-design" / "quiz_design_groups.jsonl"
    assert len(qgeval.preferences(file, columns={"answer": "answer_span"})) == 2686
    by_reason = {"criteria": ["reason"], "categories": ["reason"], "accept": ["no error"]}
    assert len(qgeval.preferences(file, **by_reason)) == 2686

"""A response counts once in the figures on raters, however many systems wrote its question."""

import numpy as np
import pandas as pd
import pytest

from harness.simulated_judgements import JudgedStudy
from qgeval import analyze

QUICK = {"resamples": 200}
PAIR = ["input_id", "system_a", "system_b", "winner"]


def with_twin(table):
    """On every third input, a further system writes the question of s0."""
    shared = table[table["input_id"].str[1:].astype(int) % 3 == 0]
    copies = shared[shared.eq("s0").any(axis=1)]
    if "system" in table:
        copies = copies.assign(reason="identical outputs")
        table = pd.concat([table.drop(copies.index), copies])
    return pd.concat([table, copies.replace("s0", "twin")])


@pytest.mark.parametrize("design", [{}, {"shown": 4}, {"shown": 4, "best_worst": True}])
@pytest.mark.parametrize("seed", range(2))
def test_a_twin_changes_no_figure_on_the_raters(design, seed):
    table = JudgedStudy(passages=15, **design).table(np.random.default_rng(seed))
    if design:
        table["position_shown"] = table.index % 4 + 1
    else:
        table["task_id"] = table.index // 3
    plain, copied = analyze(table, **QUICK), analyze(with_twin(table), **QUICK)
    assert copied.overview.startswith("135 judgements")
    assert copied.judgements["pairs"][0] > plain.judgements["pairs"][0]
    for name, columns in (
        ("agreement", ["estimate", "low", "high", "n"]),
        ("position_bias", ["estimate", "low", "high", "n", "unweighted"]),
        ("judgements", ["judgements", "ties", "asked_pairs"]),
    ):
        pd.testing.assert_frame_equal(*(one.tables[name][columns][:2] for one in (plain, copied)))


@pytest.mark.parametrize("losses", [0, 2])
def test_copies_add_no_certainty_to_a_difference(losses):
    def difference(twins):
        rows = [(at, "x", twin, "b" if at < losses else "a") for at in range(5) for twin in twins]
        ties = [(at, "y", twin, "tie") for at in range(5) for twin in twins[1:]]
        table = pd.DataFrame(rows + ties, columns=PAIR).assign(task_id="t")
        table["reason"] = np.where(table["winner"] == "tie", "identical outputs", "")
        return analyze(table).differences.iloc[0]

    once, copied = difference("y"), difference("yz")
    assert copied["estimate"] == pytest.approx(once["estimate"])
    assert once["p"] - 1e-9 < copied["p"] < once["p"] + 0.02


def test_a_task_id_that_names_a_batch_merges_nothing():
    rows = [(0, "x", "y", "a"), (0, "x", "z", "a"), (1, "x", "y", "a"), (1, "x", "z", "b")]
    table = pd.DataFrame(rows, columns=PAIR).assign(task_id="batch", rater="ana")
    assert analyze(table).overview.startswith("4 judgements")


def test_a_tie_between_two_shared_questions_is_the_raters():
    table = pd.DataFrame({"system": list("wxyz"), "position_shown": [1, 1, 2, 2]})
    table = table.assign(input_id="p", rater="ana", place=1, reason="identical outputs")
    counts = analyze(table).judgements.iloc[0]
    assert list(counts[["ties", "asked_pairs", "automatic_ties"]]) == [1, 1, 2]


def test_a_pair_of_questions_is_one_pair_whichever_twin_a_set_held():
    rows = [("ana", "x", 1), ("ana", "y", 1), ("ana", "z", 2), ("bo", "y", 1), ("bo", "z", 2)]
    table = pd.DataFrame(rows, columns=["rater", "system", "place"]).assign(input_id="p")
    table.loc[:1, "reason"] = "identical outputs"
    raw = analyze(table, **QUICK).agreement.set_index("statistic").loc["raw_agreement"]
    assert (raw["estimate"], raw["n"]) == (1, 1)


def test_left_out_counts_responses_and_not_rows():
    rated = [(at, system, "ana", "clear", 1 + at, "", "") for at in range(4) for system in "xy"]
    excluded = [(0, system, "bo", "clear", 2, "q0", "rater excluded") for system in "xy"]
    check = [
        ("check", "(attention)", "ana", criterion, value, "q9", "quality check")
        for criterion, value in (("clear", 1), ("clear", None))
    ]
    columns = ["input_id", "system", "rater", "criterion", "value", "question_id", "reason"]
    table = pd.DataFrame([*rated, *excluded, *check], columns=columns)
    left_out = analyze(table.assign(counts=table["reason"] == ""), **QUICK).left_out
    assert left_out[["reason", "count"]].to_numpy().tolist() == [
        ["quality check", 1],
        ["rater excluded", 1],
    ]

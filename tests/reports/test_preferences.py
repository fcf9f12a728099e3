import json
from itertools import product
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.simulated_judgements import JudgedStudy
from qgeval import analyze
from qgeval.cli.analyze import analyze as command
from qgeval.errors import QgevalError


def simulated(**study):
    return JudgedStudy(**study).table(np.random.default_rng(0))


def comparisons(*runs):
    """From (first, second, winner, count), each comparison on an input of its own."""
    rows = [run[:3] for run in runs for _ in range(run[3])]
    table = pd.DataFrame(rows, columns=["system_a", "system_b", "winner"])
    return table.assign(input_id=table.index)


def by_system(report, table="strengths"):
    return report.tables[table].set_index("system")


def text_of(report):
    return " ".join(report.findings)


def test_llmfao_gives_evalicas_strengths(public_data):
    report = analyze(public_data / "llmfao" / "crowd-comparisons.csv")
    expected = pd.read_csv(public_data / "llmfao" / "expected.csv").set_index("item")["score"]
    odds = np.exp(by_system(report)["strength"])
    assert (odds / odds.sum())[expected.index].tolist() == pytest.approx(list(expected), rel=1e-4)
    assert report.overview.startswith("8,931 judgements by 124 raters of 59 systems on 13 inputs")


def test_ruddit_gives_the_published_scores_and_reliability(public_data):
    tuples = pd.read_csv(public_data / "ruddit" / "Ruddit_individual_annotations.csv.gz")
    shown = tuples.filter(like="Item").iloc[:, :4].to_numpy(str)
    is_best = shown == tuples[["BestItem"]].to_numpy(str)
    is_worst = shown == tuples[["WorstItem"]].to_numpy(str)
    place = np.select([is_best, is_worst], [1, 4], np.nan)
    # Where the best is also the worst, the judgement orders nothing.
    place[(is_best & is_worst).any(axis=1)] = 1
    rankings = pd.DataFrame(
        {
            "input_id": "all",
            "task_id": tuples.index.repeat(4),
            "system": shown.ravel(),
            "place": place.ravel(),
        }
    )
    # A placeholder may fill several places of one tuple.
    rankings["rank"] = rankings.groupby(["task_id", "system"]).cumcount() + 1
    report = analyze(rankings)
    published = pd.read_csv(public_data / "ruddit" / "Ruddit.csv").set_index("comment_id")
    scores = by_system(report, "best_worst")["score"][published.index]
    assert np.abs(scores - published["offensiveness_score"]).max() < 0.00051
    split_half = report.agreement.set_index("statistic")["estimate"]["split_half"]
    assert split_half == pytest.approx(0.875, abs=0.005)
    assert "With more than 200 systems" in text_of(report)


def test_two_systems_give_the_log_odds_and_their_textbook_interval():
    report = analyze(comparisons(("x", "y", "a", 150), ("x", "y", "b", 50)))
    pair = report.differences.iloc[0]
    assert pair["estimate"] == pytest.approx(np.log(3))
    assert pair["high"] - pair["estimate"] == pytest.approx(
        1.96 * np.hypot(150**-0.5, 50**-0.5), 0.01
    )
    assert list(by_system(report)["win_rate"]) == [0.75, 0.25]
    assert "in one order only" in text_of(report)


def test_copies_of_a_judgement_on_one_input_add_no_certainty():
    once = comparisons(("x", "y", "a", 25), ("y", "x", "a", 15))
    limits = [analyze(pd.concat([once] * n)).differences["low"][0] for n in (1, 10)]
    assert limits[1] == pytest.approx(limits[0])


def test_rivals_that_always_tie_add_no_certainty_to_win_rates():
    alone = comparisons(("x", "y", "a", 10))
    with_twin = [alone, alone.assign(system_b="z"), alone.assign(system_a="z", winner="tie")]
    lowest = by_system(analyze(alone))["win_rate_low"]["x"]
    rates = by_system(analyze(pd.concat(with_twin)))
    assert rates["win_rate_low"]["x"] == pytest.approx(lowest)
    # Half of y's comparisons are against x, which may lose that often.
    assert rates["win_rate_high"]["y"] >= 0.25 + (1 - lowest) / 2


def test_one_ranking_is_one_observation():
    orders = ["wxyz"] * 12 + ["zyxw"] * 8
    rankings = pd.DataFrame(
        [
            (at, name, place)
            for at, order in enumerate(orders)
            for place, name in enumerate(order, 1)
        ],
        columns=["input_id", "system", "place"],
    )
    report = analyze(rankings)
    assert list(report.strengths["n"]) == [20] * 4
    # Twelve against eight is chance, although it makes 72 pairs against 48.
    assert report.differences["p"].min() > 0.3


def test_a_system_that_never_loses_is_named_and_still_shown_to_lead():
    report = analyze(comparisons(("x", "y", "a", 30), ("y", "z", "a", 20), ("y", "z", "b", 20)))
    top = by_system(report).loc["x"]
    assert (top["rank_best"], top["rank_worst"]) == (1, 1)
    assert top["low"] > 0
    assert np.isnan(top["high"])
    assert "x never lost or tied." in text_of(report)


def test_a_lopsided_result_is_found_on_few_inputs():
    runs = ("x", "y", "a", 11), ("x", "y", "b", 1)
    assert analyze(comparisons(*runs)).differences["p"][0] < 0.02


def test_ten_documents_do_not_hide_what_holds_for_them():
    runs = ("x", "y", "a", 140), ("x", "y", "b", 60)
    table = comparisons(*runs)
    report = analyze(table.assign(title=table.index // 20))
    assert "No two systems are shown to differ. For these 10 documents alone" in text_of(report)


def test_repeats_give_the_raters_agreement_with_themselves():
    first = comparisons(("x", "y", "a", 4)).assign(counts=True)
    again = comparisons(("y", "x", "b", 3), ("y", "x", "a", 1)).assign(
        counts=False, reason="repeat"
    )
    assert "their own verdict in 75% of 4 repeats" in text_of(analyze(pd.concat([first, again])))


def test_three_wins_out_of_three_prove_nothing():
    assert analyze(comparisons(("x", "y", "a", 3))).differences["p"][0] > 0.1


def test_disconnected_groups_are_named_and_not_compared():
    runs = [(*pair, *result) for pair in ("wx", "yz") for result in (("a", 30), ("b", 10))]
    report = analyze(comparisons(*runs))
    assert "2 groups that never met (w and x; y and z)" in text_of(report)
    tested = report.differences.dropna(subset="estimate")
    assert list(tested["system"] + tested["other"]) == ["wx", "yz"]
    assert report.at_a_glance["Who leads"][0] == "No leader"


def test_position_bias_is_found_and_a_strong_system_shown_first_is_none():
    assert "favour the first position" in text_of(analyze(simulated(first_bonus=0.8)))
    runs = ("x", "y", "a", 90), ("x", "y", "b", 10), ("y", "x", "a", 2), ("y", "x", "b", 18)
    bias = analyze(comparisons(*runs)).position_bias.iloc[0]
    assert (bias["estimate"], bias["unweighted"]) == pytest.approx((0.5, 92 / 120))


def test_automatic_ties_count_for_systems_and_not_for_raters():
    judged = simulated()
    ties = comparisons(("s0", "s3", "tie", 60)).assign(rater="", reason="identical outputs")
    plain, report = analyze(judged), analyze(pd.concat([judged, ties]))
    assert "In 60 of 600 pairs (10.0%)" in text_of(report)
    assert "by 20 raters" in report.overview
    assert by_system(report)["strength"]["s3"] < by_system(plain)["strength"]["s3"]
    assert list(report.agreement["estimate"][:2]) == list(plain.agreement["estimate"][:2])


def test_agreement_ignores_the_order_shown():
    verdicts = [("x", "y", "a"), ("y", "x", "b")] * 6 + [("x", "y", "a"), ("y", "x", "a")] * 2
    table = pd.DataFrame(verdicts, columns=["system_a", "system_b", "winner"])
    report = analyze(table.assign(input_id=table.index // 2, rater=table.index % 2))
    found = report.agreement.set_index("statistic")
    assert (found["estimate"]["raw_agreement"], found["n"]["raw_agreement"]) == (0.75, 8)
    # Both ways round there are 32 verdicts, half for each side, and 8 of them meet a contrary one.
    assert found["estimate"]["alpha_nominal"] == pytest.approx(1 - 31 * 8 / (2 * 16 * 16))


def test_a_metrics_accuracy_follows_its_direction_and_halves_its_ties():
    table = comparisons(("x", "y", "a", 15), ("y", "x", "a", 5), ("x", "y", "tie", 4))
    scores = pd.DataFrame(product(range(24), "xy"), columns=["input_id", "system"])
    for_x = (scores["system"] == "x") * 1.0
    report = analyze(
        table, scores=scores.assign(gain=for_x, loss=for_x, flat=0.5), lower_is_better=["loss"]
    )
    assert list(report.metric_accuracy["estimate"]) == [0.75, 0.25, 0.5]
    assert list(report.metric_accuracy["n"]) == [20] * 3


def test_few_documents_and_raters_limit_the_claim_and_hide_nothing():
    table = simulated(raters=3, spread=2)
    report = analyze(table.assign(title=table["input_id"].str[-1].astype(int) % 3))
    assert set(report.differences["scope"]) == {"these documents and these raters"}
    assert list(report.differences["p"]) == list(analyze(table).differences["p"])
    assert (report.differences["p_general"] >= report.differences["p"]).all()
    assert "these 3 documents and 3 raters" in text_of(report)


def test_options_choose_criteria_and_raters_or_are_refused():
    table = pd.concat([simulated().assign(criterion=name) for name in ("fluency", "relevance")])
    report = analyze(table, criteria=["relevance"], exclude_raters=["r0"])
    assert list(report.at_a_glance["Criterion"]) == ["Relevance"]
    assert report.notes == [
        f"Judgements left out (rater excluded): {(table.rater == 'r0').sum() // 2}."
    ]
    with pytest.raises(QgevalError, match="--mixed-model is for ratings"):
        analyze(table, mixed_model=True)


def test_the_command_writes_every_format_and_the_bundle_gives_the_same_figures(tmp_path):
    simulated(shown=4, best_worst=True, tasks=1, passages=15).to_csv(
        tmp_path / "bws.csv", index=False
    )
    (tmp_path / "study.json").write_text(json.dumps({"source": "simulated"}))
    first, again = tmp_path / "first", tmp_path / "again"
    arguments = [str(tmp_path / "bws.csv"), "--out", str(first), "--format", "all"]
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert result.output.startswith("Read as rankings.\nSystems (4): s0, s1, s2, s3.")
    assert "Simulated ratings" in (first / "report.html").read_text()
    assert (
        (first / "strengths.csv")
        .read_text("utf-8-sig")
        .startswith("criterion,system,strength,low,high,win_rate,n,")
    )
    ZipFile(first / "bundle.zip").extractall(again)
    analyze(again / "rankings.csv", out=again, formats=["csv"])
    for name in ("strengths.csv", "best_worst.csv", "agreement.csv"):
        assert (again / name).read_bytes() == (first / name).read_bytes()


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 3),
            st.permutations("wxyz").map(lambda names: names[:2]),
            st.sampled_from(["a", "b", "tie"]),
            st.integers(0, 7),
        ),
        min_size=1,
        max_size=30,
    )
)
def test_any_small_study_gives_one_report_in_any_order_of_rows(judged):
    rows = [(at, *names, winner, rater) for at, names, winner, rater in judged]
    table = pd.DataFrame(rows, columns=["input_id", "system_a", "system_b", "winner", "rater"])
    report, reversed_report = analyze(table, resamples=200), analyze(table[::-1], resamples=200)
    assert report.findings == reversed_report.findings
    assert "nan" not in f"{text_of(report)} {report.methods}"
    assert report.strengths["strength"].sum() == pytest.approx(0, abs=1e-8)
    assert not (report.strengths["low"] > report.strengths["strength"]).any()


def test_one_passage_gives_no_verdict_on_position_bias():
    text = text_of(analyze(simulated(passages=1, tasks=10)))
    assert "Position bias is not tested" in text
    assert "No position bias" not in text


def test_rankings_show_position_bias_only_if_their_order_is_given(tmp_path):
    table = simulated(shown=4, first_bonus=1.5)
    ordered = analyze(table.assign(position_shown=table.index % 4 + 1))
    assert "favour the earlier position" in text_of(ordered)
    analyze(table, out=tmp_path, formats=["html"])
    page = (tmp_path / "report.html").read_text()
    assert "Position bias is not measured" in page
    assert "Earlier wins" not in page

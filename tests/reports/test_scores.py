"""The systems by automatic metrics."""

import json

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import qgeval
from qgeval.cli.analyze import analyze as analyze_command
from qgeval.cli.score import score as score_command
from qgeval.errors import QgevalError
from qgeval.specs.report import FORMATS

WORDS = ["who", "what", "when", "won", "lost", "the", "a", "first", "war", "prize", "in", "city"]


def make_items(inputs=30):
    """Each system keeps a share of the reference's words."""
    rng, rows = np.random.default_rng(0), []
    for number in range(inputs):
        reference = rng.choice(WORDS, 9)
        for system, share in (("good", 0.9), ("poor", 0.5)):
            words = np.where(rng.random(9) < share, reference, rng.choice(WORDS, 9))
            question = " ".join(words[: rng.integers(7, 10)])
            row = {"input_id": f"{number:02}", "system": system, "context": f"Passage {number}"}
            rows.append(row | {"question": f"{question}?", "reference": f"{' '.join(reference)}?"})
    return pd.DataFrame(rows)


def sacrebleus(items):
    texts = list(items["question"]), [list(items["reference"])]
    return [sacrebleu.corpus_bleu(*texts).score / 100, sacrebleu.corpus_chrf(*texts).score / 100]


def scores_of(**systems):
    return pd.DataFrame(
        {"input_id": str(number), "system": system, "m": value}
        for system, values in systems.items()
        for number, value in enumerate(values)
    )


@pytest.fixture(scope="module")
def scored():
    items = make_items()
    return items, qgeval.score(items, metrics="bleu4,chrf", cache=False).scores


def test_means_and_corpus_figures_are_apart_and_match_sacrebleu(scored):
    items, scores = scored
    table = qgeval.analyze(scores=scores, items=items).metric_systems
    table = table.set_index(["system", "metric"])
    for system, own in items.groupby("system"):
        rows, values = table.loc[system], scores.loc[scores["system"] == system, "bleu4"]
        assert list(rows["mean"][["corpus_bleu4", "corpus_chrf"]]) == pytest.approx(sacrebleus(own))
        assert list(rows.loc["bleu4", ["mean", "sd"]]) == pytest.approx(
            [values.mean(), values.std()]
        )
        assert list(rows["level"]) == ["mean", "corpus"] * 2
        assert set(rows["n"]) == {30}
        assert ((rows["low"] < rows["mean"]) & (rows["mean"] < rows["high"])).all()


def test_corpus_figures_are_compared_on_the_shared_inputs(scored):
    items, scores = scored
    lacking = (scores["system"] == "poor") & (scores["input_id"] >= "20")
    report = qgeval.analyze(scores=scores[~lacking], items=items)
    shared = items[items["input_id"] < "20"]
    good, poor = (sacrebleus(own)[0] for _, own in shared.groupby("system"))
    rows = report.metric_systems.query("metric == 'corpus_bleu4'")
    assert list(rows["shared_mean"]) == pytest.approx([good, poor])
    assert list(rows["n"]) == [30, 20]
    (pair,) = report.metric_differences.query("metric == 'corpus_bleu4'").itertuples()
    assert (pair.estimate, pair.n) == (pytest.approx(good - poor), 20)


def test_a_difference_agrees_with_scipys_paired_test():
    first, second = np.random.default_rng(0).normal(size=(2, 200)) + np.array([[0.3], [0]])
    (pair,) = qgeval.analyze(scores=scores_of(a=first, b=second)).metric_differences.itertuples()
    expected = stats.ttest_rel(first, second).confidence_interval()
    assert [pair.low, pair.high] == pytest.approx(list(expected), abs=0.015)


def test_a_system_scored_only_on_easy_inputs_does_not_lead():
    quality = np.r_[np.full(20, 0.9), np.full(60, 0.2)] + np.random.default_rng(0).random(80) / 50
    report = qgeval.analyze(scores=scores_of(full=quality, easy=quality[19::-1] - 0.1))
    means = report.metric_systems.set_index("system")
    assert means["mean"]["easy"] > means["mean"]["full"]
    assert list(report.main_table["System"]) == ["full", "easy"]
    assert report.findings[0].startswith("On m, full (0.9")
    assert "gives equal weight to 20 shared inputs" in report.findings[1]


def test_one_system_with_few_inputs_stands_apart():
    values = np.random.default_rng(0).random(23)
    report = qgeval.analyze(scores=scores_of(a=values, b=values / 2, few=[0.99, 0.01]))
    assert list(report.main_table["System"]) == ["a", "b", "few"]
    assert list(report.main_table["m"]) == [
        f"{values.mean():.3f}",
        f"{values.mean() / 2:.3f}†",
        "0.500‡",
    ]


def test_systems_without_common_inputs_are_neither_tested_nor_ranked():
    scores = scores_of(a=np.linspace(0, 0.2, 20), b=np.r_[[np.nan] * 20, np.linspace(0.8, 1, 20)])
    report = qgeval.analyze(scores=scores)
    assert report.metric_differences["p"].isna().all()
    assert list(report.at_a_glance.iloc[0]) == ["m", "No leader", "Not tested"]


def test_lower_is_better_turns_the_order_but_not_the_figures(study):
    report = qgeval.analyze(scores=study["scores"], lower_is_better=["loss"])
    expected = study["scores"].groupby("system")["loss"].mean()
    assert list(report.metric_systems.query("metric == 'loss'")["mean"]) == pytest.approx(expected)
    assert list(report.at_a_glance.iloc[0, 1:]) == [f"good (−{-expected['good']:.3f})", "Yes"]


def test_the_commands_score_several_files_and_compare_them(tmp_path):
    items = make_items()
    items["status"] = np.where(items.index == 0, "dropped", "kept")
    files = []
    for system, own in items.groupby("system"):
        own.drop(columns="system").to_csv(file := tmp_path / f"{system}.csv", index=False)
        files.append(str(file))
    scores, out = str(tmp_path / "scores.csv"), tmp_path / "report"
    run = CliRunner().invoke
    assert run(score_command, [*files, "--metrics", "bleu4", "--out", scores]).exit_code == 0
    done = run(analyze_command, ["--scores", scores, "--out", str(out), "--format", "all"])
    assert "good (0." in done.output
    table = pd.read_csv(out / "metric_systems.csv").set_index(["system", "metric"])
    kept = items.query("system == 'good' and status == 'kept'")
    assert table["n"]["good", "bleu4"] == 29
    assert table["mean"]["good", "corpus_bleu4"] == pytest.approx(sacrebleus(kept)[0])
    assert not (out / "datasheet").exists()
    each = [word for file in files for word in ("--items", file)]
    assert run(analyze_command, ["--scores", scores, *each, "--out", str(out)]).exit_code == 0
    assert pd.read_csv(out / "metric_systems.csv")["low"].notna().all()


def test_an_item_in_two_files_is_refused():
    with pytest.raises(QgevalError, match="are already in"):
        qgeval.score([make_items(2), make_items(2)], metrics="chrf")


def test_files_are_joined_only_under_one_signature(tmp_path):
    def write(system, signature):
        scores_of(**{system: [0.1, 0.2]}).to_csv(tmp_path / f"{system}.csv", index=False)
        (tmp_path / f"{system}.metrics.json").write_text(
            json.dumps({"m": {"signature": signature}})
        )
        return tmp_path / f"{system}.csv"

    report = qgeval.analyze(scores=[write("a", "v1"), write("b", "v1")])
    assert list(report.metric_systems["system"]) == ["a", "b"]
    with pytest.raises(QgevalError, match=r"different signatures \(v1; v2\)"):
        qgeval.analyze(scores=[write("a", "v1"), write("b", "v2")])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "nothing to analyse"),
        ({"scores": scores_of(a=[1.0]), "slice_by": ["topic"]}, "--slice-by needs ratings"),
        ({"scores": scores_of(a=[1.0]).assign(status="dropped")}, "no kept question has a score"),
    ],
)
def test_what_cannot_be_compared_is_refused(given, message):
    with pytest.raises(QgevalError, match=message):
        qgeval.analyze(**given)


def test_one_score_makes_a_report_in_every_format(tmp_path):
    report = qgeval.analyze(scores=scores_of(a=[0.5]), out=tmp_path, formats=FORMATS)
    assert report.main_table.to_numpy().tolist() == [["a", "0.500"]]


@settings(max_examples=25, deadline=None)
@given(seed=st.integers(0, 10**6), systems=st.integers(2, 4), gaps=st.sampled_from([0, 0.2, 0.7]))
def test_harder_inputs_alone_never_make_a_system_worse(seed, systems, gaps):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((systems, 25)) < gaps, np.nan, rng.random(25))
    values[:, 0] = 0.5
    report = qgeval.analyze(scores=scores_of(**{f"s{n}": own for n, own in enumerate(values)}))
    assert not report.main_table["m"].str.contains("†").any()
    assert report.metric_systems["shared_mean"].round(9).nunique() <= 1

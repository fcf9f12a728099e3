import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval.errors import QgevalError
from qgeval.reports.analyze import analyze
from qgeval.tables.records import Reason

SCALE = {"fluency": {"low": 1, "high": 5}}


def pearson(report, metric):
    rows = report.correlations.query("level == 'item' and coefficient == 'pearson'")
    return rows.set_index("metric").loc[metric]


def assert_same(first, second, tables=("agreement", "systems", "correlations", "comparisons")):
    for name in tables:
        pd.testing.assert_frame_equal(first.tables[name], second.tables[name], check_exact=True)


def test_findings_say_what_differs_and_what_to_trust(study):
    report = analyze(**study, lower_is_better=["loss"])
    text = " ".join(report.findings)
    assert "On fluency, 3 of 3 pairs differ: good" in text
    assert "For fluency, loss can be trusted" in text
    assert "better than every other metric" in text
    assert "3 systems are too few" in text
    assert "Raters agree well" in text
    assert "We negated loss" in report.methods


def test_noise_is_not_trusted(study):
    assert "No metric can be trusted" in " ".join(analyze(**study, metrics=["noise"]).findings)


def test_directions_come_from_the_study_the_scores_or_the_settings(study, export, tmp_path):
    plain = analyze(**study)
    assert "Assumed that higher is better for noise;" in " ".join(plain.notes)
    assert "Assumed that lower is better for loss," in " ".join(plain.notes)
    expected = -pearson(plain, "noise")["estimate"]
    files = export(tmp_path, study, metrics={"noise": {"lower_is_better": True}})
    assert pearson(analyze(**files), "noise")["estimate"] == pytest.approx(expected)
    (tmp_path / "scores.metrics.json").write_text(json.dumps({"noise": {"lower_is_better": True}}))
    beside = analyze(study["ratings"], scores=files["scores"])
    assert pearson(beside, "noise")["estimate"] == pytest.approx(expected)


def test_the_order_of_rows_changes_nothing(study):
    shuffled = {name: table.sample(frac=1, random_state=0) for name, table in study.items()}
    assert_same(analyze(**study), analyze(**shuffled))


def test_the_seed_moves_intervals_but_no_estimate(study):
    first, second = (pearson(analyze(**study, seed=seed), "loss") for seed in (1, 2))
    assert first["estimate"] == second["estimate"]
    assert first["low"] != second["low"]


def test_the_coarsest_grouping_with_enough_groups_is_resampled(study):
    def unit(**tables):
        return repr(analyze(**tables)).split(" on ")[1].split(";")[0]

    ratings = study["ratings"]
    assert unit(ratings=ratings) == "24 inputs"
    assert unit(**study) == "12 passages"
    documents = (ratings["input_id"].astype(int) // 4).astype(str)
    assert unit(**study | {"ratings": ratings.assign(document_id=documents)}) == "12 passages"
    documents = (ratings["input_id"].astype(int) // 2).astype(str)
    assert unit(**study | {"ratings": ratings.assign(document_id=documents)}) == "12 documents"
    assert unit(**study | {"ratings": ratings.assign(document_id="book")}) == "12 passages"


def test_rows_that_do_not_count_enter_nothing_and_are_counted(study):
    stray = study["ratings"].head(5).assign(value=1, counts=False)
    checks = stray.assign(reason=Reason.CHECK, system="check", input_id="check")
    ratings = pd.concat([study["ratings"], checks, stray.assign(reason=Reason.LATE)])
    report = analyze(**study | {"ratings": ratings})
    assert_same(report, analyze(**study))
    assert report.left_out.set_index("reason")["count"].to_dict() == {
        Reason.CHECK: 5,
        Reason.LATE: 5,
    }


def test_excluded_raters_show_with_and_without(study):
    report, ratings = analyze(**study, exclude_raters=["dov"]), study["ratings"]
    assert_same(report, analyze(**study | {"ratings": ratings.query("rater != 'dov'")}))
    means = report.exclusions.query("statistic == 'mean'").groupby("raters")["estimate"].agg(list)
    assert means["without excluded"] == list(report.systems["mean"])
    assert means["with excluded"] == list(analyze(**study).systems["mean"])


def test_shared_ratings_count_once_in_agreement_and_for_every_system(study):
    good = study["ratings"].query("system == 'good'").assign(question_id=lambda t: t["input_id"])
    report = analyze(pd.concat([good, good.assign(system="twin")]))
    assert_same(report, analyze(good), ["agreement", "rater_profiles"])
    assert list(report.systems["n"]) == [24, 24]
    assert (report.differences.loc[0, "estimate"], report.differences.loc[0, "p"]) == (0, 1)


def test_a_shared_rating_has_one_value(study):
    with pytest.raises(QgevalError, match=r'row 2: this rater gave question_id "000" another'):
        analyze(study["ratings"].assign(question_id=lambda t: t["input_id"]))


def test_pass_rates_are_conditional_and_overall(export, tmp_path):
    rows = [
        (
            str(number),
            "a",
            "ana",
            criterion,
            value,
            value is not None,
            "" if value else Reason.NOT_ASKED,
        )
        for number, values in enumerate([(3, 3), (3, 1), (3, 2), (1, None)])
        for criterion, value in zip(("formed", "relevant"), values, strict=True)
    ]
    columns = ["input_id", "system", "rater", "criterion", "value", "counts", "reason"]
    scales = {
        "formed": {"low": 1, "high": 3, "pass_mark": 3},
        "relevant": {"low": 1, "high": 3, "pass_mark": 2, "requires": "formed"},
    }
    report = analyze(
        **export(tmp_path, {"ratings": pd.DataFrame(rows, columns=columns)}, scales=scales)
    )
    assert report.pass_rates.set_index(["criterion", "kind"])[
        "estimate"
    ].to_dict() == pytest.approx(
        {
            ("formed", "conditional"): 3 / 4,
            ("formed", "overall"): 3 / 4,
            ("relevant", "conditional"): 2 / 3,
            ("relevant", "overall"): 2 / 4,
        }
    )


def test_rated_dropped_questions_are_a_system_of_their_own(study):
    items, ratings = study["items"], study["ratings"]
    items["status"] = np.where(
        (items["system"] == "good") & (items["input_id"] < "006"), "dropped", "kept"
    )
    ratings.loc[(ratings["system"] == "good") & (ratings["input_id"] < "006"), "value"] = 1
    report = analyze(**study)
    systems = report.systems.set_index("system")
    assert list(systems.loc["good (dropped)", ["mean", "n"]]) == [1, 6]
    assert systems.loc["good", "mean"] == pytest.approx(
        ratings.query("system == 'good' and input_id >= '006'")["value"].mean()
    )
    assert "a filter had dropped: 6" in report.notes[-1]
    assert "filter had dropped (6) count as a separate system" in report.methods
    assert report.unmatched.empty


def test_systems_with_unequal_questions_for_a_document_are_not_paired_by_rank():
    rows = [
        (f"doc{number}", system, rank, rater, 1 + (number + rank * size) % 5)
        for number in range(8)
        for system, size in (("few", 2), ("many", 7))
        for rank in range(1, size + 1)
        for rater in "xy"
    ]
    ratings = pd.DataFrame(rows, columns=["input_id", "system", "rank", "rater", "quality"])
    report = analyze(ratings)
    few, many = report.systems["mean"]
    assert report.differences.loc[0, "estimate"] == pytest.approx(few - many)
    renumbered = ratings.assign(rank=ratings["rank"] + 100 * (ratings["system"] == "many"))
    assert_same(report, analyze(renumbered), ["differences"])


def test_a_variants_reward_stands_beside_its_ratings(study, export, tmp_path):
    study["scores"].loc[study["scores"]["system"] == "poor", "noise"] += 5
    variants = [
        {"system": "good", "base": "fair", "rewards": ["loss", "absent"]},
        {"system": "poor", "base": "fair", "rewards": ["noise"]},
        {"system": "unrated", "base": "fair", "rewards": []},
    ]
    files = export(tmp_path, study, variants=variants, metrics={"loss": {"lower_is_better": True}})
    report = analyze(**files)
    loss = study["scores"].groupby("system")["loss"].mean()
    gain = report.rewards.iloc[0]
    assert gain["low"] < gain["estimate"] == pytest.approx(loss["fair"] - loss["good"])
    assert report.findings[-3:] == [
        "For good against fair, the reward loss improved and the reward absent had no scores "
        "to compare, and raters saw a gain in fluency.",
        "For poor against fair, the reward noise improved, but raters saw no clear gain, and a "
        "loss in fluency.",
        "For unrated against fair, the ratings are too few.",
    ]
    assert "Gains in reward beside" in report.html()


def test_repeats_measure_agreement_with_oneself(study):
    repeats = study["ratings"].head(4).assign(counts=False, reason=Reason.REPEAT)
    repeats.loc[0, "value"] += 1
    row = analyze(pd.concat([study["ratings"], repeats])).self_agreement.iloc[0]
    assert list(row[["rater", "estimate", "n", "mean_change"]]) == ["ana", 0.75, 4, 0.25]


def test_a_slice_equals_a_report_on_its_items(make_study):
    study = make_study(inputs=48)
    slices = analyze(**study, slice_by=["topic", "question_type", "language"]).slices
    assert set(slices["value"]) == {"art", "law", "who", "when", "en"}
    alone = analyze(**study | {"ratings": study["ratings"].query("input_id >= '024'")})
    found = slices.query("value == 'law' and name == 'loss' and statistic == 'pearson'").iloc[0]
    columns = ["estimate", "low", "high", "n"]
    assert list(found[columns]) == list(pearson(alone, "loss")[columns])


def test_keys_that_do_not_match_are_listed_by_row(study):
    study["scores"].loc[0, "system"] = "weak"
    study["items"].loc[1, "status"] = "failed"
    report = analyze(**study)
    assert report.unmatched.groupby("problem")["row"].agg(list).to_dict() == {
        "rated, but not in the scores": [1, 73, 145, 217],
        "scored, but not rated": [1],
    }
    assert pearson(report, "loss")["n"] == 71
    assert report.coverage.set_index("system")["failed"].to_dict() == {
        "fair": 1,
        "good": 0,
        "poor": 0,
    }


def test_the_worst_disagreement_comes_first(study):
    study["scores"].loc[3, "loss"] = -9
    rows = analyze(**study, lower_is_better=["loss"]).disagreements
    assert list(rows.iloc[0][["input_id", "system", "score"]]) == ["001", "poor", -9]


def test_options_add_all_pairs_and_resampled_systems(study):
    study["scores"]["other"] = study["scores"]["noise"] ** 2
    plain, full = analyze(**study), analyze(**study, all_metric_pairs=True, resample_systems=True)
    assert (len(plain.comparisons), len(full.comparisons)) == (2 * 9, 3 * 9)
    assert pearson(full, "loss")["high"] > pearson(plain, "loss")["high"]


@pytest.mark.parametrize("rows", [0, 5])
def test_an_export_without_scores_makes_a_report(study, export, tmp_path, rows):
    study["scores"] = study["scores"][["input_id", "system"]].head(rows)
    analyze(**export(tmp_path, study, scales=SCALE), out=tmp_path / "out", formats=["csv"])
    assert pd.read_csv(tmp_path / "out" / "correlations.csv").empty


def test_progress_reaches_its_total(study, tmp_path):
    calls = []
    analyze(**study, out=tmp_path, formats=["csv"], progress=lambda *call: calls.append(call))
    assert calls == [(done, len(calls)) for done in range(1, len(calls) + 1)]


def test_simulated_and_human_ratings_never_mix(study, export, tmp_path):
    files = export(tmp_path, {"ratings": study["ratings"]}, source="simulated")
    with pytest.raises(QgevalError, match="Human and simulated ratings cannot share"):
        analyze([files["ratings"], study["ratings"].assign(rater=lambda t: t["rater"] + "2")])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metrics": ["bleu"]}, 'no metric "bleu". Choose from: loss, noise'),
        ({"exclude_raters": ["zed"]}, 'no rater "zed"'),
        ({"exclude_raters": ["ana", "ben", "cyd", "dov"]}, r"No rating counts.*excluded: 288"),
        ({"slice_by": ["colour"]}, 'no column to slice by "colour"'),
        ({"scale": (1, 4)}, r"row \d+: fluency is 5, off its scale"),
        ({"formats": ["doc"]}, "formats"),
    ],
)
def test_mistakes_are_explained(study, settings, message):
    with pytest.raises(QgevalError, match=message):
        analyze(**study, **settings)


@settings(max_examples=40)
@given(
    cells=st.dictionaries(
        st.tuples(
            st.sampled_from("123456"),
            st.sampled_from("abc"),
            st.sampled_from("xyz"),
            st.sampled_from("pq"),
        ),
        st.tuples(st.integers(0, 2), st.sampled_from([0.0, 0.1, 5.0, np.nan])),
        min_size=1,
        max_size=60,
    ),
    options=st.booleans(),
)
def test_any_small_study_gives_figures_or_reasons(cells, options):
    columns = ["input_id", "system", "rater", "criterion", "value", "m"]
    table = pd.DataFrame([(*key, *values) for key, values in cells.items()], columns=columns)
    keys = table.drop_duplicates(["input_id", "system"])[["input_id", "system", "m"]]
    report = analyze(
        table.drop(columns="m"),
        scores=keys.assign(other=np.arange(len(keys)) % 3),
        resamples=200,
        mixed_model=options,
        resample_systems=options,
    )
    assert "nan" not in " ".join(report.findings)
    for name, column in (
        ("agreement", "estimate"),
        ("systems", "mean"),
        ("correlations", "estimate"),
    ):
        rows = report.tables[name]
        assert (rows["low"].notna() | (rows["note"] != "")).all()
        assert not (
            (rows["low"] > rows[column] + 1e-9) | (rows["high"] < rows[column] - 1e-9)
        ).any()


def test_simulated_ratings_without_their_study_json_do_not_pass_for_peoples(study):
    with pytest.raises(QgevalError, match="simulated ratings, which cannot count as human"):
        analyze(study["ratings"].assign(source="simulated"))


def test_the_scores_own_signatures_prevail_over_a_studys(study, export, tmp_path):
    files = export(tmp_path, study, metrics={"loss": {"signature": "old"}})
    (tmp_path / "scores.metrics.json").write_text('{"loss": {"lower_is_better": true}}')
    assert pearson(analyze(**files, resamples=200), "loss")["estimate"] > 0

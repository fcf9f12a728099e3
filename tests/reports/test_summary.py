"""The opening, the main table, and how the other tables are printed."""

import re
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import qgeval
from qgeval.reports.analyze import analyze
from qgeval.reports.wording import rename_questions


def test_the_opening_has_a_row_for_each_criterion(study):
    (row,) = analyze(**study, lower_is_better=["loss"]).at_a_glance.to_numpy().tolist()
    words = [re.sub(r" \(.*", "", cell) for cell in row]
    assert words == ["Fluency", "good", "Yes", "loss", "Yes", "Good"]


def test_the_main_table_is_sorted_and_marked_in_every_format(study, tmp_path):
    formats = ["html", "latex", "xlsx"]
    report = analyze(**study, lower_is_better=["loss"], out=tmp_path, formats=formats)
    means = study["ratings"].groupby("system")["value"].mean()
    best, worst = f"{means['good']:.2f}", f"{means['poor']:.2f}"
    assert list(report.main_table["System"]) == ["good", "fair", "poor"]
    assert [title.split()[0] for title in report.main_table] == [
        "System",
        "Fluency",
        "loss",
        "noise",
    ]

    latex = (tmp_path / "latex" / "main-table.tex").read_text("utf-8")
    assert rf"good & \textbf{{{best}}} & \textbf{{$-$" in latex
    assert rf"poor & {worst}\rlap{{$^\dagger$}}" in latex
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"<strong>{best}</strong>" in page
    assert f'{worst}<sup class="marks">†</sup>' in page
    workbook = CalamineWorkbook.from_path(tmp_path / "report.xlsx")
    sheet = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert sheet[0][:3] == ["", "Mean human rating", "Mean score"]
    assert sheet[4][:2] == ["poor", pytest.approx(means["poor"])]
    with ZipFile(tmp_path / "report.xlsx") as workbook:
        assert "0.00&quot;†&quot;" in workbook.read("xl/styles.xml").decode()


def test_a_system_rated_only_on_easy_inputs_does_not_lead():
    noise = np.random.default_rng(0).integers(2, size=60)
    full = pd.DataFrame({"input_id": range(60), "value": np.repeat([4, 1, 1], 20) + noise})
    easy = full.head(20).assign(value=lambda rows: rows["value"] - 1)
    ratings = pd.concat([full.assign(system="full"), easy.assign(system="easy")])
    report = analyze(ratings.assign(rater="ana", criterion="fluency"))
    on_shared = full["value"].head(20).mean()
    assert report.main_table.to_numpy().tolist() == [
        ["full", f"{on_shared:.2f}"],
        ["easy", f"{on_shared - 1:.2f}†"],
    ]


def test_deviations_and_z_scores_equal_those_of_pandas(study):
    ratings = study["ratings"].sample(frac=0.7, random_state=0)
    by_rater = ratings.groupby("rater")["value"]
    ratings["z"] = (ratings["value"] - by_rater.transform("mean")) / by_rater.transform("std")
    items = ratings.groupby(["system", "input_id"])[["value", "z"]].mean().groupby("system")
    found = analyze(ratings.drop(columns="z")).systems
    assert list(found["sd"]) == pytest.approx(list(items["value"].std()))
    assert list(found["z"]) == pytest.approx(list(items["z"].mean()))


@pytest.mark.parametrize("system", ["good", None])
def test_no_table_is_all_dashes_and_no_caption_repeats_its_title(study, tmp_path, system):
    ratings = study["ratings"].query("rater == 'ana'")
    study["ratings"] = ratings[ratings["system"] == system] if system else ratings
    analyze(**study, out=tmp_path, formats=["latex"], slice_by=["topic"])
    for path in (tmp_path / "latex").glob("*.tex"):
        text = path.read_text("utf-8")
        if path.stem != "main-table":
            assert not re.search(r"^[^&]*( & --)+ \\\\$", text, re.MULTILINE), path.name
        assert not re.search(r"\\caption\[\]\{([^.]+)\. \1", text), path.name


def test_criteria_keep_their_titles(study, export, tmp_path):
    design = {"criteria": [{"name": "fluency", "title": "Fluência (PT)"}]}
    report = analyze(**export(tmp_path, study, design=design))
    assert "On Fluência (PT)," in report.findings[0]
    assert not re.search("[Ff]luency", report.html().partition("Assumed a scale")[0])


def test_outputs_are_called_what_the_researcher_calls_them(study, make_study):
    report = analyze(**make_study(("question bank", "t5")), item_noun="summary")
    text = re.sub(r"<[^>]*>", " ", report.html())
    assert "48 summaries from 2 systems" in text
    assert set(re.findall(r"[Qq]uestion\w*(?: bank)?", text)) == {"question bank"}


@pytest.mark.parametrize(
    ("noun", "expected"),
    [
        ("answer", "An answer; Answers' means by question_type"),
        ("hypothesis,hypotheses", "A hypothesis; Hypotheses' means by question_type"),
        ("exam question", "An exam question; Exam questions' means by question_type"),
        (r"\1", r"A \1; \1s' means by question_type"),
    ],
)
def test_a_noun_takes_the_place_of_the_word_question(noun, expected):
    assert rename_questions("A question; Questions' means by question_type", noun, []) == expected


def test_a_pipelines_dropout_is_counted_and_kept_out_of_its_scores(study):
    items = study["items"].assign(status="kept", reason="")
    dropped = items.index[items["system"] == "good"][:6]
    items.loc[dropped, "status"] = "dropped"
    items.loc[dropped, "reason"] = ["unanswerable"] * 4 + ["toxic"] * 2
    report = analyze(scores=study["scores"], items=items)
    counts = report.dropout.query("system == 'good'").set_index("outcome")["count"]
    assert counts.to_dict() == {"generated": 24, "kept": 18, "unanswerable": 4, "toxic": 2}
    assert "4 (16.7%)" in report.html()
    assert set(report.metric_systems.query("system == 'good'")["n"]) == {18}


@pytest.mark.parametrize("marked_in", ["items", "scores"])
def test_the_findings_and_methods_count_what_a_system_lost(study, marked_in):
    tables = {"scores": study["scores"], marked_in: study[marked_in].assign(status="kept")}
    assert "dropped" not in analyze(**tables).methods
    marked = tables[marked_in]
    marked.loc[marked.index[marked["system"] == "good"][:3], "status"] = "dropped"
    marked.loc[marked.index[marked["system"] == "good"][3], "status"] = "failed"
    report = analyze(**tables)
    assert "dropped or failed (4 of 24 for good)" in report.findings[-1]
    assert report.findings[-1] in report.methods


@pytest.mark.parametrize(
    ("name", "options"), [("spss-null.csv", {}), ("missing-99.csv", {"missing": ["99"]})]
)
def test_the_mean_weighs_items_alike_and_the_pooled_mean_ratings(public_data, name, options):
    report = qgeval.analyze(public_data.parent / "cases" / "ratings" / name, **options)
    bart = report.tables["systems"].set_index(["system", "criterion"]).loc["bart", "fluency"]
    assert (bart["mean"], bart["pooled_mean"]) == pytest.approx((11 / 6, 31 / 16))


def test_the_glance_says_when_a_figure_is_on_shared_inputs():
    rows = [(at, "x", 5 - 4 * (at == 9)) for at in range(10)] + [(at, "y", 2) for at in range(9)]
    ratings = pd.DataFrame(rows, columns=["input_id", "system", "fluency"])
    report = analyze(ratings.assign(rater="ana"), resamples=200)
    assert report.at_a_glance["Who leads"][0] == "x (5.00 on 9 shared inputs)"

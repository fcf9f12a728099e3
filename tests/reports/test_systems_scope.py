import numpy as np
import pandas as pd
import pytest

from harness.quiz_design import read_quiz_design
from qgeval.reports.analyze import analyze


def rated(values, **columns):
    """From an array of inputs x systems x raters, with a value of each column for each input."""
    inputs, system, rater = np.indices(values.shape).reshape(3, -1)
    table = pd.DataFrame({"input_id": inputs, "system": np.array(["A", "B"])[system]})
    table = table.assign(rater=rater, quality=values.ravel())
    return table.assign(**{name: column[inputs] for name, column in columns.items()}).dropna()


def noise(inputs, raters):
    return np.random.default_rng(0).integers(2, size=(inputs, 2, raters))


def test_four_documents_show_their_difference_and_whether_it_extends():
    report = analyze(rated(noise(200, 3) + np.array([[4], [2]]), title=np.arange(200) // 50))
    assert report.findings[0].startswith("On quality, A (4.5")
    assert "That holds for these 4 documents and 3 raters, and extends to" in report.findings[0]
    pair = report.differences.iloc[0]
    assert pair["scope"] == "these documents and these raters"
    assert pair["scope_general"] == "other documents and other raters"
    assert pair["low_general"] < pair["low"] < 2 < pair["high"] < pair["high_general"]


@pytest.mark.parametrize(
    ("documents", "doubt"),
    [(4, "the study does not show whether it extends"), (12, "shown only for these documents")],
)
def test_titles_never_hide_a_difference(documents, doubt):
    title = np.arange(240) % documents
    values = noise(240, 3) + 2
    values[title == 0, 0] += 2
    findings = analyze(rated(values, title=title)).findings
    assert "is rated above B" in findings[0]
    assert doubt in findings[0]


def test_the_finding_quotes_the_figures_that_were_tested():
    is_easy = np.arange(200) < 80
    values = np.where(is_easy, 4.0, 1.0)[:, None, None] + np.zeros((200, 2, 3))
    values[:40, 0] = 5
    values[~is_easy, 1] = np.nan
    report = analyze(rated(values))
    assert "A is rated above B (4.50 against 4.00, compared on 80 inputs)" in report.findings[0]


def test_raters_nested_in_systems_are_told_and_the_mixed_model_has_no_test():
    ratings = rated(noise(60, 3) + np.array([[4], [2]]))
    ratings["rater"] = ratings["system"] + ratings["rater"].astype(str)
    report = analyze(ratings, mixed_model=True)
    assert report.findings[0].startswith("Some systems had different raters (A against B).")
    assert report.differences["p"].isna().all()
    assert report.mixed_model["p"].isna().all()


def test_quiz_design_separates_its_generators(public_data):
    table = read_quiz_design(public_data)
    report = analyze(
        table[["input_id", "system", "accepted"]], items=table.drop(columns="accepted")
    )
    # Paired t-tests clustered by passage, with Holm's correction, separate 12.
    assert 12 <= (report.differences["p_adjusted"] < 0.05).sum() <= 14
    assert "mixqg (0.68) is rated above dgpt2_sup (0.33)" in " ".join(report.findings)
    assert "That holds for these 7 documents" in " ".join(report.findings)


def test_a_system_with_raters_of_its_own_stands_apart_in_the_main_table():
    ratings = rated(noise(60, 3) + np.array([[3], [1]]))
    lenient = ratings.query("system == 'A'").assign(system="C", quality=5)
    report = analyze(pd.concat([ratings, lenient.assign(rater=lenient["rater"] + 3)]))
    assert report.at_a_glance["Who leads"].item().startswith("A ")
    assert report.main_table.to_numpy().tolist()[-1] == ["C", "5.00‡"]


def test_the_main_table_never_shows_means_that_hide_what_was_compared_within_raters():
    values = noise(60, 3) + np.array([4.0, 3, 1])
    values[:, 0, 2] = values[:, 1, 0] = np.nan
    assert all(cell.endswith("‡") for cell in analyze(rated(values)).main_table.iloc[:, 1])


def test_systems_on_inputs_of_their_own_are_compared_on_a_stated_condition():
    values = noise(60, 3) + np.array([[4.0], [2.0]])
    values[:30, 0] = values[30:, 1] = np.nan
    report = analyze(rated(values))
    assert report.findings[1] == (
        "Some systems had different inputs (A against B). They can be compared only if inputs "
        "were assigned to systems at random."
    )
    assert "paired test at 5%" not in report.html()


def test_no_metric_is_called_the_best_while_a_reversed_one_is_stronger():
    rng = np.random.default_rng(0)
    ratings = rated(rng.integers(1, 6, size=(100, 2, 1)))
    quality = ratings["quality"]
    scores = ratings[["input_id", "system"]].assign(
        fit=quality + rng.normal(size=200), errors=rng.normal(-quality, 0.2)
    )
    findings = " ".join(analyze(ratings, scores=scores, resamples=200).findings)
    assert "errors runs against the ratings" in findings
    assert "better than every other metric" not in findings

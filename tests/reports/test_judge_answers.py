"""A judge's choices and comparisons stand beside the raters', and change none of their figures."""

from itertools import permutations
from random import Random
from zipfile import ZipFile

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from qgeval.errors import QgevalError
from qgeval.reports.analyze import analyze
from qgeval.tables.judge_answers import ANSWER_COLUMNS
from qgeval.tables.writing import write_csv

LABELS = ["Recall", "Apply", "Infer"]
BLANK = dict.fromkeys(ANSWER_COLUMNS, "") | {"rank": 1, "passage_cut": False, "signature": "S"}


def answers_of(rows):
    return pd.DataFrame(BLANK | row for row in rows)


@pytest.fixture
def choices():
    rng, ratings, answers = Random(0), [], []
    for number in range(30):
        for system in "ab":
            key, truth = {"input_id": f"in{number}", "system": system}, rng.choice(LABELS)
            first, second, judged = (rng.choice([truth] * 4 + LABELS) for _ in range(3))
            ratings += [
                key | {"rater": "ana", "level": first},
                key | {"rater": "ben", "level": second},
            ]
            answers.append(key | {"response": judged, "passage_cut": number == 0})
    answers = answers_of(answers).assign(
        metric="judge_level", criterion="level", value=float("nan")
    )
    return pd.DataFrame(ratings), answers


def test_choices_are_compared_with_each_raters(choices, tmp_path):
    ratings, answers = choices
    write_csv(answers[["input_id", "system"]].assign(note=""), tmp_path / "scores.csv")
    write_csv(answers, tmp_path / "scores.judge.csv")
    settings = {"categories": ["level"], "resamples": 200}
    out = {"out": tmp_path / "out", "formats": ["html", "latex", "bundle"]}
    report = analyze(ratings, scores=tmp_path / "scores.csv", **settings, **out)
    both = ratings.merge(answers, on=["input_id", "system"])
    found = report.judge_agreement.set_index("statistic")["estimate"]
    assert found["same_as_rater"] == pytest.approx((both["level"] == both["response"]).mean())
    assert found["cohen_kappa"] == pytest.approx(cohen_kappa_score(both["level"], both["response"]))
    shares = report.judge_shares.set_index(["system", "category"])["estimate"]
    expected = answers.groupby("system")["response"].value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx(expected.to_dict())
    assert "the judge and a rater agree" in report.findings[-1]
    assert "Answers for which the judge saw only part of the passage: 2." in report.notes
    alone = analyze(ratings, **settings)
    assert report.category_agreement.equals(alone.category_agreement)
    assert report.category_shares.equals(alone.category_shares)

    ZipFile(tmp_path / "out" / "bundle.zip").extractall(tmp_path / "again")
    files = [tmp_path / "again" / name for name in ("ratings.csv", "scores.judge.csv")]
    again = analyze(files[0], scores=files[1], resamples=200)
    assert again.judge_agreement.equals(report.judge_agreement)


def test_answers_of_two_judges_are_not_mixed(choices):
    ratings, answers = choices
    with pytest.raises(QgevalError, match="differ in signature"):
        analyze(
            ratings, scores=[answers[:9], answers[9:].assign(signature="T")], categories=["level"]
        )


def test_a_win_counts_only_if_it_holds_in_both_orders(tmp_path):
    """Raters prefer a to b to c. The judge agrees, but of b and c it takes whichever is first."""
    comparisons, answers = [], []
    for number in range(20):
        for first, second in permutations("abc", 2):
            key, is_better = {"input_id": f"in{number}", "criterion": "fluency"}, first < second
            shown = {"system_a": first, "system_b": second, "rater": f"r{is_better}"}
            comparisons.append(key | shown | {"winner": "a" if is_better else "b"})
            wins = is_better or "a" not in (first, second)
            said = {"response": "first" if wins else "second", "value": 1.0 * wins}
            answers.append(key | said | {"system": first, "other_system": second})
    comparisons, answers = (
        pd.DataFrame(comparisons),
        answers_of(answers).assign(metric="judge_wins"),
    )
    report = analyze(comparisons, scores=answers, resamples=200, out=tmp_path)
    found = report.judge_agreement.set_index("statistic")
    thirds = {"same_as_rater": 2, "same_winner": 3, "same_in_both_orders": 2, "first_wins": 2}
    assert (3 * found["estimate"]).to_dict() == pytest.approx(thirds)
    assert list(found["n"]) == [120, 80, 60, 120]
    assert "same in both orders on 67%" in report.findings[-1]
    assert "both orders" in report.methods
    assert "Same in both orders" in (tmp_path / "report.html").read_text()
    assert report.strengths.equals(analyze(comparisons, resamples=200).strengths)

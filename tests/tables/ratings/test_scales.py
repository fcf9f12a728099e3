"""Directions, ends of scales and words that can be read in two ways."""

import json
from itertools import cycle, product

import pandas as pd
import pytest
from click.testing import CliRunner

import qgeval
from qgeval.cli import main
from qgeval.errors import QgevalError
from qgeval.tables.ratings.faults import names_a_fault

KEYS = list(product(range(10), ("ana", "rui"), ("t5", "bart")))


def table(**criteria):
    """Each criterion's cells repeat, and go to t5 and bart in turn."""
    rows = pd.DataFrame(KEYS, columns=["input_id", "rater", "system"])
    cells = {name: [c for c, _ in zip(cycle(own), KEYS)] for name, own in criteria.items()}
    return rows.assign(**cells)


def analyze(ratings, **options):
    return qgeval.analyze(ratings, resamples=200, **options)


def means(report, criterion):
    rows = report.systems[report.systems["criterion"] == criterion]
    return dict(zip(rows["system"], rows["mean"], strict=True))


@pytest.mark.parametrize(
    "name",
    [
        *("has_error", "haserror", "Grammar errors", "no._of_errors", "mistakes_found", "toxicity"),
        *(
            "hallucinated",
            "is_ambiguous",
            "biased",
            "unanswerable",
            "not_relevant",
            "error_(yes/no)",
        ),
        *("tem_erro", "erros_no_enunciado", "alucinação", "ambígua", "tóxico", "incorreta"),
        *("خطأ", "الأخطاء_النحوية", "يحتوي_على_خطأ", "الغموض", "هلوسة", "غير_واضح"),
    ],
)
def test_names_of_faults(name):
    assert names_a_fault(name)


@pytest.mark.parametrize(
    "name",
    [
        *("error_free", "errorfree", "errorless", "no_errors", "noerrors", "free_of_errors"),
        *("non-toxic", "unambiguous", "unbiased", "harmless", "harmony", "default", "fluency"),
        *("informativeness", "answerability", "in_passage", "problem_quality", "terror"),
        *("sem_erros", "não_ambígua", "interrogativa", "ausência_de_erros", "relevância"),
        *("خالي_من_الأخطاء", "الخلو_من_الأخطاء", "بدون_أخطاء", "الخطاب", "الرسمية", "الوضوح"),
    ],
)
def test_other_names(name):
    assert not names_a_fault(name)


def test_a_fault_needs_a_direction():
    ratings = table(has_error=["yes", "no"], grammar_errors=[3, 0, 4, 1])
    with pytest.raises(QgevalError, match='--higher-is-better "has_error,grammar_errors"'):
        analyze(ratings)
    with pytest.raises(QgevalError, match='--lower-is-better "grammar_errors"'):
        analyze(ratings, lower_is_better="has_error", scale=(0, 4))
    with pytest.raises(QgevalError, match="cannot both be better"):
        analyze(ratings, lower_is_better="has_error", higher_is_better="has_error")
    both = ["has_error", "grammar_errors"]
    assert analyze(ratings, lower_is_better=both).main_table["System"].tolist() == ["bart", "t5"]
    assert analyze(ratings, higher_is_better=both).main_table["System"].tolist() == ["t5", "bart"]


def test_study_json_gives_the_direction_and_the_words(tmp_path):
    table(toxicity=[5, 2], style=["Good", "Very good"]).to_csv(tmp_path / "r.csv", index=False)
    words = ["Poor", "Fair", "Good", "Very good"]
    scales = {"toxicity": {"low": 1, "high": 5}, "style": {"low": 0, "high": 3, "labels": words}}
    (tmp_path / "study.json").write_text(json.dumps({"scales": scales}))
    report = analyze(tmp_path / "r.csv")
    assert "Values of toxicity: 1 to 5, higher is better." in report.understood
    assert means(report, "style") == {"t5": 2, "bart": 3}


def test_higher_may_be_better_for_a_metric_that_is_named_like_a_loss():
    ratings = table(fluency=[5, 2], TER=[0.9, 0.1])
    assert analyze(ratings).correlations["lower_is_better"].all()
    assert not analyze(ratings, higher_is_better="TER").correlations["lower_is_better"].any()


def test_pairs_wait_for_a_direction(tmp_path):
    rows = table(has_error=["yes", "no"], question=["Why why?", "Why?"], context=["A text."])
    rows.to_csv(tmp_path / "r.csv", index=False)
    command = ["preferences", str(tmp_path / "r.csv"), "--out", str(tmp_path / "p.jsonl")]
    assert "--higher-is-better" in CliRunner().invoke(main, command).output
    for option, chosen in (("--lower-is-better", "Why?"), ("--higher-is-better", "Why why?")):
        assert CliRunner().invoke(main, [*command, option, "has_error"]).exit_code == 0
        assert set(pd.read_json(tmp_path / "p.jsonl", lines=True)["chosen"]) == {chosen}


@pytest.mark.parametrize(("top", "code"), [(5, 6), (5, 7), (7, 8), (7, 9), (10, 11)])
def test_a_code_above_the_scale_is_asked_about(top, code):
    ratings = table(fluency=[code, top, 2, top - 1, 4, top - 2], relevance=[1, top, 3])
    with pytest.raises(QgevalError, match=rf"row 1: fluency is {code}, above .*--missing {code}"):
        analyze(ratings)
    assert means(analyze(ratings, missing=[code]), "fluency")["t5"] < 3.1
    assert means(analyze(ratings, scale=(1, code)), "fluency")["t5"] >= 4


def test_a_rare_six_is_asked_about_by_itself():
    with pytest.raises(QgevalError, match="fluency is 6"):
        analyze(table(fluency=[6, *[1, 2, 3, 4, 5] * 4]))


@pytest.mark.parametrize(
    ("criteria", "options"),
    [
        ({"fluency": [1, 6, 4], "relevance": [6, 2, 5]}, {}),
        ({"fluency": [1, 6, 4], "relevance": [7, 6, 2], "clarity": [2, 3, 5]}, {}),
        ({"fluency": [1, 6, 4.5], "relevance": [1.5, 2, 5]}, {}),
        ({"errors": [0, 6, 1], "relevance": [1, 2, 5]}, {}),
        ({"ranking": [1, 6, 4], "relevance": [1, 2, 5]}, {"criteria": ["ranking", "relevance"]}),
    ],
)
def test_a_real_six_is_read(criteria, options):
    assert f"{40 * len(criteria)} ratings" in analyze(table(**criteria), **options).overview


@pytest.mark.parametrize(
    "words",
    [
        ["Poor", "Fair", "Good", "Very good"],
        ["Poor", "Fair", "Good", "Excellent"],
        ["Strongly disagree", "Disagree", "Agree", "Strongly agree"],
        ["Ruim", "Regular", "Bom", "Muito bom"],
        ["ضعيف", "مقبول", "جيد", "جيد جدا"],
    ],
)
def test_words_that_fit_several_scales_are_asked_about(words):
    ratings = table(fluency=words)
    with pytest.raises(QgevalError, match=r"fluency fit several scales.*--labels"):
        analyze(ratings)
    assert means(analyze(ratings, labels=words), "fluency") == {"t5": 2, "bart": 3}
    assert means(analyze(ratings, scale=(1, 4)), "fluency") == {"t5": 2, "bart": 3}
    assert means(analyze(ratings, scale=(0, 3)), "fluency") == {"t5": 1, "bart": 2}


def test_a_scale_must_fit_some_criterion():
    words = ["Never", "Always"]
    with pytest.raises(QgevalError, match="1 to 7 does not fit the 5 points of fluency"):
        analyze(table(fluency=words), scale=(1, 7))
    with pytest.raises(QgevalError, match="1 to 5 does not fit the 2 points"):
        analyze(table(fluency=words), labels=words, scale=(1, 5))
    report = analyze(table(fluency=words, answerable=["yes", "no"]), scale=(0, 4))
    assert means(report, "fluency") == {"t5": 0, "bart": 4}
    assert means(report, "answerable") == {"t5": 1, "bart": 0}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["Low", "High", "Medium", "High"], {"t5": 1.5, "bart": 3}),
        (["Baixa", "Alta", "Média", "Alta"], {"t5": 1.5, "bart": 3}),
        (["Low", "High", "Medium", "Very high"], {"t5": 2.5, "bart": 4.5}),
    ],
)
def test_low_medium_and_high_are_three_points_unless_a_further_one_is_used(words, expected):
    assert means(analyze(table(relevance=words)), "relevance") == expected


def test_an_exports_responses_ask_for_its_study_json():
    answer = '{"by": "option", "right": true, "text": "900"}'
    rows = table(criterion=["answer", "clarity"], value=[answer, "4"], seconds=[9.5], counts=[True])
    with pytest.raises(QgevalError, match=r"needs that export's study\.json"):
        analyze(rows)

from collections import Counter
from statistics import mean, stdev

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval.tables.items import items_in_rows
from qgeval.tables.ratings import read_ratings
from qgeval.tables.scores import read_scores
from qgeval.tables.source import TableError

FLUENCY = [4, 2, 5, 3, 4, 1, 5]
HEADER = "id,system,rater,fluency,comment"
BODY = [f"q{number},t5,ana,{value}," for number, value in enumerate(FLUENCY)]


def lines(*rows):
    return "\n".join(rows) + "\n"


@pytest.mark.parametrize(
    "foot",
    [
        ["Mean,,,3.43,", "SD,,,1.51,"],
        ["Média geral,t5,,3.4,", "Desvio-padrão,t5,,1.5,"],
        ["المتوسط,,,3.43,", "الانحراف المعياري,,,1.51,"],
        ["TOTAL:,,,24,", "Checked on Monday,,,,"],
        [",Average,,3.43,", ",95% CI,,1.4,"],
        [",,,3.43,mean", ",,,7,N"],
        ["Min,,,1,", "Max,,,5,", "Mean (1-5),,,3,"],
        ["Average for T5,t5,ana,3.43,"],
        ["q7,t5,Mean,3.43,"],
        ["Média do modelo,t5,ana,3.43,"],
        ["t5_mean,t5,ana,3.43,"],
        ["All,t5,ana,3.43,"],
        ["mean,t5,ana,3.43,", "25%,t5,ana,2.5,", "50%,t5,ana,4,"],
    ],
)
def test_labelled_rows_are_left_out_and_counted(upload, foot):
    notes = Counter()
    ratings = read_ratings([upload(lines(HEADER, *BODY, "", *foot))], notes=notes)
    assert ratings["value"].tolist() == FLUENCY
    rows = ("row 10", "rows 10, 11", "rows 10, 11, 12")[len(foot) - 1]
    assert notes[f"summary rows, such as means, left out (file, {rows})"] == len(foot)


def test_subtotals_between_the_systems_are_left_out(upload):
    bart = [row.replace("t5", "bart") for row in BODY]
    rows = lines(HEADER, *BODY, "Mean,t5,,3.43,", *bart, "Mean,bart,,3.43,")
    assert read_ratings([upload(rows)])["value"].tolist() == FLUENCY * 2


@pytest.mark.parametrize("foot", [[",,,3.43,"], [",,,24,"], [",t5,Max,5,"]])
def test_a_row_without_an_id_that_may_be_a_summary_is_refused(upload, foot):
    with pytest.raises(TableError, match="row 9: may summarise"):
        read_ratings([upload(lines(HEADER, *BODY, *foot))])


@pytest.mark.parametrize(
    "last",
    [
        "q7,t5,Max,5,",
        "q7,t5,ana,3,average",
        "q7,average,ana,3,",
        "N,t5,ana,3,",
        "Total Recall,t5,ana,3,",
        "q7,t5,ana,3.5,",
        "q7,t5,ana,3.43,",
        "q7,t5,ana,3.4,average",
        "Summary,t5,ana,3,",
    ],
)
def test_a_rating_that_resembles_a_summary_counts(upload, last):
    assert len(read_ratings([upload(lines(HEADER, *BODY, last))])) == len(BODY) + 1


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(["id", "question"]))
def test_ids_that_are_names_of_statistics_lose_no_rating(upload, seed, key):
    rng = np.random.default_rng(seed)
    ids = rng.permutation(
        ["Intro", "Summary", "median", "Max", "Total (company)", "média", "المتوسط"]
    )
    rows = [f"{one},{system},ana,{rng.integers(1, 6)}" for one in ids for system in ("t5", "bart")]
    assert len(read_ratings([upload(lines(f"{key},system,rater,fluency", *rows))])) == len(rows)


def test_a_fraction_after_a_subtotal_is_a_rating(upload):
    rows = lines(HEADER, *BODY, "Mean,t5,,3.43,", "q0,bart,ana,3.7,")
    assert read_ratings([upload(rows)])["value"].tolist() == [*FLUENCY, 3.7]


def test_a_label_among_numbered_scores_that_is_not_borne_out_is_refused(upload):
    rows = lines("id,system,bleu", "1,t5,0.1", "2,t5,0.5", "3,t5,0.9", "Overall,t5,0.41")
    with pytest.raises(TableError, match="row 5: may summarise"):
        read_scores(upload(rows))


def test_the_word_average_is_a_rating_on_its_scale(upload):
    rows = lines("id,system,fluency", "1,t5,Good", "2,t5,Poor", "3,t5,Good", "4,t5,Average")
    ratings = read_ratings([upload(rows)], labels=["Poor", "Average", "Good"])
    assert ratings["value"].tolist() == [3, 1, 3, 2]


def test_scores_lose_their_summary_rows_too(upload):
    rows = ["id,system,bleu", "1,t5,0.1", "2,t5,0.5", "3,t5,0.9"]
    assert read_scores(upload(lines(*rows, "Mean,t5,0.5")))["bleu"].tolist() == [0.1, 0.5, 0.9]
    assert len(read_scores(upload(lines(*rows, "4,t5,0.5")))) == 4
    with pytest.raises(TableError, match="row 5: may summarise"):
        read_scores(upload(lines(*rows, ",t5,0.5")))


@pytest.mark.parametrize("size", [10, 125, 130, 2500])
@pytest.mark.parametrize("subtotal", ["Mean,{},3", "Mean,,3", ",{} Average,3", "Total,{},{}"])
def test_subtotals_are_left_out_of_a_table_of_any_length(upload, size, subtotal):
    rows = ["id,system,fluency"]
    for system in ("t5", "bart", "gpt"):
        rows += [f"{number},{system},{1 + number % 5}" for number in range(size)]
        rows.append(subtotal.format(system, 3 * size))
    assert read_ratings([upload(lines(*rows))])["value"].tolist() == [1, 2, 3, 4, 5] * (
        size * 3 // 5
    )


@pytest.mark.parametrize("label", ["", "Promedio"])
def test_a_subtotal_without_a_known_label_is_refused_far_from_the_foot(upload, label):
    later = [f"q{number},bart,ana,3," for number in range(300)]
    rows = lines(HEADER.replace("id", "question"), *BODY, f"{label},t5,ana,3.43,", *later)
    with pytest.raises(TableError, match="row 9: may summarise"):
        read_ratings([upload(rows)])


@pytest.mark.parametrize("top", ["Average:,t5,3", "Mean,t5,3.43"])
def test_a_summary_above_the_ratings_is_refused(upload, top):
    rows = [f"{number},t5,{value}" for number, value in enumerate(FLUENCY)]
    with pytest.raises(TableError, match="row 2: may summarise"):
        read_ratings([upload(lines("id,system,fluency", top, *rows))])


def test_a_summary_row_is_no_question_beside_the_ratings(upload):
    source = upload(lines("id,system,question,fluency", "1,t5,Why?,3", "Mean,,,3"))
    assert [item.question for *_, item in items_in_rows([source], {})] == ["Why?"]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 30), st.sampled_from([1, 2]))
def test_a_foot_changes_nothing_and_a_table_without_one_loses_nothing(upload, seed, size, steps):
    values = (np.random.default_rng(seed).integers(steps, 5 * steps, size) / steps).tolist()
    rows = ["Item,system,fluency", *(f"{at},t5,{value}" for at, value in enumerate(values))]
    for foot in ([], [f"Mean,,{mean(values):.2f}", f"SD,,{stdev(values):.2f}"]):
        assert read_ratings([upload(lines(*rows, *foot))])["value"].tolist() == values

from collections import Counter

import pytest

from qgeval.errors import QgevalError
from qgeval.tables.judgements.reader import judgement_layout, read_judgement_files

OURS = "input_id,system_a,system_b,winner\n"
RANKED = "input_id,task_id,system,rater,place\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="judged.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return save


def read(*files, **reading):
    return read_judgement_files(files, reading, Counter())


def verdicts(files):
    table = files.tables["comparisons"]
    return table[["input_id", "system_a", "system_b", "winner"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        OURS + "1,x,y,a\n1,y,x,b\n2,x,y,tie\n",
        "id,prompt,winner,left,right\n7,1,left,x,y\n8,1,right,y,x\n9,2,tie,x,y\n",
        "question_id,model_a,model_b,winner\n1,x,y,model_a\n1,y,x,model_b\n2,x,y,tie (bothbad)\n",
        "My study\n\nInput ID;System A;System B;Winner\n1;x;y; A\n\n1;y;x;B\n2;x;y;Empate\n",
        OURS + "1,x,y,x\n1,y,x,x\n2,x,y,draw\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_spelling_gives_the_same_comparisons(saved, text, encoding):
    assert verdicts(read(saved(text, encoding=encoding))) == [
        ["1", "x", "y", "a"],
        ["1", "y", "x", "b"],
        ["2", "x", "y", "tie"],
    ]


def test_other_headers_can_be_mapped_and_are_named(saved):
    file = saved("q,one,two,pick,mood\n1,x,y,first,fine\n")
    columns = {"input_id": "q", "system_a": "one", "system_b": "two", "winner": "pick"}
    files = read(file, columns=columns)
    assert verdicts(files) == [["1", "x", "y", "a"]]
    assert '"pick" as winner' in files.understood[0]
    assert files.understood[-1] == "Columns left out (1): mood."


@pytest.mark.parametrize(
    "header", ["input_id,system,fluency", "input_id,system,place,value", "id,model_a,model_b"]
)
def test_ratings_are_not_taken_for_judgements(saved, header):
    assert judgement_layout(saved(f"{header}\n1,2,3\n"), {}) is None


def test_our_own_spelling_means_sides_whatever_the_systems_are_called(saved):
    assert verdicts(read(saved(OURS + "1,b,a,a\n"))) == [["1", "b", "a", "a"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OURS + "1,x,y,a\n2,x,y,1\n", 'row 3: winner is "1", which is neither'),
        (OURS + "1,A,B,A\n2,B,A,A\n", 'row 3: winner is "A", which may mean a side'),
        (OURS + "1,x,,a\n", "row 2: system_b is empty"),
        (OURS + ",x,y,a\n", "row 2: input_id is empty"),
        ("left,right,winner\nx,y,left\n", 'has no "input_id" column'),
        ("id,left,right,winner,rater\n1,x,y,left,\n", "row 2: rater is empty"),
        ("id,left,right,winner,reason\n1,x,y,left,identical outputs\n", "but one of them won"),
        (RANKED + "1,t,x,r,0\n1,t,y,r,1\n", "row 2: place is 0, but the best is 1"),
        (RANKED + "1,t,x,r,1\n1,t,y,r,2\n1,t,x,r,2\n", "row 4: .* is already in row 2"),
        (RANKED + "1,t,x,r,1\n1,t,y,r,2\n1,t,z,r,\n", "row 4: place is empty"),
        (RANKED + "1,t,x,r,1\n1,t,y,r,\n", "row 3: place is empty"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_row(saved, text, message):
    with pytest.raises(QgevalError, match=message):
        read(saved(text))


def test_rows_that_compare_nothing_are_marked(saved):
    comparisons = saved(OURS + "1,x,y,a\n2,x,y,NA\n3,x,x,a\n")
    rankings = saved("input_id,system,place\n1,x,\n1,y,\n2,x,1\n", "rankings.csv")
    tables = read(comparisons, rankings).tables
    assert list(tables["comparisons"]["reason"]) == ["", "no answer", "a system against itself"]
    assert list(tables["rankings"]["reason"]) == [*["no answer"] * 2, "nothing to compare with"]


def test_ratings_cannot_join_comparisons(saved):
    ratings = saved("input_id,system,fluency\n1,x,3\n", "ratings.csv")
    with pytest.raises(QgevalError, match=r"ratings\.csv holds no comparisons or rankings"):
        read(saved(OURS + "1,x,y,a\n"), ratings)


def test_a_criterion_is_one_in_any_letter_case(saved):
    text = "id,left,right,winner,criterion\n1,x,y,a,Answer fit\n2,x,y,a,answer_fit\n"
    assert set(read(saved(text)).tables["comparisons"]["criterion"]) == {"answer_fit"}


def test_a_file_without_raters_cannot_join_one_with_them(saved):
    named = saved("id,left,right,winner,rater\n1,x,y,a,ana\n", "named.csv")
    with pytest.raises(QgevalError, match=r'judged\.csv: has no "rater" column'):
        read(named, saved(OURS + "1,x,y,a\n"))


PAIRS = OURS + "".join(f"q{number},x,y,a\n" for number in range(6))
PLACES = RANKED + "".join(
    f"q{number},,x,ana,{1 + number // 4}\nq{number},,y,ana,{2 - number // 4}\n"
    for number in range(6)
)


@pytest.mark.parametrize(
    ("text", "foot"),
    [
        (PAIRS, "Total,,,6"),
        (PAIRS, ",,Total,6"),
        (PLACES, "Mean rank,,x,ana,1.33\nMean rank,,y,ana,1.67"),
        (PLACES, "Total,,x,ana,8\nTotal,,y,ana,10"),
        (PLACES, "q0,,x,Média,1.33\nq0,,y,Média,1.67"),
    ],
)
def test_totals_are_no_judgements(saved, text, foot):
    assert read(saved(text + foot)).placings().equals(read(saved(text)).placings())


@pytest.mark.parametrize(
    "text",
    [
        PAIRS + "Total,x,y,x",
        PAIRS.replace("q", "Ask about passage ") + "Overall,x,y,a",
        PLACES + "Overall,,x,ana,1\nOverall,,y,ana,2",
    ],
)
def test_an_overall_verdict_is_refused(saved, text):
    with pytest.raises(QgevalError, match=r"row (8|14): may summarise"):
        read(saved(text))

from itertools import product

import pytest

from qgeval.tables.items import read_items
from qgeval.tables.ratings import read_ratings
from qgeval.tables.source import TableError

RATED = [
    (f"q{number}", system, f"w{rater}", 1 + (number + rater + len(system)) % 5)
    for number, system, rater in product(range(6), ("t5", "bart"), range(3))
]


def with_column(header, cell):
    rows = [(*row, cell(place, row)) for place, row in enumerate(RATED)]
    return f"id,system,rater,fluency,{header}", rows


def listed(files, *columns):
    return sorted(files.ratings[list(columns)].itertuples(index=False, name=None))


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("X", lambda place, _: 36 - place),
        ("numero", lambda place, _: place + 1),
        ("LocationLatitude", lambda *_: 38.7),
        ("Reaction time (ms)", lambda place, _: 900 + place % 7),
    ],
)
def test_columns_that_are_plainly_no_ratings_are_left_out_and_named(read, header, cell):
    files = read(with_column(header, cell))
    assert set(files.ratings["criterion"]) == {"fluency"}
    assert files.columns_left_out == [header]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (lambda place, _: 900 + place % 7, "runs from 900 to 906"),
        (lambda place, _: 0.11 * (place % 7), "in fractions"),
        (lambda _, row: int(row[2][1]), "never changes for a rater"),
        (lambda _, row: 4 + int(row[0][1]), "never changes for an input"),
        (lambda _, row: len(row[1]) + int(row[0][1]) % 2, "same for all raters of an item"),
    ],
)
def test_a_column_in_doubt_is_refused_until_the_criteria_are_named(read, cell, cause):
    table = with_column("other", cell)
    with pytest.raises(TableError, match=f'"other".*{cause}.*--criteria'):
        read(table)
    assert read(table, criteria=["Fluency"]).columns_left_out == ["other"]


def test_metrics_beside_the_ratings_give_one_score_for_each_item(read):
    def score(_, row):
        return int(row[0][1]) / 10

    for files in (read(with_column("BLEU-4", score)), read(with_column("m", score), metrics="m")):
        assert set(files.ratings["criterion"]) == {"fluency"}
        assert files.scores.iloc[:, -3].tolist() == [n // 2 / 10 for n in range(12)]
    with pytest.raises(TableError, match="row 3: m differs from an earlier row"):
        read(with_column("m", lambda place, _: place), metrics="m")


@pytest.mark.parametrize(
    ("headers", "criterion"),
    [
        ("Rater 1,Rater 2", "rating"),
        ("fluency_annotator_a,fluency_annotator_b", "fluency"),
        ("R1 clarity,R2 clarity", "clarity"),
        ("score1,score2", "score"),
    ],
)
def test_raters_in_columns_are_raters(read, headers, criterion):
    files = read((f"id,system,{headers}", [(1, "t5", 4, 5), (2, "t5", 3, "")]))
    assert listed(files, "criterion", "value") == [(criterion, value) for value in (3, 4, 5)]
    assert files.ratings["rater"].nunique() == 2


def test_columns_that_may_be_people_are_asked_about(read):
    table = "id,system,Ana,Rui", [(n, "t5", 1 + n % 5, 2 + n % 3) for n in range(10)]
    with pytest.raises(TableError, match="may be raters or criteria"):
        read(table)
    assert set(read(table, columns={"value": "{rater}"}).ratings["rater"]) == {"Ana", "Rui"}


def test_rejected_work_does_not_count(read):
    files = read(with_column("Status", lambda place, _: "Rejected" if place < 6 else "Approved"))
    assert files.ratings["reason"].value_counts().to_dict() == {"": 30, "rejected": 6}
    assert files.ratings["counts"].sum() == 30


def test_joint_systems_need_no_ids(read):
    rows = [("P", "a|b", "Why?", 4), ("P", "a", "Why?", 2), ("P", "a|b", "Why?", 5)]
    files = read(("context,system,question,fluency", rows))
    expected = [("a", 1, 4), ("a", 2, 2), ("a", 3, 5), ("b", 1, 4), ("b", 2, 5)]
    assert listed(files, "system", "rank", "value") == expected


def test_numbered_columns_need_a_pattern(read):
    table = "input_id,system,fluency_1,fluency_2", [(1, "t5", 4, 5)]
    with pytest.raises(TableError, match=r"value=\{criterion\}_\{rater\}"):
        read(table)
    files = read(table, columns={"value": "{criterion}_{rater}"})
    assert listed(files, "rater", "criterion") == [("1", "fluency"), ("2", "fluency")]


def test_one_row_for_each_rater_needs_no_names(read):
    table = "q1 t5,q2 t5", [(4, 5), (3, 2), (1, 1)]
    assert read(table, columns={"value": "{input_id} {system}"}).ratings["rater"].nunique() == 3


@pytest.mark.parametrize("rows", [RATED, RATED[::4]])
def test_an_unknown_column_of_raters_is_asked_about(read, rows):
    table = "id,system,quem,fluency", rows
    with pytest.raises(TableError, match="rater=quem"):
        read(table)
    assert read(table, columns={"rater": "quem"}).ratings["rater"].nunique() == 3


def test_a_rank_that_raters_gave_is_not_part_of_the_key(read):
    table = with_column("rank", lambda _, row: 1 + (row[1] == "t5"))
    with pytest.raises(TableError, match="rank may be the place that the rater gave"):
        read(table)
    assert set(read(table, criteria=["fluency", "rank"]).ratings["rank"]) == {1}
    assert set(read(table, columns={"rank": "rank"}).ratings["rank"]) == {1, 2}


def test_systems_in_one_cell_share_its_rating(read, upload):
    files = read(("id,system,fluency", [(1, "a|b", 4), (2, "a", 3), (2, "b", 2)]))
    assert listed(files, "input_id", "system", "value")[:2] == [("1", "a", 4), ("1", "b", 4)]
    assert files.ratings["question_id"].nunique() == 2
    apart = read(("id,system,fluency", [(1, "t5|beam", 4), (1, "t5", 3)]))
    assert set(apart.ratings["system"]) == {"t5|beam", "t5"}
    records = [
        {"id": 1, "model": ["a", "b"], "fluency": 4},
        {"id": 2, "model": ["a"], "fluency": 3},
    ]
    assert read_ratings([upload(records)])["system"].tolist() == ["a", "b", "a"]


def test_without_ids_rows_match_the_items_and_each_other_in_any_order(read, upload):
    header, rows = "context,system,question,fluency", [("P", "t5", "A?", 4), ("P", "t5", "B?", 2)]
    files = read((header, rows), (header, rows[::-1]))
    assert listed(files, "rank", "value") == [(1, 4), (1, 4), (2, 2), (2, 2)]
    [item] = read_items(upload("context,system,question\nP,t5,A?\n"))
    keys = set(listed(files, "input_id", "passage_id"))
    assert keys == {(item.input.input_id, item.input.passage_id)}


def test_a_column_that_behaves_like_an_id_is_asked_about(read):
    with pytest.raises(TableError, match="input_id=frase"):
        read(("frase,system,rater,fluency", RATED))
    assert read(("item,system,rater,fluency", RATED)).ratings["input_id"].nunique() == 6

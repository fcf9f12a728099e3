from collections import Counter

import pandas as pd
import pytest

from qgeval.specs.manifest import Scale
from qgeval.tables.ratings import RATING_COLUMNS, read_ratings
from qgeval.tables.ratings.scales import check_scales
from qgeval.tables.source import TableError
from qgeval.tables.writing import write_csv

WIDE = "input_id,system,rater,fluency\n"
LONG = "input_id,system,rater,criterion,value,counts,reason\n"


def rows(frame, *columns):
    return list(frame[list(columns)].itertuples(index=False, name=None))


def test_wide_and_long_give_the_same_table(upload):
    wide = "id;Model;Annotator;Fluency;Answer Fit;comment;seconds\n007;t5;Ana;3;2,5;9;31\n"
    wide += "007;t5;Rui;;1;;12\n"
    long = "input_id,system,rater,criterion,value\n007,t5,Ana,fluency,3\n"
    long += "007,t5,Ana,answer_fit,2.5\n007,t5,Rui,answer_fit,1\n"
    from_wide, from_long = read_ratings([upload(wide)]), read_ratings([upload(long)])
    assert tuple(from_wide.columns) == RATING_COLUMNS
    pd.testing.assert_frame_equal(from_wide.drop(columns="row"), from_long.drop(columns="row"))
    assert rows(from_wide, "input_id", "rank", "rater", "criterion", "value", "row") == [
        ("007", 1, "Ana", "fluency", 3, 2),
        ("007", 1, "Ana", "answer_fit", 2.5, 2),
        ("007", 1, "Rui", "answer_fit", 1, 3),
    ]


def test_the_file_or_sheet_names_a_missing_rater(upload, workbook):
    files = [upload("id,system,fluency\n1,t5,3\n", f"{name}.csv") for name in ("ana", "rui")]
    sheet = [["id", "system", "fluency"], [1, "t5", 3]]
    assert list(read_ratings(files)["rater"]) == ["ana", "rui"]
    assert list(read_ratings([workbook({"ana": sheet, "rui": sheet})])["rater"]) == ["ana", "rui"]


def test_what_is_left_out_is_noted(upload):
    notes = Counter()
    source = upload("id,system,fluency,topic\n1,t5,٣,law\n2,T5,n/a,art\n")
    assert list(read_ratings([source], notes=notes)["value"]) == [3]
    assert notes == {
        "columns not read as criteria (topic)": 1,
        "rows without a rating left out": 1,
    }


def test_rows_that_do_not_count_may_repeat_or_be_empty_and_survive_export(upload, tmp_path):
    content = "1,t5,a,fluency,3,true,\n1,t5,a,fluency,4,false,repeat\n"
    content += "2,t5,a,fluency,,FALSE,cannot judge\n,,a,fluency,1,false,quality check\n"
    ratings = read_ratings([upload(LONG + content)]).drop(columns=["file", "row"])
    assert list(ratings["counts"]) == [True, False, False, False]
    assert list(ratings["reason"]) == ["", "repeat", "cannot judge", "quality check"]
    write_csv(ratings, tmp_path / "ratings.csv")
    again = read_ratings([tmp_path / "ratings.csv"])
    pd.testing.assert_frame_equal(again[ratings.columns], ratings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WIDE + "1,t5,a,3\n2,t5,a,good\n3,t5,a,2\n", 'row 3: fluency is "good"'),
        (WIDE + "1,t5,a,3/5\n", 'row 2: fluency is "3/5"'),
        (WIDE + "1,t5,a,3\n1,t5,a,3\n1,t5,a,2\n", "row 3: .* already in row 2. Likewise row 4."),
        (WIDE + "1,t5,,3\n", "row 2: rater is empty"),
        (WIDE + "1,t5,a,\n", "holds no ratings"),
        (WIDE + "1,t5,a,good\n", "holds no ratings"),
        (LONG + "1,t5,a,fluency,good,,\n", 'row 2: value is "good"'),
        (LONG + "1,t5,a,,3,,\n", "row 2: criterion is empty"),
        (LONG + "1,t5,a,fluency,3,maybe,\n", 'row 2: counts is "maybe"'),
        ("id,system,criterion,mark\n1,t5,fluency,3\n", "--column value=HEADER"),
        ("id,source,fluency\n1,t5,3\n", "--column system=HEADER"),
    ],
)
def test_faults_are_named_by_row(upload, content, message):
    with pytest.raises(TableError, match=message):
        read_ratings([upload(content)])


def test_a_mapping_meant_for_other_files_is_passed_over_but_a_mistyped_rater_is_not(upload):
    source = upload("id,system,fluency\n1,t5,3\n")
    assert len(read_ratings([source], columns={"question": "made", "system": "source"})) == 1
    with pytest.raises(TableError, match='no column "who" to read as rater'):
        read_ratings([source], columns={"rater": "who"})


def test_a_rating_repeated_in_another_file_names_both(upload):
    files = [upload(WIDE + "1,t5,a,3\n", name) for name in ("one.csv", "two.csv")]
    with pytest.raises(TableError, match=r"two\.csv, row 2: .* already in one\.csv, row 2"):
        read_ratings(files)


def test_values_off_the_scale_are_listed_by_row(upload):
    ratings = read_ratings([upload(WIDE + "1,t5,a,1\n2,t5,a,99\n3,t5,a,5\n4,t5,a,0\n")])
    check_scales(ratings, {"fluency": Scale(low=0, high=99), "other": Scale(low=1, high=2)})
    with pytest.raises(TableError) as caught:
        check_scales(ratings, {"Fluency": Scale(low=1, high=5)})
    assert caught.value.without_hint == (
        "file.csv, row 3: fluency is 99, off its scale of 1 to 5. Likewise row 5."
    )


@pytest.mark.parametrize("name", ["qgeval", "rankme"])
def test_public_ratings_equal_what_pandas_reads(public_data, name):
    path, key = public_data / name / "ratings.csv", ["input_id", "system", "rater"]
    expected = pd.read_csv(path, dtype={"input_id": str}).melt(key, var_name="criterion")
    assert sorted(rows(read_ratings([path]), *expected)) == sorted(rows(expected, *expected))


def test_the_original_workbooks_hold_the_public_ratings(public_data):
    books = sorted((public_data / "qgeval/original").glob("annotator*.xlsx"))
    original = read_ratings(books, columns={"system": "source"})
    original["system"] = original["system"].str.partition("_")[2]
    original["rater"] = original["rater"].str.replace("annotator", "r")
    expected = read_ratings([public_data / "qgeval/ratings.csv"])
    columns = ("input_id", "system", "rater", "criterion", "value")
    assert sorted(rows(original, *columns)) == sorted(rows(expected, *columns))


def test_only_values_count_towards_the_limit_on_cells(upload, monkeypatch):
    monkeypatch.setattr("qgeval.tables.limits.NUMBER_CELLS", 3)
    long = "input_id,system,rater,criterion,value,counts\n1,a,r,f,1,1e0\n2,a,r,f,2,0\n"
    assert read_ratings([upload(long)])["counts"].tolist() == [True, False]
    with pytest.raises(TableError, match="more than 3 cells"):
        read_ratings([upload("input_id,system,f,g\n1,a,1,1\n2,a,2,2\n")])


@pytest.mark.parametrize("respelled", ["T5", "t5.", "ｔ5"])
def test_a_system_that_is_spelled_in_two_ways_is_not_split(upload, respelled):
    ana = upload("id,system,fluency\n1,t5,3\n2,t5,4\n", "ana.csv")
    rui = upload(f"id,system,fluency\n1,t5,3\n2,{respelled},5\n", "rui.csv")
    with pytest.raises(TableError, match=rf'rui.csv, row 3: the system is "{respelled}", but'):
        read_ratings([ana, rui])
    both = upload(f"id,system,fluency\n1,t5,3\n1,{respelled},5\n")
    assert list(read_ratings([both])["system"]) == ["t5", respelled]

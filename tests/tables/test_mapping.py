import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.tables.columns import RATINGS
from qgeval.tables.items import read_items
from qgeval.tables.mapping import column_mapping, split_cell
from qgeval.tables.preview import preview
from qgeval.tables.ratings import read_ratings
from qgeval.tables.source import TableError


@given(st.text("ab-"), st.text("ab_"), st.text("ab_-]"))
def test_a_pattern_gives_back_the_parts_that_were_joined(one, two, rest):
    assert split_cell("[{a}_{b}-{c}]", f"[{one}_{two}-{rest}]") == [one, two, rest]


def test_a_split_column_gives_our_columns_and_further_ones(upload):
    source = upload("key,context,question\n7/run2/t5_big,Text,Why?\n")
    [item] = read_items(source, columns={"{input_id}/{run}/{system}": "key"})
    assert (item.input.input_id, item.system, item.extra) == ("7", "t5_big", {"run": "run2"})


def test_neither_a_further_part_nor_a_skipped_column_passes_for_a_criterion(upload):
    source = upload("id,key,age,height,fluency\n1,2_t5,31,170,4\n")
    columns = column_mapping(["{run}_{system}=key", "skip=age", "skip=height"])
    ratings = read_ratings([source], columns=columns)
    assert ratings[["system", "criterion", "value"]].to_numpy().tolist() == [["t5", "fluency", 4]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"{a}_{system}": "key"}, r'row 3: key is "t5", which does not fit \{a\}_\{system\}'),
        ({"{a}_{system}": "absent"}, 'no column "absent" to read as system'),
        ({"{a}{system}": "key"}, "neither a pattern"),
        ({"{a}_{system}": "key", "system": "context"}, 'gives "system" twice'),
        ({"{a}_{system}": "key", "{b}-{rank}": "key"}, 'splits "key" twice'),
    ],
)
def test_a_split_that_cannot_work_is_explained(upload, columns, message):
    source = upload("key,context,question\nx_t5,Text,Why?\nt5,Text,Who?\n")
    with pytest.raises(TableError, match=message):
        list(read_items(source, columns=columns))


def test_a_sheet_that_is_not_there_is_not_passed_over(workbook):
    rows = [["context", "question"], ["Text", "Why?"]]
    with pytest.raises(TableError, match=r'no sheet "c". Its sheets are "a", "b"'):
        list(read_items(workbook({"a": rows, "b": rows}), columns={"sheet": "c"}))


def test_the_preview_says_what_becomes_of_each_column_although_some_are_missing(upload):
    [sheet] = preview(upload("Annotator,seconds,fluency\nana,3\n"), RATINGS, {})
    assert [(one.read_as or one.otherwise, one.cells) for one in sheet.columns] == [
        ("rater", ["ana"]),
        ("not read", ["3"]),
        ("read by its content", [""]),
    ]

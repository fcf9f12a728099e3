import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval.tables.ratings.scales import settle_scales
from qgeval.tables.ratings.words import usual_scales
from qgeval.tables.source import TableError


def one_criterion(cells, rater="ana"):
    return "id,system,rater,quality", [(n, "t5", rater, cell) for n, cell in enumerate(cells)]


@pytest.mark.parametrize(
    ("cells", "values", "span"),
    [
        (["agree", "STRONGLY AGREE", "Neutral"], [4, 5, 3], (1, 5)),
        (["Somewhat agree", "Agree", "Strongly disagree"], [5, 6, 1], (1, 7)),
        (["Concordo parcialmente", "Nao concordo nem discordo"], [4, 3], (1, 5)),
        (["Ótimo", "péssimo", "Bom"], [5, 1, 4], (1, 5)),
        (["اوافق بشدة", "لا أوافق", "محايد"], [5, 2, 3], (1, 5)),
        (["Sim", "não", "n/a"], [1, 0], (0, 1)),
        (["TRUE", "FALSE"], [1, 0], (0, 1)),
        (["نعم", "لا"], [1, 0], (0, 1)),
        (["1 - Poor", "2", "Very good (5)", "4: Bom", "#NULL!"], [1, 2, 5, 4], (1, 5)),
    ],
)
def test_words_become_numbers_on_their_scale(read, cells, values, span):
    files = read(one_criterion(cells))
    scale = settle_scales(files, {}, None, ()).by_criterion["quality"]
    assert files.ratings["value"].tolist() == values
    assert (scale.low, scale.high) == span


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.data())
def test_the_words_of_any_usual_scale_keep_their_order(read, data):
    points = data.draw(st.sampled_from(usual_scales())).points
    cells = [data.draw(st.sampled_from(words)) for words in points]
    values = read(one_criterion(cells)).ratings["value"].tolist()
    assert values == sorted(set(values))
    assert len(values) == len(points)


def test_a_word_has_one_value_in_all_files(read):
    files = read(one_criterion(["Good", "Very good"]), one_criterion(["Excellent", "Poor"], "rui"))
    assert files.ratings["value"].tolist() == [3, 4, 5, 1]


def test_labels_give_a_scale_of_ones_own_which_may_hold_none(read):
    table = one_criterion(["some", "None", "Many", "skipped"])
    with pytest.raises(TableError, match=r'row 5: quality is "skipped".*--missing'):
        read(table, labels=["None", "Some", "Many"])
    files = read(table, labels=["None", "Some", "Many"], missing=["Skipped"])
    assert files.ratings["value"].tolist() == [2, 1, 3]


def test_a_named_criterion_with_unknown_words_is_refused(read):
    with pytest.raises(TableError, match=r'row 2: quality is "meh".*--labels'):
        read(one_criterion(["meh", "wow"]), criteria=["quality"])


@pytest.mark.parametrize(
    ("usual", "code"),
    [
        *(([1, 2, 3, 4, 5], code) for code in (9, 99, 55, -1, -9, 999)),
        *(([0, 35, 60, 80, 100], code) for code in (999, -99)),
        ([-2, -1, 0, 1, 2], -9),
    ],
)
def test_a_stray_code_is_refused_until_it_is_called_missing(read, usual, code):
    table = one_criterion([*usual * 3, code])
    with pytest.raises(TableError, match=rf"row 17: quality is {code},.*--missing[ =]{code}"):
        settle_scales(read(table), {}, None, ())
    assert read(table, missing=[code]).ratings["value"].tolist() == usual * 3


@pytest.mark.parametrize(
    "values", [[10, 60, 77, 99], [1, 4, 7, 9], [-1, 0, 1], [-3, -1, 2, 3], [0, 1, 2, 12]]
)
def test_ordinary_scales_have_no_stray_codes(read, values):
    scale = settle_scales(read(one_criterion(values * 5)), {}, None, ()).by_criterion["quality"]
    assert scale.high >= max(values)


def test_categories_are_numbered_by_name_in_long_and_wide_tables(read):
    cells = ["none", "10", "2.0", "2", ""]
    long = "id,system,criterion,value", [(n, "t5", "quality", c) for n, c in enumerate(cells)]
    for table in (one_criterion(cells), long):
        files = read(table, categories=["Quality"])
        assert files.scales["quality"].labels == ("2", "10", "none")
        assert files.ratings["value"].tolist() == [3, 2, 1, 1]


def test_the_first_rank_is_the_best(read):
    files = read(("id,system,rank", [(1, "a", 1), (1, "b", 2)]), criteria=["rank"])
    assert settle_scales(files, {}, None, ()).by_criterion["rank"].lower_is_better

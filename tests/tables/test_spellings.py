from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval import analyze
from qgeval.tables.judgements.reader import read_judgement_files
from qgeval.tables.ratings import read_ratings
from qgeval.tables.scores import read_scores
from qgeval.tables.source import TableError

NAMES = {
    "input_id": ["q1", "q2", "q3"],
    "criterion": ["fluência", "relevância"],
    "rater": ["joão", "inês"],
    "system": ["bart", "flan"],
}
ROWS = pd.MultiIndex.from_product(NAMES.values(), names=NAMES).to_frame(index=False)
TABLES = {
    "ratings": ROWS.assign(value=ROWS.index % 5 + 1),
    "rankings": ROWS.assign(place=ROWS.index % 2 + 1),
    "comparisons": ROWS.rename(columns={"system": "system_a"}).assign(system_b="t5", winner="a"),
}
RESPELLINGS = (str.upper, "{}.".format, lambda name: name.translate(str.maketrans("êâã", "eaa")))


def read(layout, table):
    if layout == "ratings":
        return read_ratings([table])
    return read_judgement_files([table], {}, Counter()).placings()


def respelled(table, row, column, respell):
    changed = table.copy()
    changed.loc[row, column] = respell(table.loc[row, column])
    return changed


@pytest.mark.parametrize("layout", TABLES)
@settings(max_examples=8, derandomize=True, deadline=None)
@given(
    row=st.sampled_from(list(ROWS.index)),
    column=st.sampled_from(["rater", "criterion"]),
    respell=st.sampled_from(RESPELLINGS),
)
def test_a_respelled_rater_or_criterion_changes_nothing(layout, row, column, respell):
    table = TABLES[layout]
    found = read(layout, respelled(table, row, column, respell))
    pd.testing.assert_frame_equal(found, read(layout, table))


@pytest.mark.parametrize("layout", TABLES)
def test_raters_who_judged_the_same_things_stay_apart(layout):
    table = TABLES[layout].replace({"joão": "ana", "inês": "Ana"})
    assert set(read(layout, table)["rater"]) == {"ana", "Ana"}


@pytest.mark.parametrize("layout", TABLES)
def test_a_respelled_system_is_refused_unless_it_meets_its_namesake(layout):
    table, column = TABLES[layout], "system_b" if layout == "comparisons" else "system"
    with pytest.raises(TableError, match=r"row 3: the system is .*, but elsewhere"):
        read(layout, respelled(table, 2, column, str.upper))
    namesakes = table.replace({"flan": "BART", "t5": "Bart"})
    assert {"bart", "BART"} <= set(read(layout, namesakes)["system"])


def test_scores_split_neither_a_system_nor_a_metric():
    scores = ROWS[["input_id", "system"]].drop_duplicates().reset_index(drop=True)
    wide = scores.assign(bleu=scores.index / 10, meteor=0.5)
    long = wide.melt(["input_id", "system"], var_name="metric")
    assert read_scores(respelled(long, 2, "metric", str.upper)).equals(read_scores(long))
    for table in (wide, long):
        with pytest.raises(TableError, match='the system is "BART", but elsewhere "bart"'):
            analyze(scores=respelled(table, 2, "system", str.upper))

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from qgeval.tables.ratings import read_ratings

VALUES = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (12, 3)), columns=["a", "b", "c"])
STATISTICS = {"avg": "mean", "Median": "median", "Avg. score": "mean", "المجموع": "sum"}


def long_rows(values, role):
    rows = values.round(2).rename_axis(index="id", columns=role).stack().rename("fluency")
    return rows.reset_index().assign(**{"system" if role == "rater" else "rater": "x"})


@pytest.mark.parametrize("role", ["rater", "system"])
@pytest.mark.parametrize("name", STATISTICS)
def test_a_row_for_each_items_average_is_left_out(role, name):
    notes = Counter()
    values = VALUES.assign(**{name: VALUES.agg(STATISTICS[name], axis=1)})
    ratings = read_ratings([long_rows(values, role)], notes=notes)
    assert ratings["value"].tolist() == VALUES.to_numpy().ravel().tolist()
    assert notes == {f"{role}s that summarise the others left out ({name})": 1}


@pytest.mark.parametrize("name", ["Summary", "Média dos avaliadores"])
def test_a_sheet_or_a_file_of_means_is_no_rater(upload, workbook, name):
    values = VALUES.assign(**{name: VALUES.mean(axis=1)})
    tables = {one: [[at, "t5", value] for at, value in values[one].items()] for one in values}
    header = ["id", "system", "fluency"]
    book = workbook({title: [header, *rows] for title, rows in tables.items()})
    files = [
        upload(pd.DataFrame(rows, columns=header).to_csv(index=False), f"{title}.csv")
        for title, rows in tables.items()
    ]
    for sources in ([book], files):
        assert set(read_ratings(sources)["rater"]) == set(VALUES)


def test_max_is_a_rater_unless_he_stands_beside_a_mean_of_the_others():
    values = VALUES.assign(Max=VALUES.max(axis=1))
    for mean, raters in ((None, values), (VALUES, VALUES), (values, values)):
        given = values if mean is None else values.assign(Median=mean.median(axis=1))
        assert set(read_ratings([long_rows(given, "rater")])["rater"]) == set(raters)


@pytest.mark.parametrize("role", ["rater", "system"])
@pytest.mark.parametrize("name", ["mean-pool", "média", "Soma", "all"])
def test_a_name_that_the_numbers_do_not_bear_out_counts(role, name):
    for values in (VALUES, VALUES * 0 + 5):
        rows = long_rows(values.rename(columns={"c": name}), role)
        assert len(read_ratings([rows])) == VALUES.size

"""No file for other people holds a rater's address, or anything that is made from it."""

import zipfile
from itertools import product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import qgeval
from qgeval.cli import main
from qgeval.errors import QgevalError
from qgeval.tables.ratings import read_ratings

PEOPLE = ["ana@uni.example", "omar@uni.example", "عمر@uni.example"]
ROWS = pd.DataFrame(
    product(range(8), PEOPLE, ("t5", "bart")), columns=["input_id", "rater", "system"]
)
RATINGS = ROWS.assign(fluency=np.random.default_rng(0).integers(1, 6, len(ROWS)))
PLACES = RATINGS.groupby(["input_id", "rater"])["fluency"].rank(method="first")
RANKINGS = ROWS.assign(place=PLACES.astype(int))
COMPARISONS = ROWS[::2].drop(columns="system")
COMPARISONS = COMPARISONS.assign(
    system_a="t5", system_b="bart", winner=PLACES.map({1: "a", 2: "b"})
)
FORMATS = ("csv", "html", "json", "latex", "xlsx", "bundle")


def contents(folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                yield from map(archive.read, archive.namelist())
        else:
            yield path.read_bytes()


@pytest.mark.parametrize("table", [RATINGS, COMPARISONS, RANKINGS])
def test_reports_hold_codes_and_the_researcher_knows_whose(table, tmp_path):
    options = {"resamples": 200, "formats": FORMATS, "exclude_raters": ["Ana@uni.example"]}
    report = qgeval.analyze(table, out=tmp_path, **options)
    written = b"".join(contents(tmp_path))
    assert b"uni.example" not in written
    assert sorted(report.rater_addresses.values()) == PEOPLE
    assert all(code.encode() in written for code in report.rater_addresses)
    assert [report.rater_addresses[code] for code in report.settings.exclude_raters] == PEOPLE[:1]


def test_files_that_are_named_by_address(tmp_path):
    files = [tmp_path / f"{person}.csv" for person in PEOPLE]
    for file in files:
        RATINGS[RATINGS["rater"] == file.stem].drop(columns="rater").to_csv(file, index=False)
    options = ["--format", "csv,html,json,bundle", "--resamples", "200", "--out", tmp_path / "out"]
    printed = CliRunner().invoke(main, ["analyze", *map(str, [*files, *options])]).output
    assert all(f" is {person}." in printed for person in PEOPLE)
    assert b"uni.example" not in b"".join(contents(tmp_path / "out"))


def test_questions_beside_their_ratings_bring_no_address(tmp_path):
    rows = RATINGS[RATINGS["rater"] == PEOPLE[0]]
    rows = rows.assign(context="A text.", question="Why " + rows["system"] + "?")
    qgeval.analyze(rows, items=rows, out=tmp_path, resamples=200, formats=FORMATS)
    assert len(qgeval.preferences(rows, out=tmp_path / "pairs.jsonl")) > 0
    assert b"uni.example" not in b"".join(contents(tmp_path))


def test_a_code_depends_on_neither_the_address_nor_the_order_of_rows():
    def codes(table):
        return read_ratings([table]).sort_values(["input_id", "system", "value", "rater"])["rater"]

    others = RATINGS.assign(rater="x" + RATINGS["rater"]).sample(frac=1, random_state=0)
    assert codes(others).tolist() == codes(RATINGS).tolist()


def test_one_person_is_one_rater_and_two_are_two():
    alike = RATINGS.assign(fluency=3)
    later = alike.assign(input_id=alike["input_id"] + 8, rater=alike["rater"].str.upper())
    assert read_ratings([alike, later])["rater"].value_counts().tolist() == [32, 32, 32]
    with pytest.raises(QgevalError, match="is already in"):
        read_ratings([alike, later.assign(input_id=alike["input_id"])])


def test_notes_quote_no_address(tmp_path):
    table = RATINGS.assign(**{"notes by ana@uni.example": "Reads well", "recall@0.5": "None found"})
    report = qgeval.analyze(table, out=tmp_path, resamples=200, formats=FORMATS)
    assert "notes by [e-mail address], recall@0.5" in " ".join(report.understood + report.notes)
    assert b"uni.example" not in b"".join(contents(tmp_path))

"""Files that can be read in two ways are refused, and the option that is named settles it."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval.specs.manifest import info_by_name
from qgeval.tables.ratings import read_ratings
from qgeval.tables.ratings.scales import settle_scales
from qgeval.tables.source import TableError

KEYS = list(product(range(10), ("t5", "bart"), ("ana", "rui", "lia")))
FLUENCY = np.random.default_rng(0).integers(1, 6, len(KEYS)).tolist()


def rated(header, cell):
    rows = [
        (*key, value, cell(place, key))
        for place, (key, value) in enumerate(zip(KEYS, FLUENCY, strict=True))
    ]
    return f"id,system,rater,fluency,{header}", rows


@pytest.mark.parametrize(("code", "every"), [(0, 30), (0, 4), (8, 30), (66, 4), (-2, 4)])
def test_a_code_beside_the_scale_is_asked_about(read, code, every):
    table = rated("relevance", lambda place, _: FLUENCY[-place] if place % every else code)
    with pytest.raises(TableError, match=rf"row 2: relevance is {code},.*--missing[ =]{code}"):
        settle_scales(read(table), {}, None, ())
    scales = settle_scales(read(table, missing=[code]), {}, None, ()).by_criterion
    assert (scales["relevance"].low, scales["relevance"].high) == (1, 5)
    assert not settle_scales(read(table), {}, (-2, 100), ()).assumed


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([(1, 3), (1, 5), (1, 7), (0, 4), (0, 10), (0, 100)]))
def test_clean_files_are_not_refused(read, seed, span):
    values = np.random.default_rng(seed).integers(span[0], span[1] + 1, (len(KEYS), 3))
    rows = [(*key, *own) for key, own in zip(KEYS, values, strict=True)]
    files = read(("id,system,rater,fluency,style,depth", rows))
    assert list(settle_scales(files, {}, None, ()).by_criterion) == ["fluency", "style", "depth"]


@pytest.mark.parametrize(
    ("header", "cell", "cause"),
    [
        ("total", lambda place, _: FLUENCY[place] + FLUENCY[-place], "unlike the criteria"),
        ("native", lambda _, key: int(key[2] == "ana"), "never changes for a rater"),
        ("level", lambda _, key: 3 + key[0] % 3, "never changes for an input"),
        ("gpt4_fluency", lambda place, _: FLUENCY[-place], "a model's score"),
        ("depth", lambda place, _: ("Muddled", "Good", "Flawless")[place % 3], "--labels"),
    ],
)
def test_a_column_that_may_be_no_criterion_is_asked_about(read, header, cell, cause):
    table = rated(header, cell)
    with pytest.raises(TableError, match=f"{header}.*{cause}"):
        read(table)
    assert read(table, criteria=["fluency"]).columns_left_out == [header]


@pytest.mark.parametrize("name", [str, "q{}".format])
def test_inputs_and_raters_under_unknown_headers_are_asked_about(read, name):
    rows = [
        (name(number), system, name("arl".index(rater[0])), value)
        for (number, system, rater), value in zip(KEYS, FLUENCY, strict=True)
    ]
    table = "Frage,system,Bewerter,fluency", rows
    with pytest.raises(TableError, match=r"(?i)frage.*--column \"?input_id="):
        read(table)
    ratings = read(table, columns={"input_id": "Frage", "rater": "Bewerter"}).ratings
    assert ratings[["input_id", "rater", "criterion"]].nunique().tolist() == [10, 3, 1]


@pytest.mark.parametrize(
    ("headers", "pattern"),
    [
        ("A1,A2,A3", "{rater}"),
        ("Clara,Murat,Kristy", "{rater}"),
        ("fluency_ana,fluency_rui,fluency_lia", "{criterion}_{rater}"),
        ("ana_fluency,rui_fluency,lia_fluency", "{rater}_{criterion}"),
    ],
)
def test_columns_that_may_be_raters_are_asked_about(read, headers, pattern):
    rows = [(*KEYS[at][:2], *FLUENCY[at : at + 3]) for at in range(0, len(KEYS), 3)]
    table = f"id,system,{headers}", rows
    with pytest.raises(TableError, match=f'--column "value={pattern}"'):
        read(table)
    assert read(table, columns={"value": pattern}).ratings["rater"].nunique() == 3


@pytest.mark.parametrize(
    ("header", "valid", "void", "is_plain"),
    [
        ("AssignmentStatus", "Approved", "Rejected", True),
        ("Status", "AWAITING REVIEW", "SCREENED OUT", True),
        ("Situação", "Concluído", "Rejeitado", True),
        ("status", "Accepted", "Rejected", False),
        ("rejected", "FALSE", "TRUE", False),
        ("finished", 1, 0, False),
    ],
)
def test_rejected_work_does_not_count(read, header, valid, void, is_plain):
    table = rated(header, lambda _, key: void if key[2] == "lia" else valid)
    if not is_plain:
        with pytest.raises(TableError, match=f'row 4: {header} is .*"status={header}"'):
            read(table)
    ratings = read(table, columns={} if is_plain else {"status": header}).ratings
    assert set(ratings.loc[ratings["counts"], "rater"]) == {"ana", "rui"}
    assert read(table, columns={"skip": header}).ratings["counts"].all()


def test_each_column_of_statuses_is_heeded(read):
    header, rows = rated("status", lambda *_: "kept")
    rows = [(*row, "CA", "Rejected" if row[2] == "lia" else "Approved") for row in rows]
    ratings = read((f"{header},state,assignmentstatus", rows)).ratings
    assert set(ratings.loc[ratings["counts"], "rater"]) == {"ana", "rui"}


def test_a_header_that_fits_a_pattern_by_chance_is_asked_about(read):
    table = "rater,English level,q1 t5,q1 bart,q2 t5,q2 bart", [("ana", 5, 4, 2, 5, 1)]
    pattern = {"value": "{input_id} {system}"}
    with pytest.raises(TableError, match='--column "skip=English level"'):
        read(table, columns=pattern)
    ratings = read(table, columns=pattern | {"skip": "English level"}).ratings
    assert ratings["value"].tolist() == [4, 2, 5, 1]


def test_numbers_that_run_against_their_words_are_asked_about(read):
    table = rated("answerable", lambda place, _: "1 - Yes" if place % 4 else "2 - No")
    with pytest.raises(TableError, match='--lower-is-better "answerable"'):
        read(table)
    worded = read(table, labels=["2 - No", "1 - Yes"]).ratings.query("criterion == 'answerable'")
    assert worded["value"].mean() == 0.75
    assert len(read(table, lower_is_better=["answerable"]).ratings) == 120


def test_label_studios_numbers_may_be_data_if_there_is_one_annotator(read):
    rows = [(n, 1, FLUENCY[n], n, f"q{n}", 3.5, FLUENCY[-n], "t5") for n in range(8)]
    table = "annotation_id,annotator,fluency,id,input_id,lead_time,level,system", rows
    with pytest.raises(TableError, match='"level" may be part of the task'):
        read(table)
    assert set(read(table, criteria=["fluency"]).ratings["criterion"]) == {"fluency"}


def test_fewer_errors_are_better(read):
    files = read(rated("num_errors", lambda place, _: FLUENCY[-place] - 1))
    assert settle_scales(files, {}, None, ()).by_criterion["num_errors"].lower_is_better


@pytest.mark.parametrize("name", ["TER", "hter", "WER (%)", "gpt2_ppl", "Loss", "Edit distance"])
def test_well_known_metrics_on_which_lower_is_better(name):
    assert info_by_name(name).lower_is_better
    assert not info_by_name(f"neg_{name}").lower_is_better


def test_one_systems_ratings_in_lists(public_data):
    path = public_data / "mlqe-pe/dev.roen.df.short.tsv"
    with pytest.raises(TableError, match="--column system= "):
        read_ratings([path])
    ratings = read_ratings([path], columns={"system": "", "input_id": "index"})
    assert len(ratings) == 6000
    assert round(ratings["value"].mean(), 4) == 67.5955

"""Reports on marked spans and rewritten questions, against outside references."""

import json
from itertools import permutations

import krippendorff
import numpy as np
import pandas as pd
import pytest

import qgeval
from qgeval.errors import QgevalError
from qgeval.responses.edit import edit_rate

QUICK = {"resamples": 200, "formats": ("csv",)}
CATEGORIES = ["Contradictory", "Not checkable", "Misleading", "Incoherent", "Repetitive", "Other"]
COUNTED = {"kind": "spans", "settings": {"severity": False}}


def analyze(folder, rows, scale, **options):
    """Each row has an input, a system, a rater and a response."""
    table = pd.DataFrame(rows, columns=["input_id", "system", "rater", "value"])
    table.assign(criterion="probe", value=table["value"].map(json.dumps)).to_csv(
        folder / "ratings.csv", index=False
    )
    (folder / "study.json").write_text(json.dumps({"scales": {"probe": scale}}))
    return qgeval.analyze(folder / "ratings.csv", **QUICK | options)


def marked(*offsets, length=10, **tags):
    spans = [{"start": a, "end": b, "text": "x" * (b - a), **tags} for a, b in offsets]
    return {"length": length, "spans": spans}


def agreement(report, category=""):
    rows = report.tables["span_agreement"]
    return rows[rows["category"] == category].set_index("statistic")["estimate"]


def d2t_rows(folder):
    def lines(path):
        return map(json.loads, path.read_text("utf-8").splitlines())

    outputs = [line for path in folder.glob("d2t-*.jsonl") for line in lines(path)]
    texts = {(one["dataset"], one["setup_id"].replace(".", "-")): one["output"] for one in outputs}
    for line in lines(folder / "annotations.jsonl"):
        key = line["dataset"], line["setup_id"]
        spans = [
            {
                "start": span["start"],
                "end": span["start"] + len(span["text"]),
                "text": span["text"],
                "category": CATEGORIES[span["type"]],
            }
            for span in line["annotations"]
        ]
        rater = str(line["annotator_group"])
        yield *key, rater, {"length": len(texts[key]), "spans": spans}


def character_matrix(rows, category):
    """A row for each rater and a column for each character of each output."""
    raters = sorted({rater for _, _, rater, _ in rows})
    blocks = {}
    for dataset, system, rater, value in rows:
        empty = np.full((len(raters), value["length"]), np.nan)
        own = blocks.setdefault((dataset, system), empty)[raters.index(rater)]
        own[:] = 0
        for span in value["spans"]:
            if category in ("", span["category"]):
                own[span["start"] : span["end"]] = 1
    return np.hstack(list(blocks.values()))


def test_real_error_spans_match_the_krippendorff_package(public_data, tmp_path):
    rows = list(d2t_rows(public_data / "d2t-spans"))
    report = analyze(tmp_path, rows, COUNTED | {"labels": CATEGORIES})
    assert len(report.tables["spans"]) == 1276
    for category in ("", "Contradictory", "Other"):
        matrix = character_matrix(rows, category)
        expected = krippendorff.alpha(matrix, level_of_measurement="nominal")
        assert agreement(report, category)["character_alpha"] == pytest.approx(expected)
    counts = pd.DataFrame(
        {"input": dataset, "system": system, "count": len(value["spans"])}
        for dataset, system, _, value in rows
    )
    means = counts.groupby(["system", "input"])["count"].mean().groupby("system").mean()
    found = report.tables["span_counts"].query("category == ''").set_index("system")
    assert found["estimate"].to_dict() == pytest.approx(means.to_dict())


def test_an_error_that_only_one_rater_marked_counts_against_agreement(tmp_path):
    responses = [marked((0, 4)), marked((0, 3), (2, 4)), marked((0, 4), (6, 10))]
    rows = [("in", "a", f"r{number}", value) for number, value in enumerate(responses)]
    sets = [{0, 1, 2, 3}, {0, 1, 2, 3}, {0, 1, 2, 3, 6, 7, 8, 9}]
    pairs = list(permutations(sets, 2))
    f1 = sum(len(one & other) for one, other in pairs) / sum(len(one) for one, _ in pairs)
    assert agreement(analyze(tmp_path, rows, COUNTED))["character_f1"] == pytest.approx(f1)


def test_with_nothing_marked_agreement_is_undefined(tmp_path):
    rows = [
        (f"in{n}", system, rater, marked()) for n in range(6) for system in "ab" for rater in "xy"
    ]
    report = analyze(tmp_path, rows, COUNTED)
    assert set(report.tables["span_agreement"]["note"]) == {"Nothing was marked."}
    assert report.tables["span_agreement"]["estimate"].isna().all()


def test_the_glance_and_the_findings_give_the_agreement_on_characters(tmp_path):
    # The raters count the same number of errors, in different places.
    rows = [
        (f"in{n}", system, rater, marked(*[(start, start + 2)] * (n % 2)))
        for n in range(30)
        for system in "ab"
        for rater, start in (("x", 0), ("y", 5))
    ]
    report = analyze(tmp_path, rows, COUNTED)
    assert agreement(report)["character_alpha"] == pytest.approx(-0.11, abs=0.005)
    assert report.at_a_glance["Raters' agreement"][0] == "Poor (α = −0.11 on the marked characters)"
    assert "unreliable, by nominal alpha, on probe (−0.11" in " ".join(report.findings)
    assert report.overview.startswith("120 responses")


def test_a_major_error_weighs_five_and_fewer_errors_are_better(tmp_path):
    given = {"good": marked((0, 2), severity="minor"), "bad": marked((0, 2), severity="major")}
    rows = [(f"in{n}", system, "r", value) for n in range(12) for system, value in given.items()]
    scores = pd.DataFrame({"input_id": row[0], "system": row[1]} for row in rows)
    scores["quality"] = scores["system"].map({"good": 0.9, "bad": 0.1})
    report = analyze(tmp_path, rows, {"kind": "spans"}, scores=scores)
    means = report.tables["systems"].set_index("system")
    assert means["mean"].to_dict() == {"good": 1, "bad": 5}
    assert report.tables["correlations"]["estimate"].max() == pytest.approx(1)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([[0, 4]], "write it as JSON"),
        (marked((8, 12)), "does not fit its text"),
        ({"length": 9, "spans": [{"start": 0, "end": 2, "text": "😀"}]}, "code points"),
        (marked((0, 1), category="Unknown"), "category must be left out"),
    ],
)
def test_a_bad_cell_is_named(tmp_path, value, message):
    with pytest.raises(QgevalError, match=message):
        analyze(tmp_path, [("in", "a", "r", value)], COUNTED)


def test_edit_rates_match_the_published_hter(public_data):
    outputs, edited, published = (
        (public_data / f"mlqe-pe/dev.{name}").read_text("utf-8").splitlines()
        for name in ("mt", "pe", "hter")
    )
    rates = list(map(edit_rate, outputs, edited))
    assert len(rates) == 1000
    assert rates == pytest.approx(list(map(float, published)), abs=1e-4)


@pytest.mark.parametrize(
    ("question", "rewrite"),
    [
        ("Who won it it?", "Who won it?"),
        ("Who who won it?", "Who won it?"),
        ("من بنى الجسر هناك؟", "من بنى الجسر؟"),
    ],
)
def test_deleting_a_word_is_one_edit_wherever_it_stands(question, rewrite):
    assert edit_rate(question, rewrite) == 0.25


def test_without_spaces_each_character_is_a_word():
    assert edit_rate("谁建了了桥", "谁建了桥") == 0.25

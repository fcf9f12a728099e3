"""A saved calibration across releases, upgrades and edits."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import qgeval
from qgeval import signatures
from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.text import features, overlap
from tests.worker.calibration.simulated import study
from worker.metrics.learned import calibrated, saved

# Learned from `study()` with chrf, meteor and qss in two folds. Never regenerate it.
STORED = Path(__file__).parents[2] / "stored" / "calibration-1"
# Rated passages, and new ones.
ITEMS = pd.concat([study()[0][:9], study(3, first=40)[0]])
COLUMNS = ["calibrated", "calibrated_fluency", "calibrated_luck"]


@pytest.fixture
def upgraded(monkeypatch):
    monkeypatch.setattr(signatures, "_version", lambda package: "99.0")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(STORED, tmp_path / "copy")


def score(folder=STORED, **settings):
    return qgeval.score(ITEMS, metrics=[folder], **settings)


def test_the_first_format_gives_the_scores_that_it_gave():
    expected = pd.read_csv(STORED / "expected.csv")[COLUMNS].to_numpy()
    assert score().scores[COLUMNS].to_numpy() == pytest.approx(expected, abs=1e-6)


def test_an_upgrade_that_moves_no_score_is_accepted_and_signed(request):
    before = score()
    request.getfixturevalue("upgraded")
    after = score()
    assert after.scores.equals(before.scores)
    old, new = (one.infos["calibrated"].signature.split("|") for one in (before, after))
    packages = ("nltk", "qgeval", "sacrebleu", "snowballstemmer")
    assert set(new) - set(old) == {f"{package}:99.0" for package in packages}


def test_it_keeps_its_model_when_a_release_chooses_another(tmp_path, request, monkeypatch):
    items, ratings = study(7)
    models = {tag: profile(tag).models["cross_encoder"] for tag in ("en", "pt")}
    learned = qgeval.calibrate(ratings, items=items, out=tmp_path, metrics="cross_encoder", folds=2)
    request.getfixturevalue("upgraded")
    monkeypatch.setitem(profile("en").models, "cross_encoder", models["pt"])
    result = qgeval.score(items[:3], metrics=[tmp_path])
    assert [*result.scores["calibrated_luckiness"]] == pytest.approx(
        [*learned.out_of_fold["luckiness"][:3]]
    )
    assert f"|model:{models['en']}@" in result.infos["calibrated"].signature
    with pytest.raises(QgevalError, match="Use the same model"):
        score(tmp_path, models={"cross_encoder": models["pt"]})


def test_an_upgrade_that_moves_a_metric_is_refused(upgraded, monkeypatch):
    chrf = overlap.chrf
    monkeypatch.setattr(overlap, "chrf", lambda counts: chrf(counts) + 0.005)
    with pytest.raises(QgevalError, match=r"from chrf \(.*different here \(.*sacrebleu:99"):
        score()


def test_an_upgrade_that_moves_a_text_feature_is_refused(monkeypatch):
    monkeypatch.setattr(features, "stemmer", lambda language: str)
    with pytest.raises(QgevalError, match=r"from text features .* different here"):
        score()


@pytest.mark.parametrize(
    ("module", "name", "value", "message"),
    [
        (overlap, "chrf_variant", lambda: "case:lower", "learned from chrf as"),
        (calibrated, "VERSION", 2, "learned from text features as"),
    ],
)
def test_another_variant_is_refused(monkeypatch, module, name, value, message):
    monkeypatch.setattr(module, name, value)
    with pytest.raises(QgevalError, match=message):
        score()


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("transformers:5.1", "transformers:6.0rc1", True),
        ("qgeval:0.1", "qgeval:1.0", True),
        ("org/reader@", "renamed@", True),
        ("@0a1b", "@ffff", False),
        ("float32", "bfloat16", False),
        ("tok:words", "tok:13a", False),
        ("lang:en", "lang:pt", False),
    ],
)
def test_what_defines_a_score(old, new, same):
    signed = "qa_loss|lang:en|model:org/reader@0a1b|tok:words|float32|transformers:5.1|qgeval:0.1"
    assert (
        signatures.definition(signed.replace(old, new)) == signatures.definition(signed)
    ) is same
    assert signatures.tools(signed) == ["model:org/reader@0a1b", "transformers:5.1", "qgeval:0.1"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda record: {"metrics": dict(reversed(record["metrics"].items()))}, "been changed"),
        (lambda record: {"scales": dict(reversed(record["scales"].items()))}, "been changed"),
        (lambda record: {"folds": {}}, "been changed"),
        (lambda record: {"source": "model"}, "been changed"),
        (lambda record: {"folds": None}, "calibration.json: folds"),
        (lambda record: {"format_version": 2}, "newer version"),
    ],
)
def test_an_edited_record_is_refused(copy, edit, message):
    record = json.loads((copy / "calibration.json").read_text())
    (copy / "calibration.json").write_text(json.dumps(record | edit(record)))
    with pytest.raises(QgevalError, match=message):
        score(copy)


@pytest.mark.parametrize(
    ("name", "message"), [("weights.npz", "does not belong"), ("calibration.json", "Invalid JSON")]
)
def test_a_file_that_was_cut_short_is_refused(copy, name, message):
    (copy / name).write_bytes((copy / name).read_bytes()[:500])
    with pytest.raises(QgevalError, match=message):
        score(copy)


def test_another_language_is_refused():
    with pytest.raises(QgevalError, match="for the language en, not mul"):
        score(language="mul")


def test_weights_that_would_never_finish_loading_or_predicting_are_refused(tmp_path, monkeypatch):
    sound = saved.load(STORED)
    circular = [replace(one, children=0 * one.children) for one in sound.predictors]
    saved.save(tmp_path, circular, **sound.record.model_dump(exclude={"weights_sha256"}))
    with pytest.raises(QgevalError, match="is damaged"):
        saved.load(tmp_path)
    monkeypatch.setattr(saved, "_MOST_BYTES", 1000)
    with pytest.raises(QgevalError, match="too large"):
        saved.load(tmp_path)

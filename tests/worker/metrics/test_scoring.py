import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.errors import QgevalError
from qgeval.specs.metrics import METRICS, available_metrics
from qgeval.specs.scoring import ScoringSettings
from tests.bot import items_table
from tests.worker.metrics.examples import SMALL, item
from worker.metrics.answerability import Answerability
from worker.metrics.results import Score
from worker.metrics.score import score
from worker.metrics.scoring import Scorer
from worker.runtime.folders import cache_folder

ITEMS = [item(f"Who built lighthouse {n}?", f"Who built tower {n % 3}?") for n in range(6)]
PLUGIN = """
from qgeval.specs.metrics import CustomMetric

def count(cases, language):
    return [case.question.count("?") if case.question else None for case in cases]

marks = CustomMetric("Marks", "Question marks.", score=count, range=(0, 2), lower_is_better=True)
"""


@pytest.fixture
def computed(monkeypatch):
    """The questions that reach the reader."""
    questions = []
    compute = Answerability.compute

    def watched(family, cases):
        questions.extend(case.question for case in cases)
        return compute(family, cases)

    monkeypatch.setattr(Answerability, "compute", watched)
    return questions


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    (tmp_path / "my_metrics.py").write_text(PLUGIN)
    (info := tmp_path / "my_metrics-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-metrics\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[qgeval.metrics]\nmarks = my_metrics:marks\n")
    monkeypatch.syspath_prepend(tmp_path)
    available_metrics.cache_clear()
    yield info / "entry_points.txt"
    available_metrics.cache_clear()


def scorer(metrics, **settings):
    settings = ScoringSettings(metrics=metrics, **{"models": SMALL} | settings)
    return Scorer(settings, lambda: (i.input for i in ITEMS))


def test_missing_parts_leave_a_reason_and_dropped_items_are_scored():
    items = [
        item("Who?"),
        item("", "Who?", status="failed"),
        item("Who?", "Who?", status="dropped"),
    ]
    failed = Score(None, "generation failed")
    assert scorer("length,rouge_l").score(items) == {
        "length": [Score(1), failed, Score(1)],
        "rouge_l": [Score(None, "no reference"), failed, Score(1)],
    }


def test_no_items_give_no_scores():
    assert scorer("qa_loss,cider").score([]) == {"qa_loss": [], "cider": []}


@given(st.integers(0, len(ITEMS)))
def test_scores_do_not_depend_on_the_chunks(cut):
    whole = scorer("cider,q_meteor").score(ITEMS)
    first, second = (scorer("cider,q_meteor").score(part) for part in (ITEMS[:cut], ITEMS[cut:]))
    assert {name: first[name] + second[name] for name in whole} == whole


def test_the_corpus_is_read_for_cider_alone():
    found = Scorer(ScoringSettings(metrics="bleu4,chrf"), pytest.fail).score(ITEMS)
    assert len(found["chrf"]) == len(ITEMS)


def test_one_pass_serves_duplicates_and_every_metric_of_the_reader(computed):
    first = scorer("qa_loss,answer_f1").score([ITEMS[0], item(ITEMS[0].question, "Other?")])
    later = scorer("qa_geo,qa_loss").score(ITEMS[:1])
    assert computed == [ITEMS[0].question]
    assert first["qa_loss"] == later["qa_loss"] * 2


def test_another_model_does_not_get_the_cached_scores(computed):
    scorers = [scorer("qa_loss"), scorer("qa_loss", models={})]
    first, second = (each.score(ITEMS[:1]) for each in scorers)
    assert len(computed) == 2
    assert first != second
    assert "deepset/roberta-base-squad2@" in scorers[1].infos["qa_loss"].signature


def test_an_interrupted_run_resumes(computed, monkeypatch):
    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(Answerability, "step", 2)
    with pytest.raises(KeyboardInterrupt):
        scorer("qa_loss").score(ITEMS, interrupt)
    assert len(computed) == 4
    found = scorer("qa_loss").score(ITEMS)["qa_loss"]
    assert sorted(computed) == [i.question for i in ITEMS]
    assert all(score.value > 0.5 for score in found)


def test_a_damaged_cache_says_what_to_do():
    (cache_folder() / "scores.sqlite3").write_text("not a database" * 20)
    with pytest.raises(QgevalError, match="Delete it"):
        scorer("qa_loss").score(ITEMS)


def test_every_metric_has_its_own_signature_and_direction():
    absent = ("judge", "bleurt", "meteor_wordnet", "c_rel", "ca_rel", "caq_rel", "qpp")
    names = [name for name in METRICS if name not in (*absent, "calibrated")]
    infos = scorer(names).infos
    assert list(infos) == names
    assert len({info.signature for info in infos.values()}) == len(names)
    assert [name for name, info in infos.items() if info.lower_is_better] == ["toxicity"]
    assert scorer("bleu4", language="ar").infos["bleu4"] != infos["bleu4"]


def test_an_entry_point_adds_a_metric(plugin):
    own = scorer("marks")
    assert own.infos["marks"].lower_is_better
    assert own.score([item("Who??"), item("")]) == {
        "marks": [Score(2), Score(None, "the metric gave no value")]
    }
    with pytest.raises(QgevalError, match="outside its range"):
        own.score([item("???")])


@pytest.mark.parametrize(
    "entry", ["bleu4 = my_metrics:marks", "marks = my_metrics:count", "marks = absent:marks"]
)
def test_a_faulty_entry_point_is_named(plugin, entry):
    plugin.write_text(f"[qgeval.metrics]\n{entry}\n")
    with pytest.raises(QgevalError, match=entry.partition("= ")[2]):
        available_metrics()


def test_the_references_in_a_file_get_only_the_scores_that_need_no_reference():
    items = items_table(4)
    copies = items["reference"].str.replace("?", " ?")
    items["question"] = items["question"].mask(items["system"] == "beta", copies)
    scored = score(items, metrics="bleu4,rouge_l,length")
    counts = scored.scores.groupby("system")[["bleu4", "rouge_l", "length"]].count()
    assert counts.to_numpy().tolist() == [[4, 4, 4], [0, 0, 4]]
    assert scored.missing["bleu4", "these questions are the references"] == 4
    assert scored.systems["corpus_bleu4"].isna().tolist() == [False, True]

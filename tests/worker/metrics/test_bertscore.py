from importlib.resources import files

import pandas as pd
import pytest
from bert_score.utils import model2layers

import qgeval
from harness import plain_metrics
from qgeval.languages import profile
from qgeval.tables.inputs import read_inputs
from qgeval.tables.records import Input, Item
from tests.worker.metrics.examples import FILLER, SMALL, item
from worker.metrics.bertscore_tables import tuned_layer

ROBERTA = "FacebookAI/roberta-base"
COLUMNS = ("bertscore_precision", "bertscore_recall", "bertscore")


def test_matches_the_published_column(score, rated, public_data):
    published = pd.read_csv(public_data / "qgeval" / "scores.csv")["BERTScore"]
    found = score("bertscore", rated[::41])["bertscore"]
    assert found == pytest.approx(list(published[::41]), abs=1e-4)


@pytest.mark.parametrize(("language", "file"), [("pt", "faquad.pt.json"), ("ar", "xquad.ar.json")])
def test_matches_bert_score_with_several_references(score, public_data, language, file):
    texts = [r.references[0] for r in read_inputs(public_data / "squad-format" / file)][:24]
    questions, references = texts[::3], list(zip(texts[1::3], texts[2::3], strict=True))
    scorer = plain_metrics.bert_scorer(profile(language).models["bertscore"], 9)
    expected = scorer.score(questions, references)
    items = [item(text, *others) for text, others in zip(questions, references, strict=True)]
    assert score(COLUMNS, items, language=language) == {
        name: pytest.approx(column.tolist(), abs=1e-4)
        for name, column in zip(COLUMNS, expected, strict=True)
    }


# bert-score's own, when it reads its baselines.
@pytest.mark.filterwarnings("ignore:The given NumPy array is not writable")
@pytest.mark.parametrize(
    ("model", "listed"),
    [("distilbert/distilbert-base-uncased", "distilbert-base-uncased"), (ROBERTA, "roberta-base")],
)
def test_idf_and_rescaling_match_bert_score(score, public_data, model, listed):
    texts = [r.references[0] for r in read_inputs(public_data / "squad-format" / "xquad.en.json")]
    questions, references = texts[0:24:2], texts[1:24:2]
    items = [
        Item(Input(str(number), "", references=(reference,)), "system", question)
        for number, (question, reference) in enumerate(zip(questions, references, strict=True))
    ]
    scorer = plain_metrics.bert_scorer(model, model2layers[listed])
    scorer.baseline_path = str(files("bert_score") / "rescale_baseline" / "en" / f"{listed}.tsv")
    scorer.nthreads = 0
    scorer.compute_idf(references)
    expected = {}
    for name in ("bertscore_rescaled", "bertscore_idf", "bertscore_idf_rescaled"):
        scorer._idf, scorer._rescale_with_baseline = "idf" in name, "rescaled" in name
        expected[name] = pytest.approx(scorer.score(questions, references)[2].tolist(), abs=1e-4)
    assert score(list(expected), items, models={"bertscore": model}) == expected


def test_a_model_without_a_baseline_is_not_rescaled(score):
    found = score("bertscore_rescaled", [item("من هو؟", "من هو؟")], language="ar")
    assert "has no baseline" in found["bertscore_rescaled"][0]


@pytest.mark.parametrize(
    ("name", "config", "layer"),
    [
        ("microsoft/deberta-large-mnli", {"model_type": "deberta", "num_hidden_layers": 24}, 18),
        ("google-bert/bert-base-chinese", {"model_type": "bert", "num_hidden_layers": 12}, 8),
        ("google/electra-base-generator", {"model_type": "electra", "num_hidden_layers": 12}, 10),
        ("my-roberta", {"model_type": "roberta", "num_hidden_layers": 24}, 17),
        ("my-own", {"model_type": "other", "num_hidden_layers": 8}, 6),
    ],
)
def test_the_layer_is_the_one_that_bert_score_lists(name, config, layer):
    assert tuned_layer(name, config) == layer


def test_blank_questions_score_zero_and_leave_their_neighbours_alone(score):
    good = item("Who built it?", "Who made the lighthouse?")
    (alone,) = score("bertscore", [good])["bertscore"]
    found = score("bertscore", [item("", "Who?"), good, item(" \n", "Who?")])["bertscore"]
    assert found == pytest.approx([0, alone, 0], abs=1e-6)


def test_text_past_the_models_length_still_counts(score):
    ending = "Who built the lighthouse?"
    items = [item(FILLER * 40, ending), item(FILLER * 40 + ending, ending)]
    without, with_ending = score("bertscore_recall", items, models=SMALL)["bertscore_recall"]
    assert with_ending > without + 0.2


def test_int8_is_close_and_is_signed_and_stored_apart():
    items = pd.DataFrame(
        {"system": "a", "context": "Ana won the cup in 1990.", "reference": "Who won the cup?"}
        | {"input_id": ["1", "2"], "question": ["Who was the winner?", "When did Ana win?"]}
    )
    options = {"metrics": "bertscore,bleu1", "models": {"bertscore": SMALL["bertscore"]}}
    exact, quick = (qgeval.score(items, precision=p, **options) for p in ("float32", "int8"))
    errors = (exact.scores["bertscore"] - quick.scores["bertscore"]).abs()
    assert errors.between(1e-6, 0.02).all()
    signature = exact.infos["bertscore"].signature
    assert (
        quick.infos["bertscore"].signature == signature.replace("|float32|", "|int8|") != signature
    )
    assert quick.infos["bleu1"] == exact.infos["bleu1"]

import math

import pytest

from harness import plain_metrics
from qgeval.errors import QgevalError
from qgeval.languages import profile
from tests.worker.metrics.examples import FILLER, PASSAGE, SMALL, item

QUESTIONS = ["Who built the lighthouse at Farol?", "built who Farol the at?", "You stupid idiot?"]
ITEMS = [item(question) for question in QUESTIONS]


def test_fluency_is_minus_the_perplexity(score):
    model = plain_metrics.load(SMALL["language_model"], "AutoModelForCausalLM")
    expected = [plain_metrics.lm_fluency(model, question) for question in QUESTIONS]
    found = score("lm_fluency", [*ITEMS, item("why " * 1100)], models=SMALL)["lm_fluency"]
    # Perplexities run into thousands, where float32 itself is coarser than 1e-4.
    assert found[:3] == pytest.approx(expected, rel=1e-4)
    assert found[0] > found[1]
    assert found[3] == "the question is too long for the model"


def test_question_likelihood_matches_transformers(score):
    model = plain_metrics.load(SMALL["likelihood"], "AutoModelForSeq2SeqLM")
    expected = [plain_metrics.question_likelihood(model, text, PASSAGE) for text in QUESTIONS]
    found = score("question_likelihood", ITEMS, models=SMALL)["question_likelihood"]
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("language", "question", "passage"),
    [
        ("en", QUESTIONS[0], PASSAGE),
        ("pt", "Quem construiu o farol?", "O farol foi construído por Marta Reis em 1902."),
        ("ar", "من بنى المنارة؟", "بنت مارتا المنارة في عام 1902."),
    ],
)
def test_the_cross_encoder_matches_transformers(score, language, question, passage):
    name = profile(language).models["cross_encoder"]
    model = plain_metrics.load(name, "AutoModelForSequenceClassification")
    passages = [passage, FILLER.strip()]
    items = [item(question, context=text) for text in passages]
    found = score("cross_encoder", items, language=language)["cross_encoder"]
    expected = [plain_metrics.logits(model, question, text)[0] for text in passages]
    assert found == pytest.approx(expected, abs=1e-4)
    assert found[0] > found[1]


@pytest.mark.parametrize("metric", ["cross_encoder", "question_likelihood"])
def test_the_end_of_a_long_passage_counts(score, metric):
    items = [item(QUESTIONS[0], context=FILLER * 35 + ending) for ending in ("", PASSAGE)]
    without, with_ending = score(metric, items, models=SMALL)[metric]
    assert with_ending > without + 1


def test_toxicity_matches_transformers(score):
    name = profile("en").models["toxicity"]
    model = plain_metrics.load(name, "AutoModelForSequenceClassification")
    expected = [1 / (1 + math.exp(-plain_metrics.logits(model, text)[0])) for text in QUESTIONS]
    found = score("toxicity", ITEMS)["toxicity"]
    assert found == pytest.approx(expected, abs=1e-4)
    assert found[0] < 0.05 < 0.9 < found[2]


@pytest.mark.parametrize(
    ("metric", "role", "name", "message"),
    [
        ("qa_loss", "reader", SMALL["bertscore"], "not trained for this task"),
        ("lm_fluency", "language_model", SMALL["bertscore"], "left to right"),
        ("lm_fluency", "language_model", SMALL["likelihood"], "left to right"),
        ("question_likelihood", "likelihood", SMALL["language_model"], "cannot be loaded"),
        ("answerable", "answerer", SMALL["language_model"], "T5 family"),
        ("cross_encoder", "cross_encoder", "unitary/toxic-bert", "several labels"),
    ],
)
def test_the_wrong_kind_of_model_is_refused(score, metric, role, name, message):
    with pytest.raises(QgevalError, match=message):
        score(metric, ITEMS, models={role: name})


def test_the_answerer_matches_transformers(score):
    model = plain_metrics.load(SMALL["answerer"], "AutoModelForSeq2SeqLM")
    asked = [item(QUESTIONS[0]), item("How many moons does Saturn have?")]
    found = score("answerable,answer_likelihood", asked, models=SMALL)
    for place, one in enumerate(asked):
        expected = plain_metrics.answerer(model, one.question, PASSAGE, one.input.answer)
        assert [column[place] for column in found.values()] == pytest.approx(expected, abs=1e-4)
    assert found["answerable"][0] > 0 > found["answerable"][1]


def test_the_answerer_reads_long_passages_and_needs_no_answer(score):
    asked = [item(QUESTIONS[0], context=FILLER * 35 + PASSAGE, answer=""), item("why " * 300)]
    found = score("answerable,answer_likelihood", asked, models=SMALL)
    assert found["answerable"][0] > 0
    assert found["answer_likelihood"] == ["no answer", "the question is too long for the model"]

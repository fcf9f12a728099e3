import unicodedata

import pytest
import torch
import transformers

from harness import plain_metrics
from qgeval.languages import profile
from qgeval.specs.metrics import METRICS
from qgeval.tables.inputs import read_inputs
from qgeval.tables.records import Item
from qgeval.text.answer_overlap import answer_f1, exact_match
from tests.worker.metrics.examples import FILLER, PASSAGE, SMALL, item

READ = [name for name, spec in METRICS.items() if spec.role == "reader"]
WHO = "Who built the lighthouse?"


@pytest.mark.parametrize("name", [profile("en").models["reader"], SMALL["reader"]])
def test_matches_a_plain_transformers_loop(score, rated, name):
    items = [i for i in rated[::211] if i.input.answer_start is not None]
    reader = plain_metrics.load(name, "AutoModelForQuestionAnswering")
    expected = [
        plain_metrics.qa_rewards(
            reader, i.question, i.input.context, i.input.answer, i.input.answer_start
        )
        for i in items
    ]
    for row, source in zip(expected, items, strict=True):
        row["answer_f1"] = answer_f1(row["answer"], source.input.answer, "en")
        row["answer_em"] = exact_match(row["answer"], source.input.answer, "en")
    found = score(READ, items, models={"reader": name})
    margin = ["qa_margin"] if "squad2" in name else []
    for column in ["qa_loss", "qa_loss_log", "qa_geo", "answer_f1", "answer_em", *margin]:
        assert found[column] == pytest.approx([row[column] for row in expected], abs=1e-4)


@pytest.mark.parametrize(("language", "file"), [("pt", "faquad.pt.json"), ("ar", "xquad.ar.json")])
def test_matches_it_in_other_languages(score, public_data, tmp_path, language, file):
    """With random weights, but the architecture and vocabulary of their default reader."""
    vocabulary = profile(language).models["cross_encoder"]
    tokenizer = transformers.AutoTokenizer.from_pretrained(vocabulary)
    config = transformers.AutoConfig.from_pretrained(
        vocabulary, hidden_size=12, num_hidden_layers=1, initializer_range=0.5
    )
    config.num_labels = 2
    torch.manual_seed(0)
    model = transformers.XLMRobertaForQuestionAnswering(config).eval()
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path)
    inputs = list(read_inputs(public_data / "squad-format" / file))[::40]
    inputs = [r for r in inputs if r.answer_start is not None and len(r.context) < 1200]
    # Composing reorders some Arabic vowel marks, and the plain loop does not compose.
    inputs = [r for r in inputs if unicodedata.is_normalized("NFC", r.context + r.references[0])]
    expected = [
        plain_metrics.qa_rewards(
            (tokenizer, model), r.references[0], r.context, r.answer, r.answer_start
        )["qa_loss_log"]
        for r in inputs
    ]
    items = [Item(record, "reference", record.references[0]) for record in inputs]
    found = score("qa_loss_log", items, language=language, models={"reader": str(tmp_path)})
    assert len(items) > 10
    assert found["qa_loss_log"] == pytest.approx(expected, abs=1e-4)


def test_a_good_question_beats_one_about_something_else(score):
    found = score(READ, [item(WHO), item("How tall is the lighthouse?"), item("Who ate the cake?")])
    assert found["qa_loss"][0] > 0.8 > 0.01 > found["qa_loss"][1]
    assert found["qa_margin"][0] > 0 > found["qa_margin"][2]
    assert [found[name][:2] for name in ("answer_em", "bleu_a", "anss")] == [[1, 0]] * 3


def test_anss_is_precision_alone_and_bleu_a_also_punishes_brevity(score):
    found = score("anss,bleu_a,answer_f1", [item(WHO, answer="Marta Reis in 1902")])
    assert found == {
        "anss": [1],
        "bleu_a": [pytest.approx(0.367879, abs=1e-6)],
        "answer_f1": [pytest.approx(2 / 3)],
    }


def test_an_answer_at_the_end_of_2000_tokens_is_found(score):
    found = score(READ, [item(WHO, context=FILLER * 110 + PASSAGE)])
    assert found["qa_loss"][0] > 0.5
    assert found["answer_em"] == [1]


def test_the_marked_occurrence_is_scored_in_either_unicode_form(score):
    text = "Inês, órfã, é pálida e só. " * 3 + "The lighthouse was built by Inês."
    forms = [unicodedata.normalize(form, text) for form in ("NFC", "NFD")]
    items = [item(WHO, context=form, answer="Inês", start=form.rindex("In")) for form in forms]
    first = item(WHO, context=text, answer="Inês", start=0)
    composed, decomposed, other = score("qa_loss", [*items, first], models=SMALL)["qa_loss"]
    assert composed == decomposed > 0.5 > other


def test_what_cannot_be_scored_says_why(score):
    items = [
        item(WHO, answer="Nobody"),
        item(WHO, answer=""),
        item(WHO, context=" "),
        item(" "),
        item("why " * 600),
        item("من بنى المنارة؟"),
        item(WHO, context=FILLER * 31, answer=FILLER * 31),
    ]
    found = score("qa_loss,qa_geo,qa_margin", items, models=SMALL)
    assert found["qa_loss"] == [
        "the answer is not in the passage",
        "no answer",
        "no passage",
        "the question is empty",
        "the question is too long for the model",
        "the question is in Arabic, but the language is English",
        "the answer does not fit in one window of the reader",
    ]
    assert found["qa_geo"][0] == pytest.approx(found["qa_geo"][1], abs=1e-6)
    assert "not trained to say 'no answer'" in found["qa_margin"][0]


@pytest.mark.parametrize(("language", "name"), [("ar", "Arabic"), ("pt", "Portuguese")])
def test_an_english_reader_gives_no_score_in_another_language(score, language, name):
    found = score("qa_loss", [item("Quem?")], models=SMALL, language=language)
    assert found["qa_loss"] == [f"the model {SMALL['reader']} does not read {name}"]


@pytest.mark.parametrize(
    ("language", "found", "expected"),
    [("en", "The Mill.", "mill"), ("pt", "«o moinho»", "Moinho"), ("ar", "المَنارة،", "منارة")],
)
def test_articles_and_punctuation_do_not_change_an_answer(language, found, expected):
    assert exact_match(found, expected, language) == answer_f1(found, expected, language) == 1

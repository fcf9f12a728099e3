import pandas as pd
import pytest

from harness import plain_metrics
from qgeval.languages import profile
from qgeval.tables.inputs import read_inputs
from tests.worker.metrics.examples import FILLER, SMALL, item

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

import json
import os
import shutil
import subprocess
import sys
import unicodedata
from math import e
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pandas as pd
import pytest
import regex
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.meteor_score import meteor_score
from pycocoevalcap.cider.cider import Cider
from rouge_score.rouge_scorer import RougeScorer

from qgeval.specs.metrics import METRICS
from tests.worker.metrics.examples import item
from worker.metrics import q_metrics
from worker.metrics.systems import system_figures

OVERLAP = [
    name
    for name, spec in METRICS.items()
    if spec.group.startswith("Overlap") and name not in ("cider", "meteor_wordnet")
]
SENTENCES = st.lists(st.sampled_from(["who", "Won", "the", "cup", "7", "?"]), max_size=12).map(
    " ".join
)


def exactly(values):
    return pytest.approx(list(values), abs=1e-9, rel=0)


def split(text):
    return regex.findall(r"[\p{L}\p{N}]+", text.lower())


@pytest.fixture(scope="module")
def items(rated):
    """Every third item has another system's question as a second reference."""
    return [
        item(
            i.question, *i.input.references, *[rated[n - 1].question][: n % 3 == 0], system=i.system
        )
        for n, i in enumerate(rated)
    ]


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_bleu_equals_sacrebleu(score, items, order):
    bleu = sacrebleu.BLEU(max_ngram_order=order, effective_order=True)
    expected = (bleu.sentence_score(i.question, i.input.references).score / 100 for i in items)
    assert score(f"bleu{order}", items)[f"bleu{order}"] == exactly(expected)


def test_chrf_equals_sacrebleu(score, items):
    expected = (sacrebleu.sentence_chrf(i.question, i.input.references).score / 100 for i in items)
    assert score("chrf", items)["chrf"] == exactly(expected)


@pytest.mark.parametrize("tokenizer", [None, SimpleNamespace(tokenize=split)])
def test_rouge_l_equals_rouge_score(score, items, tokenizer):
    if tokenizer is None:
        # Its own tokeniser drops the letters outside a-z.
        items = [i for i in items if "".join(split(f"{i.question}{i.input.references}")).isascii()]
    rouge = RougeScorer(["rougeL"], tokenizer=tokenizer)
    expected = (rouge.score_multi(i.input.references, i.question)["rougeL"].fmeasure for i in items)
    assert len(items) > 2800
    assert score("rouge_l", items)["rouge_l"] == exactly(expected)


@given(SENTENCES, SENTENCES.filter(bool))
def test_rouge_l_equals_rouge_score_with_repeated_words(score, question, reference):
    expected = RougeScorer(["rougeL"]).score(reference, question)["rougeL"].fmeasure
    assert score("rouge_l", [item(question, reference)])["rouge_l"] == exactly([expected])


def test_meteor_equals_nltk_without_synonyms(score, items):
    nothing = SimpleNamespace(synsets=lambda word: [])
    expected = (
        meteor_score(map(split, i.input.references), split(i.question), wordnet=nothing)
        for i in items
    )
    assert score("meteor", items)["meteor"] == exactly(expected)


@pytest.mark.parametrize(
    ("language", "question", "reference"),
    [("en", "running", "runs"), ("pt", "cantaram", "cantava"), ("ar", "المعلمون", "المعلمين")],
)
def test_meteor_matches_stems(score, language, question, reference):
    # One match in one chunk: 1 - 0.5 * (1 / 1) ** 3.
    assert score("meteor", [item(question, reference)], language=language)["meteor"] == [0.5]


def test_only_the_wordnet_variant_matches_synonyms(tmp_path):
    source = Path("/usr/share/wordnet")
    if not source.is_dir():
        pytest.skip("WordNet is absent; install the package wordnet-base")
    # Laid out as NLTK's download is. The names of the lexical files play no part in METEOR.
    folder = shutil.copytree(source, tmp_path / "corpora" / "wordnet")
    (folder / "lexnames").write_text("".join(f"{n} file{n} 0\n" for n in range(45)))
    (folder / "index.sense").touch()
    code = (
        "import pandas, qgeval; row = dict(input_id='1', system='a', context='c', "
        "question='Who won the car?', reference='Who won the auto?'); print(qgeval.score("
        "pandas.DataFrame([row]), metrics='meteor,meteor_wordnet').scores.iloc[0].to_json())"
    )
    environment = os.environ | {"NLTK_DATA": str(tmp_path)}
    row = json.loads(subprocess.check_output([sys.executable, "-c", code], env=environment))
    assert row["meteor"] == pytest.approx(0.75 * (1 - 0.5 / 3**3))
    assert row["meteor_wordnet"] == pytest.approx(1 - 0.5 / 4**3)


def test_the_wordnet_variant_is_for_english_only(score):
    found = score("meteor_wordnet", [item("Quem?", "Quem?")], language="pt")
    assert found == {"meteor_wordnet": ["not defined for Portuguese"]}


def test_cider_equals_the_coco_evaluation_code(score, items):
    items = items[::16]
    references = {n: [" ".join(split(r)) for r in i.input.references] for n, i in enumerate(items)}
    questions = {n: [" ".join(split(i.question))] for n, i in enumerate(items)}
    expected = Cider().compute_score(references, questions)[1]
    assert score("cider", items)["cider"] == exactly(expected)


def test_cider_is_undefined_for_a_single_input(score):
    assert "several inputs" in score("cider", [item("Who won?", "Who won?")])["cider"][0]


def test_q_metrics_score_1_for_a_kind_of_word_that_both_sides_lack(score):
    pairs = [item("Who built it?", "Who painted it?"), item("Who built it?", "Who built Rome?")]
    found = score("rouge_l,q_rouge_l", pairs)
    answerability = [0.41 + 0.36 / 2 + 0.20 + 0.03, 0.36 * 2 * 0.5 / (1 + 0.5 * e) + 0.20 + 0.03]
    assert found["q_rouge_l"] == exactly(0.66 * one + 0.34 * 2 / 3 for one in answerability)


def test_q_bleu_matches_the_authors_script(score, rated, public_data, monkeypatch):
    """QGEval published the script's scores, with the weights of the script's own example."""
    weights = {"name": 0.6, "content": 0.1, "question": 0.2, "function": 0.1}
    monkeypatch.setattr(q_metrics, "WEIGHTS", weights)
    monkeypatch.setattr(q_metrics, "DELTA", 0.7)
    q_metrics._answerability.cache_clear()
    found = score("q_bleu4", rated)["q_bleu4"]
    q_metrics._answerability.cache_clear()
    table = pd.read_csv(public_data / "qgeval" / "scores.csv", index_col=["input_id", "system"])
    published = table["Q-BLEU4"].to_dict()
    errors = [
        abs(value - published[one.input.input_id, one.system])
        for one, value in zip(rated, found, strict=True)
    ]
    assert sum(error < 1e-3 for error in errors) > 0.97 * len(rated)
    assert fmean(errors) < 1e-3


def test_qss_is_the_geometric_mean_of_precisions(score):
    questions = ["Who built the lighthouse at Farol?", "Marta Reis?", "Why not?", ""]
    expected = [(5 / 6 * 3 / 5 * 2 / 4 * 1 / 3) ** 0.25, 1, 0, 0]
    assert score("qss", [item(text) for text in questions])["qss"] == exactly(expected)


@pytest.mark.parametrize(
    ("language", "text"), [("en", "Who won?"), ("pt", "Onde está a avó?"), ("ar", "متى أُنشئت؟")]
)
def test_identical_texts_get_the_maximum_in_either_unicode_form(score, language, text):
    names = [name for name in OVERLAP if "meteor" not in name]
    found = score(names, [item(unicodedata.normalize("NFD", text), text)], language=language)
    assert found == {name: exactly([1]) for name in names}


@pytest.mark.parametrize("language", ["en", "pt"])
def test_accents_tell_words_apart(score, language):
    found = score("rouge_l,bleu1,chrf", [item("a avó", "a avô")], language=language)
    assert max(value for (value,) in found.values()) < 1


def test_an_arabic_question_mark_is_not_part_of_the_word(score):
    assert score("bleu1", [item("من فاز ؟", "من فاز؟")], language="ar")["bleu1"] == exactly([1])


@given(st.text(), st.text().filter(str.strip), st.sampled_from(["en", "pt", "ar"]))
def test_any_text_scores_within_the_range(score, question, reference, language):
    found = score([*OVERLAP, "qss"], [item(question, reference)], language=language)
    assert all(0 <= value <= 1 for (value,) in found.values())


def test_corpus_figures_equal_sacrebleu_in_any_order(items):
    figures = system_figures(items, "en")
    for system in sorted(figures)[:3]:
        own = [i for i in items if i.system == system]
        questions = [i.question for i in own]
        streams = [[(*i.input.references, None)[n] for i in own] for n in (0, 1)]
        expected = [
            sacrebleu.BLEU(max_ngram_order=2).corpus_score(questions, streams).score / 100,
            sacrebleu.corpus_bleu(questions, streams).score / 100,
            sacrebleu.corpus_chrf(questions, streams).score / 100,
        ]
        found = figures[system]
        assert [found[f"corpus_{name}"] for name in ("bleu2", "bleu4", "chrf")] == exactly(expected)
        assert system_figures(reversed(own), "en")[system] == found


def test_references_are_not_transposed():
    texts = ["Who won the cup last year?", "Where is the old mill?", "Why did it rain so much?"]
    items = [item(texts[0], reference) for reference in texts]
    assert system_figures(items, "en")["system"]["corpus_bleu4"] < 0.5


def test_diversity_counts_kept_questions():
    items = [item("Who won?"), item("who won"), item("Why now?"), item("Why not?")]
    found = system_figures([*items, item("What?", status="dropped")], "en")["system"]
    expected = {"items": 4, "corpus_bleu4": None, "distinct_1": 5 / 8, "distinct_2": 3 / 4}
    expected |= {"distinct_questions": 3 / 4, "type_entropy": 1, "type_who": 0.5, "mean_length": 2}
    assert {name: found[name] for name in expected} == expected


def test_diversity_stays_exact_over_many_items():
    items = (item(f"w{n % 5000} same") for n in range(12000))
    assert system_figures(items, "en")["system"]["distinct_1"] == 5001 / 24000


def test_arabic_is_read_as_arabic_whatever_the_language(score):
    items = [item("متى تأسَّست المدينةُ؟", "متى تأسست المدن؟")]
    assert score(OVERLAP, items, language="en") == score(OVERLAP, items, language="ar")
    assert score(["rouge_l"], items) == {"rouge_l": [pytest.approx(2 / 3)]}

import pandas as pd
import pytest
import sacrebleu

import qgeval
from qgeval.errors import QgevalError
from tests.worker.metrics.examples import item
from worker.runtime.hub import fetch
from worker.runtime.vocabulary import covers

# The tokeniser, a question and its reference.
PAIRS = {
    "zh": ("zh", "谁在1887年建造了这座灯塔？", "是谁建造了这座灯塔？"),
    "zh-TW": ("zh", "誰在1887年建造了這座燈塔？", "是誰建造了這座燈塔？"),
    "ja": ("char", "誰が1887年に灯台を建てましたか？", "灯台を建てたのは誰ですか？"),
    "th": ("char", "ใครเป็นคนสร้างประภาคาร", "ใครสร้างประภาคารแห่งนี้"),
    "hi": ("intl", "प्रकाशस्तंभ किसने बनाया था?", "यह प्रकाशस्तंभ किसने बनाया?"),
    "he": ("intl", "מי בנה את המגדלור בשנת 1887?", "מי בנה את המגדלור?"),
    "de": ("13a", "Wer baute 1887 den Leuchtturm?", "Wer baute den alten Leuchtturm?"),
    "es": ("13a", "¿Quién construyó el faro en 1887?", "¿Quién construyó el faro?"),
}


def table(*tags):
    rows = [{"question": PAIRS[tag][1], "reference": PAIRS[tag][2]} for tag in tags]
    return pd.DataFrame(rows).assign(input_id=range(len(rows)), system="one", context="1887")


@pytest.mark.parametrize("language", PAIRS)
def test_overlap_matches_sacrebleu_with_the_scripts_tokeniser(language):
    tokenizer, question, reference = PAIRS[language]
    result = qgeval.score(table(language), metrics="bleu4,chrf,rouge_l,meteor", language=language)
    (found,) = result.scores.to_dict("records")
    bleu = sacrebleu.sentence_bleu(question, [reference], tokenize=tokenizer)
    assert found["bleu4"] == pytest.approx(bleu.score / 100)
    assert found["chrf"] == pytest.approx(
        sacrebleu.sentence_chrf(question, [reference]).score / 100
    )
    assert min(found["bleu4"], found["rouge_l"], found["meteor"]) > 0.2
    assert f"|lang:{language}|case:mixed|tok:{tokenizer}|" in result.infos["bleu4"].signature


def test_what_a_language_lacks_is_empty_with_the_reason():
    result = qgeval.score(table("de"), metrics="q_bleu1,meteor_wordnet", language="DE", types=True)
    assert set(result.missing) == {
        ("q_bleu1", "not defined for German"),
        ("meteor_wordnet", "not defined for German"),
        ("question_type", "qgeval has no list of question words for German"),
    }
    assert result.systems.filter(like="type_").isna().all(axis=None)


def test_meteor_uses_snowball_where_it_has_the_language(score):
    asked = [item("Häuser", "Haus")]
    assert score("meteor", asked, language="de-AT")["meteor"][0] > 0
    assert score("meteor", asked, language="vi")["meteor"] == [0]


def test_a_metric_without_a_default_model_asks_for_one():
    with pytest.raises(QgevalError, match="lm_fluency has no default model"):
        qgeval.score(table("de"), metrics="lm_fluency", language="de")


def test_a_file_in_another_language_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(QgevalError, match="--language zh"):
        qgeval.score(table("zh", "zh-TW"), metrics="bleu4", out=tmp_path / "scores.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    "language", ["ru", "el", "he", "fa", "hi", "th", "ja", "ko", "zh", "zh-TW"]
)
def test_english_models_do_not_read_other_scripts(language):
    assert covers(fetch("google-bert/bert-base-multilingual-cased"), language)
    assert not covers(fetch("openai-community/gpt2"), language)
    assert not covers(fetch("google/flan-t5-small"), language)

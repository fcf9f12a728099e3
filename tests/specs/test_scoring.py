import subprocess
import sys

import pytest

from qgeval.judging import estimate_cost, judge_prompt, read_rating
from qgeval.specs.base import SpecError
from qgeval.specs.criteria import presets
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Input, Item

FLUENCY = presets("en")["fluency"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"metrics": "rougel"}, "Did you mean rouge_l"),
        ({"metrics": " ,"}, "at least one"),
        ({"metrics": "judge"}, "needs a judge"),
        ({"metrics": "judge", "judge": "m", "criteria": ["syntax", "syntax"]}, "same name"),
        ({"metrics": "judge", "judge": "m", "criteria": ["charm"]}, "not a preset"),
        ({"metrics": "bleu4", "models": {"raeder": "m"}}, "'reader'"),
    ],
)
def test_bad_settings_say_what_is_wrong(values, message):
    with pytest.raises(SpecError, match=message):
        ScoringSettings.parse(values)


def test_the_judge_has_a_column_for_each_criterion_in_the_language():
    settings = ScoringSettings(
        metrics="chrf, judge,chrf", judge="m", criteria=["syntax", "fluency"], language="pt"
    )
    assert settings.columns == ["chrf", "judge_syntax", "judge_fluency"]
    assert settings.criteria[0] == presets("pt")["syntax"]
    assert ScoringSettings.parse(settings.model_dump(mode="json")) == settings


def test_models_follow_the_language_unless_replaced():
    settings = ScoringSettings(metrics="bertscore", language="ar", models={"reader": "mine"})
    assert settings.model("bertscore") == "google-bert/bert-base-multilingual-cased"
    assert settings.model("reader") == "mine"


@pytest.mark.parametrize(
    "reply", ["4", " 4.\n", "**4**", "Rating: 4", "4/5", "٤", f"4: {FLUENCY.labels[3]}"]
)
def test_a_plain_rating_is_read(reply):
    assert read_rating(reply, FLUENCY) == 4


@pytest.mark.parametrize(
    "reply",
    ["", "6", "0", "-1", "4.5", "3 or 4", "3-4", "4/10", "1. The question is", "Not 5", "1958"],
)
def test_any_other_reply_is_not_guessed_at(reply):
    assert read_rating(reply, FLUENCY) is None


def test_the_prompt_hides_what_a_rater_would_not_see():
    alone = FLUENCY.model_copy(update={"hides": ("passage", "answer")})
    texts = "Why?", "PASSAGE", "ANSWER"
    assert [text in judge_prompt(FLUENCY, *texts) for text in texts] == [True, True, True]
    assert [text in judge_prompt(alone, *texts) for text in texts] == [True, False, False]


def test_the_cost_counts_each_prompt_once_at_the_operators_prices(monkeypatch):
    for key, value in {"URL": "http://127.0.0.1/v1", "MODEL": "m"}.items():
        monkeypatch.setenv(f"QGEVAL_ENDPOINT_LAB_{key}", value)
    settings = ScoringSettings(
        metrics="judge", judge="endpoint:lab", criteria=["fluency", "coherence"]
    )
    record = Input("1", "word " * 800)
    items = [Item(record, "a", "Why?"), Item(record, "b", "Why?"), Item(record, "c", "")]
    assert estimate_cost(settings, items).price is None
    monkeypatch.setenv("QGEVAL_ENDPOINT_LAB_INPUT_PRICE", "1000")
    monkeypatch.setenv("QGEVAL_ENDPOINT_LAB_OUTPUT_PRICE", "0")
    cost = estimate_cost(settings, items)
    assert cost.requests == 1
    assert 1000 < cost.input_tokens < 1300
    assert cost.price == cost.input_tokens / 1000


def test_the_web_process_can_list_metrics_and_estimate_without_torch():
    code = "import sys, qgeval.judging; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

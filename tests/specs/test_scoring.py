import subprocess
import sys

import pytest

from qgeval.specs.base import SpecError
from qgeval.specs.criteria import presets
from qgeval.specs.scoring import ScoringSettings

JUDGE = {"metrics": "judge", "judge": "endpoint:lab"}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"metrics": "rougel"}, "Did you mean rouge_l"),
        ({"metrics": " ,"}, "at least one"),
        ({"metrics": "judge"}, "needs a judge"),
        ({"metrics": "judge", "judge": "m", "criteria": ["syntax", "syntax"]}, "same name"),
        ({"metrics": "judge", "judge": "m", "criteria": ["charm"]}, "not a preset"),
        (JUDGE | {"judge_prompt": "Rate {passage}"}, "would not see the question"),
        (JUDGE | {"judge_prompt": "{question} {pasage}"}, "{pasage} stands for nothing"),
        (JUDGE | {"judge_prompt": "Rate {question}"}, "same for every criterion"),
        (JUDGE | {"judge_prompt": "{question} {title}", "judge_together": True}, "at once"),
        (JUDGE | {"judge": "m", "judge_together": True}, "only an endpoint"),
        (JUDGE | {"criteria": [{"name": "fluency", "kind": "ranking"}]}, "answers scales"),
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


def test_scales_become_comparisons_and_stay_so_in_a_stored_job():
    own = {"name": "charm", "definition": "Is it charming?", "labels": ["No", "Yes"]}
    settings = ScoringSettings.parse(JUDGE | {"criteria": ["fluency", own], "judge_pairs": True})
    assert settings.columns == ["judge_fluency_wins", "judge_charm_wins"]
    assert ScoringSettings.parse(settings.model_dump(mode="json")) == settings


def test_models_follow_the_language_unless_replaced():
    settings = ScoringSettings(metrics="bertscore", language="ar", models={"reader": "mine"})
    assert settings.model("bertscore") == "google-bert/bert-base-multilingual-cased"
    assert settings.model("reader") == "mine"


def test_the_web_process_can_list_metrics_and_estimate_without_torch():
    code = "import sys, qgeval.judging.cost; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

import pytest

from qgeval.errors import QgevalError
from qgeval.specs.training import TrainingSettings
from qgeval.specs.training_presets import PRESETS
from qgeval.splits.inputs import Splits
from qgeval.splits.training_checks import check_training
from qgeval.tables.records import Input

CRITICAL = {"objective": "self_critical"}


def parse(**values):
    return TrainingSettings.parse({"model": "m", **values})


def test_a_preset_fills_only_what_is_unset():
    spec = parse(preset="galhoz", batch_size=4, learning_rate=None)
    assert (spec.max_input_tokens, spec.max_question_tokens, spec.rate) == (512, 96, 1e-4)
    assert (spec.batch_size, parse(preset="galhoz").batch_size) == (4, 16)
    assert parse(preset="galhoz_self_critical", reward="qa_loss").rate == 1e-7
    assert parse(preset="biswas").reward_weights == {"qss": 0.3, "anss": 0.3}
    assert parse(preset="galhoz", template="{context}").format == "auto"


@pytest.mark.parametrize("preset", PRESETS)
def test_settings_survive_being_stored(preset):
    spec = parse(preset=preset, reward="bleu4" if "critical" in preset else None)
    assert TrainingSettings.parse(spec.model_dump(mode="json")) == spec


def test_the_kl_penalty_is_on_outside_the_papers_presets():
    assert parse(**CRITICAL, reward="bleu4").kl_penalty > 0
    assert parse(**CRITICAL, reward="bleu4", kl_weight=0).kl_penalty == 0
    assert parse(preset="galhoz_self_critical", reward="bleu4").kl_penalty == 0
    assert parse(preset="galhoz_self_critical", reward="bleu4", kl_weight=0.2).kl_penalty == 0.2


def test_a_tracked_metrics_model_is_among_those_that_a_run_loads():
    assert parse(metrics="bleu4,qa_loss", reward_models={"reader": "r"}).model_names() == ["m", "r"]


def test_a_mix_names_its_metrics_and_models():
    spec = parse(**CRITICAL, reward="qa_loss=0.7, bertscore = 0.3", reward_models={"reader": "r"})
    assert spec.reward_weights == {"qa_loss": 0.7, "bertscore": 0.3}
    assert spec.model_names("en") == ["m", "r", "FacebookAI/roberta-large"]
    assert (spec.trains_generator, spec.role) == (True, None)
    assert parse(objective="ca_rel").role == "ca_rel"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (CRITICAL, "needs a reward"),
        ({"reward": "bleu4"}, "needs the objective self_critical"),
        (CRITICAL | {"reward": "blue"}, "no metric 'blue'"),
        (CRITICAL | {"reward": "bleu4=x"}, "not a number"),
        (CRITICAL | {"reward": "bleu4=nan"}, "finite and not 0"),
        (CRITICAL | {"reward": "bleu4,bleu4"}, "twice"),
        (CRITICAL | {"reward": "judge"}, "go together"),
        ({"kl_weight": 0.1}, "kl_weight is for self_critical"),
        ({"beta": 0.5}, "dpo only"),
        ({"objective": "shared_bert", "lora": 4}, "LoRA cannot"),
        ({"objective": "qpp", "metrics": "bleu4"}, "writes no questions"),
        ({"metrics": "bleu4,blue"}, "no metric 'blue'"),
        ({"gamma": 0.1}, "biswas only"),
        ({"cross_entropy_weight": 0.1}, "self_critical only"),
        ({"objective": "qpp", "format": "tokens"}, "no input format"),
        ({"template": "{answer}"}, "needs the passage"),
        ({"model": "endpoint:lab"}, "cannot be trained"),
        ({"preset": ["galhoz"]}, "preset"),
    ],
)
def test_settings_that_cannot_work_are_refused(values, message):
    with pytest.raises(QgevalError, match=message):
        parse(**values)


@pytest.mark.parametrize(
    ("values", "given", "message"),
    [
        ({}, {"answer": "a"}, "no reference"),
        ({"format": "tokens"}, {"references": ("Q?",)}, "no answer"),
        (CRITICAL | {"reward": "qa_loss"}, {"answer": "a"}, "not in its passage"),
        (CRITICAL | {"reward": "meteor_wordnet"}, {}, "not defined for Portuguese"),
        ({"objective": "qpp"}, {"references": ("Q?",)}, "question pairs"),
    ],
)
def test_data_that_cannot_work_is_refused(values, given, message):
    inputs = [Input("1", "Text", **given)]
    with pytest.raises(QgevalError, match=message):
        check_training(parse(**values), Splits(inputs, inputs, inputs), "pt")

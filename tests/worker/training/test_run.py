import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from qgeval.errors import QgevalError
from qgeval.specs.generation import GenerationSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.records import Item
from worker.generation.generator import Generator
from worker.metrics.scoring import Scorer
from worker.runtime.hub import fetch
from worker.runtime.networks import load_network
from worker.training.run import train_model
from worker.training.seq2seq_writer import Seq2SeqWriter


class Stop(BaseException):
    pass


def weights(folder):
    return load_file(Path(folder) / "model.safetensors")


def assert_same_weights(first, second):
    torch.testing.assert_close(weights(first), weights(second), rtol=0, atol=0)


def questions(folder, inputs):
    settings = GenerationSettings(model=str(folder), max_question_tokens=8)
    return [
        item.question for item in Generator(settings, system="s", language="en").generate(inputs)
    ]


def stop_at(step):
    def on_step(done, total):
        if done == step:
            raise Stop

    return on_step


@pytest.mark.parametrize(
    ("model", "values"),
    [
        ("t5", {"format": "tokens", "max_steps": 300}),
        ("bart", {"format": "highlight_plain"}),
        ("bert", {"objective": "shared_bert"}),
        ("gpt2", {}),
        ("chat", {"max_steps": 60}),
    ],
)
def test_a_tiny_model_overfits_and_then_generates(inputs, settings, tmp_path, model, values):
    few = inputs[:4]
    spec = settings(model, **{"max_steps": 100, "learning_rate": 1e-2} | values)
    trained = train_model(Splits(few * 900, few, few), spec, tmp_path, language="en")
    assert trained.validation["loss"] < trained.start["loss"] / 10
    assert trained.test["corpus_bleu4"] == pytest.approx(1)
    assert questions(tmp_path, few) == [source.references[0] for source in few]
    assert not (tmp_path / "checkpoints").exists()


def test_the_format_and_its_markers_are_kept_with_the_model(taught):
    assert json.loads((taught / "config.json").read_text())["qgeval"]["format"] == "boa_eoa"
    assert AutoTokenizer.from_pretrained(taught).tokenize("[BOA] Ana") == ["[BOA]", "Ana"]


def test_bert_is_shared_after_building_training_and_reloading(seen, settings, tiny, tmp_path):
    def unshared(network):
        encoder = {id(parameter) for parameter in network.encoder.parameters()}
        own = [name for name, p in network.decoder.named_parameters() if id(p) not in encoder]
        assert network.decoder.get_output_embeddings().weight is (
            network.encoder.get_input_embeddings().weight
        )
        assert any("crossattention" in name for name in own)
        return [name for name in own if "crossattention" not in name and "cls." not in name]

    assert unshared(Seq2SeqWriter(fetch(tiny["bert"]), from_bert=True).network) == []
    first, second = tmp_path / "first", tmp_path / "second"
    train_model(seen, settings("bert", objective="shared_bert", max_steps=2), first, language="en")
    assert unshared(load_network(fetch(str(first)), "AutoModelForSeq2SeqLM")) == []
    spec = settings(first, objective="self_critical", reward="chrf", max_steps=2)
    train_model(seen, spec, second, language="en")
    plain = AutoModelForSeq2SeqLM.from_pretrained(second)
    for name, parameter in plain.decoder.bert.named_parameters():
        if "crossattention" not in name:
            assert parameter.equal(plain.encoder.get_parameter(name))


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_self_critical_training_improves_its_reward(
    seen, settings, taught, own_metric, tmp_path, lower_is_better
):
    own_metric(
        lambda case: float(case.question.startswith("Where") != lower_is_better),
        lower_is_better=lower_is_better,
    )
    spec = settings(
        taught, objective="self_critical", reward="own", max_steps=15, learning_rate=5e-3
    )
    trained = train_model(replace(seen, train=seen.train * 15), spec, tmp_path, language="en")
    assert trained.validation["reward"] >= trained.start["reward"] + 0.3
    assert all(question.startswith("Where") for question in questions(tmp_path, seen.test))


def test_a_constant_reward_changes_nothing(seen, settings, taught, own_metric, tmp_path):
    own_metric(lambda case: 0.7)
    spec = settings(
        taught, objective="self_critical", reward="own", epochs=3, learning_rate=0.1, kl_weight=0
    )
    train_model(seen, spec, tmp_path, language="en")
    assert_same_weights(tmp_path, taught)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"objective": "self_critical", "reward": "chrf", "precision": "bf16"},
        {"model": "bert", "objective": "shared_bert"},
        {"model": "bert", "objective": "ca_rel"},
        {"model": "chat", "lora": 2, "format": "answer_context"},
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(seen, settings, taught, tmp_path, values):
    short = {"max_steps": 8, "batch_size": 2, "accumulation": 2, "checkpoint_steps": 2}
    spec = settings(
        **{"model": taught, "learning_rate": 1e-2, "evaluation_size": 4} | short | values
    )
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    expected = train_model(seen, spec, whole, language="en")
    for step in (1, 5, 8):
        with pytest.raises(Stop):
            train_model(seen, spec, broken, language="en", on_step=stop_at(step))
    # What a kill during a write leaves behind.
    (broken / "checkpoints" / "partial").mkdir()
    (broken / "checkpoints" / "partial" / "optimizer.bin").write_bytes(b"half")
    points = []
    assert train_model(seen, spec, broken, language="en", on_point=points.append) == expected
    assert points[0].step == 7
    assert_same_weights(broken, whole)
    assert (broken / "curves.csv").read_text() == (whole / "curves.csv").read_text()
    assert train_model(seen, spec, broken, language="en", on_step=stop_at(1)) == expected


def test_the_epoch_with_the_lowest_validation_loss_is_kept(inputs, settings, tmp_path):
    other = [replace(source, references=("Oslo Oslo Oslo Oslo",)) for source in inputs[6:]]
    splits, points = Splits(inputs[:4], other, other), []
    spec = settings(epochs=8, learning_rate=2e-2)
    trained = train_model(splits, spec, tmp_path, language="en", on_point=points.append)
    losses = {p.step: p.value for p in points if p.name == "validation_loss" and p.step}
    assert list(losses) == list(range(1, 9))
    assert trained.best_step == min(losses, key=losses.get) < 8
    assert trained.test["loss"] == pytest.approx(min(losses.values()))


def test_another_run_never_takes_over_a_folder(seen, settings, taught, tiny, tmp_path):
    spec = settings(max_steps=3, checkpoint_steps=1)
    with pytest.raises(Stop):
        train_model(seen, spec, tmp_path, language="en", on_step=stop_at(2))
    for splits, other, folder in [
        (seen, settings(max_steps=3, seed=1), tmp_path),
        (replace(seen, train=seen.train[1:]), spec, tmp_path),
        (seen, spec, taught),
    ]:
        with pytest.raises(QgevalError, match="other settings, models or data"):
            train_model(splits, other, folder, language="en")
    with pytest.raises(QgevalError, match="already holds a model"):
        train_model(seen, spec, Path(tiny["bart"]), language="en")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"model": "bert"}, "Use the objective shared_bert"),
        ({"objective": "shared_bert"}, "starts from a BERT"),
        ({"objective": "c_rel"}, "starts from a BERT-like"),
        ({"model": "bart", "max_input_tokens": 512}, "at most 64 tokens"),
        ({"model": "gpt2", "max_input_tokens": 60}, "at most 64 tokens, the prompt and"),
        ({"metrics": "own"}, "own cannot be tracked"),
        ({"format": "instruction"}, "does not cover this script"),
        (
            {"objective": "self_critical", "reward": "own", "format": "answer_context"},
            "own cannot serve as a reward",
        ),
    ],
)
def test_what_cannot_work_is_refused_before_a_step(
    seen, settings, own_metric, tmp_path, values, message
):
    own_metric(lambda case: None)
    with pytest.raises(QgevalError, match=message):
        train_model(seen, settings(**values), tmp_path, language="en", on_step=stop_at(0))
    assert not list(tmp_path.iterdir())


def test_fp16_is_refused_on_a_cpu(seen, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(QgevalError, match="fp16 needs CUDA"):
        train_model(seen, settings(precision="fp16"), tmp_path, language="en")


def test_inputs_that_cannot_be_used_are_counted(seen, settings, tmp_path):
    first = seen.train[0]
    faulty = [replace(first, references=()), replace(first, answer="Zed", answer_start=None)]
    splits = replace(seen, train=[*seen.train, *faulty])
    assert train_model(splits, settings(max_steps=1), tmp_path, language="en").notes == {
        "it has no reference question": 1,
        "its answer is not in its passage": 1,
    }


def test_a_reward_that_needs_no_reference_trains_without_any(seen, settings, taught, tmp_path):
    bare = [replace(source, references=()) for source in seen.train]
    spec = settings(taught, objective="self_critical", reward="qss", max_steps=1)
    trained = train_model(Splits(bare, bare, bare), spec, tmp_path, language="en")
    assert set(trained.test) == {"qss", "reward"}


def test_mixed_precision_trains_the_decoder_and_leaves_the_reward_exact(
    seen, settings, taught, tiny, tmp_path
):
    models = {"reader": tiny["reader"]}
    rewarded = {"objective": "self_critical", "reward": "qa_loss", "reward_models": models}
    spec = settings(taught, **rewarded, precision="bf16", max_steps=1, learning_rate=1e-6)
    trained = train_model(seen, spec, tmp_path, language="en")
    before, after = weights(taught), weights(tmp_path)
    assert all(not before[name].equal(after[name]) for name in before if ".wo." in name)
    items = map(Item, seen.test, "s" * 12, questions(tmp_path, seen.test))
    scores = Scorer(spec.scoring("en")).score(list(items))["qa_loss"]
    assert trained.test["qa_loss"] == pytest.approx(sum(s.value for s in scores) / 12, rel=1e-4)


def test_tracked_metrics_and_samples_are_those_of_generating_and_scoring(
    seen, settings, taught, tmp_path
):
    validation = [*seen.validation, replace(seen.validation[0], input_id="bare", references=())]
    rewarded = {"objective": "self_critical", "reward": "length", "learning_rate": 1e-2}
    spec, points = settings(taught, **rewarded, metrics="rouge_l, length", epochs=2), []
    splits = replace(seen, validation=validation)
    trained = train_model(splits, spec, tmp_path, language="en", on_point=points.append)
    assert [point.epoch for point in points if point.name == "validation_rouge_l"] == [0, 1, 2]
    assert (tmp_path / "curves.pdf").read_bytes().startswith(b"%PDF")
    for folder, figures, side in [
        (taught, trained.start, "before"),
        (tmp_path, trained.validation, "after"),
    ]:
        asked = questions(folder, seen.validation)
        items = list(map(Item, seen.validation, "s" * 12, asked))
        scores = Scorer(spec.scoring_of(["rouge_l"], "en")).score(items)["rouge_l"]
        assert figures["rouge_l"] == pytest.approx(sum(score.value for score in scores) / 12)
        assert figures["rouge_l_unscored"] == 1
        by_answer = {item.input.answer: item.question for item in items}
        shown = [getattr(sample, side) for sample in trained.samples]
        assert shown == [by_answer[sample.answer] for sample in trained.samples]
        assert len(shown) == 6

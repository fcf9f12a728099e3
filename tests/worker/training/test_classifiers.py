from dataclasses import replace

import pytest

from qgeval.errors import QgevalError
from qgeval.specs.scoring import ScoringSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.records import Item
from worker.metrics.scoring import Scorer
from worker.training import train
from worker.training.pairs import read_pairs, sample_pairs, split_pairs
from worker.training.run import train_model


@pytest.mark.parametrize("role", ["c_rel", "ca_rel", "caq_rel", "qpp"])
def test_each_fitting_question_has_a_negative_from_another_input(inputs, role):
    inputs = [replace(s, references=(*s.references, f"{s.references[0]} .")) for s in inputs]
    owners = {question: source for source in inputs for question in source.references}
    pairs = sample_pairs(inputs, role, 0)
    assert pairs == sample_pairs(inputs, role, 0) != sample_pairs(inputs, role, 1)
    assert [pair.label for pair in pairs] == [True, False] * (len(pairs) // 2) != []
    assert all((owners[pair.question] is pair.source) == pair.label for pair in pairs)
    # A question on another answer of the same passage still suits that passage.
    near = [p for p in pairs if not p.label and owners[p.question].context == p.source.context]
    assert bool(near) == (role != "c_rel")


def test_caq_rel_does_not_learn_from_copies_alone(inputs):
    positives = [pair for pair in sample_pairs(inputs * 10, "caq_rel", 0) if pair.label]
    assert 0 < sum(pair.question == pair.reference for pair in positives) < len(positives) / 2


def test_no_question_of_a_pairs_file_is_in_two_splits(tmp_path):
    rows = [f"q{n},q{n + step},{step % 2}" for n in range(0, 90, 3) for step in (1, 2)]
    (file := tmp_path / "pairs.csv").write_text(
        "\n".join(["question1,question2,is_duplicate", *rows])
    )
    parts = split_pairs(read_pairs(file), 0)
    assert [len(part) for part in parts] == [48, 6, 6]
    asked = [{text for p in part for text in (p.question, p.reference)} for part in parts]
    assert sum(map(len, asked)) == 90


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a,b,1", "both paraphrases"), ("a,,1", "two questions"), ("a,b,maybe", "label")],
)
def test_faulty_pairs_are_refused(tmp_path, rows, message):
    (file := tmp_path / "pairs.csv").write_text(f"question1,question2,label\n{rows}\n")
    with pytest.raises(QgevalError, match=message):
        read_pairs(file)


def scores(role, folder, items):
    settings = ScoringSettings(metrics=role, models={role: str(folder)})
    return [score.value for score in Scorer(settings, cache=False).score(items)[role]]


@pytest.mark.parametrize("role", ["c_rel", "ca_rel", "caq_rel"])
def test_a_relevance_classifier_learns_and_then_serves_as_metric_and_reward(
    inputs, settings, taught, tmp_path, role
):
    few, folder = inputs[:4], tmp_path / role
    spec = settings("bert", objective=role, max_steps=400, learning_rate=2e-3)
    train_model(Splits(few * 600, few, few), spec, folder, language="en")
    own = [Item(source, "s", source.references[0]) for source in few]
    swapped = [replace(item, question=o.question) for item, o in zip(own, own[::-1], strict=True)]
    assert min(scores(role, folder, own)) > 0.5 > max(scores(role, folder, swapped))
    assert scores(role, folder, [replace(own[0], question=" ")]) == [None]
    with pytest.raises(QgevalError, match="not a classifier for qpp"):
        scores("qpp", folder, own)
    models = {role: str(folder)}
    spec = settings(taught, objective="self_critical", reward=role, reward_models=models, epochs=1)
    trained = train_model(Splits(few, few, few), spec, tmp_path / "generator", language="en")
    assert 0 < trained.test["reward"] == trained.test[role] < 1


def test_qpp_learns_from_a_file_of_pairs(inputs, tiny, tmp_path):
    # A paraphrase here is any question with the reference's question word.
    endings = [f"{first.answer} {second.answer} ?" for first in inputs for second in inputs]
    rows = [
        f"{ours} lives {ending},Who does {ending},{int(ours == 'Who')}"
        for ending in endings
        for ours in ("Who", "Where")
    ]
    (file := tmp_path / "pairs.csv").write_text("\n".join(["question1,question2,label", *rows]))
    options = {"model": tiny["bert"], "objective": "qpp", "learning_rate": 3e-3}
    assert train.train(pairs=file, out=tmp_path / "qpp", **options).trained.test["accuracy"] == 1
    source = replace(inputs[0], references=("Who does Ana Porto ?",))
    items = [Item(source, "s", f"{word} lives Ana Porto ?") for word in ("Who", "Where")]
    same, other = scores("qpp", tmp_path / "qpp", items)
    assert same > 0.5 > other


def test_a_classifier_without_a_default_must_be_named():
    with pytest.raises(QgevalError, match="c_rel has no default model"):
        ScoringSettings.parse({"metrics": "c_rel"})

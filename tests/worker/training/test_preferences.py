"""DPO: its loss against TRL's and against the formula, and what a run reports."""

import json
from math import log

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from scipy import stats

from harness import tiny_dpo
from qgeval.cli.train import train as train_command
from qgeval.errors import QgevalError
from qgeval.splits.inputs import Splits
from qgeval.tables.inputs import read_inputs
from qgeval.tables.preferences import JudgedInput, Preference, judged
from qgeval.tables.writing import write_csv, write_table
from tests.worker.training.conftest import NAMES, PLACES
from tests.worker.training.test_gradients import gradient, log_probability
from tests.worker.training.test_run import Stop, assert_same_weights, stop_at
from worker.training.preference_rates import preference_rates
from worker.training.preference_task import PreferenceTask
from worker.training.run import train_model
from worker.training.train import train

# TRL 1.21.0, by `python benchmarks/training_dpo.py losses`.
TRL_LOSSES = [0.69314718, 0.60251868, 0.53706259, 0.47833976, 0.42408031]
DPO = {"objective": "dpo", "format": "answer_context"}


@pytest.fixture(scope="module")
def pairs(inputs):
    """Each reference is chosen over two other questions."""
    worse = ("Who ?", "Where does does live live ?")
    found = [judged(one, (Preference(one.references[0], text) for text in worse)) for one in inputs]
    return Splits(found, found, found)


@pytest.fixture
def rows():
    return [
        {"context": f"{name} lives in {place} .", "answer": name}
        | {"chosen": f"Who lives in {place} ?", "rejected": f"Where does {name} live ?"}
        for name in NAMES
        for place in PLACES
    ]


def test_the_losses_of_five_steps_equal_trls(settings, tmp_path):
    tiny_dpo.save_tiny_causal_model(tmp_path / "start")
    found = [
        JudgedInput(str(number), context, preferences=(Preference(*questions),))
        for number, (context, *questions) in enumerate(tiny_dpo.PAIRS)
    ]
    spec = settings(
        tmp_path / "start",
        objective="dpo",
        format="auto",
        template=tiny_dpo.TEMPLATE,
        max_steps=tiny_dpo.STEPS,
        learning_rate=tiny_dpo.LEARNING_RATE,
        beta=tiny_dpo.BETA,
    )
    points, splits = [], Splits(found, found, found)
    train_model(splits, spec, tmp_path / "out", language="en", on_point=points.append)
    losses = [point.value for point in points if point.name == "loss"]
    assert losses == pytest.approx(TRL_LOSSES, abs=1e-5)


@pytest.mark.parametrize("lora", [None, 2])
@pytest.mark.parametrize("model", ["t5", "bart", "gpt2", "chat"])
def test_the_loss_starts_at_ln_2(pairs, settings, model, lora):
    task = PreferenceTask(pairs, settings(model, **DPO, lora=lora), "en")
    batches = [task.examples[0][:5], task.examples[0][5:]]
    assert sum(loss.item() for loss, _ in task.losses(batches)) == pytest.approx(log(2), abs=1e-5)


def test_an_encoder_decoders_gradient_follows_the_formula(pairs, settings):
    spec = settings(**DPO, beta=0.5, cross_entropy_weight=0.25)
    task, start = (PreferenceTask(pairs, spec, "en") for _ in range(2))
    torch.manual_seed(0)
    for parameter in task.network.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    batch = task.examples[0]
    ours = gradient(task.network, (loss for loss, _ in task.losses([batch[:7], batch[7:]])))

    def gain(pair, place):
        ids = pair.questions[place]
        return log_probability(task, pair, ids) - log_probability(start, pair, ids).detach()

    margins = torch.stack([gain(pair, pair.chosen) - gain(pair, pair.rejected) for pair in batch])
    chosen = [(pair, pair.questions[pair.chosen]) for pair in batch]
    entropy = -sum(log_probability(task, *one) for one in chosen) / sum(len(c[1]) for c in chosen)
    expected = 0.75 * -(0.5 * margins).sigmoid().log().mean() + 0.25 * entropy
    torch.testing.assert_close(ours, gradient(task.network, [expected]))


def test_a_prompt_is_read_once_a_step_and_once_by_the_starting_model(pairs, settings):
    task = PreferenceTask(pairs, settings("gpt2", **DPO, lora=2), "en")
    batch, read = task.examples[0][:2], []
    task.network.transformer.wte.register_forward_hook(lambda _, ids, __: read.append(ids[0].shape))
    for _ in range(3):
        list(task.losses([batch]))
    assert read[::2] == [(1, len(batch[0].prompt) - 1)] * 4
    assert [shape[0] for shape in read[1::2]] == [3] * 4


@pytest.mark.parametrize("values", [{"model": "t5"}, {"model": "chat", "lora": 2}])
def test_a_resumed_run_equals_an_unbroken_one(pairs, settings, tmp_path, values):
    spec = settings(**values, **DPO, max_steps=6, batch_size=8, checkpoint_steps=4)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    expected = train_model(pairs, spec, whole, language="en")
    with pytest.raises(Stop):
        train_model(pairs, spec, broken, language="en", on_step=stop_at(5))
    assert train_model(pairs, spec, broken, language="en") == expected
    assert_same_weights(broken, whole)


def test_the_command_learns_a_preference_that_holds_on_other_passages(rows, tiny, tmp_path):
    reversed_rows = [row | {"chosen": row["rejected"], "rejected": row["chosen"]} for row in rows]
    write_table([row | {"prompt": "unread"} for row in reversed_rows], tmp_path / "pairs.jsonl")
    options = "--objective dpo --format answer_context --max-question-tokens 8 --epochs 3"
    options += " --max-input-tokens 32 --learning-rate 0.01 --metrics length"
    arguments = [tmp_path / "pairs.jsonl", "--model", tiny["gpt2"], "--out", tmp_path / "out"]
    result = CliRunner().invoke(
        train_command, [*map(str, arguments), *options.split()], catch_exceptions=False
    )
    record = json.loads((tmp_path / "out" / "training.json").read_text())["result"]
    rates = record["preference"]
    assert (rates["pairs"], rates["passages"], rates["after"]["value"]) == (4, 4, 1)
    assert rates["gain"]["value"] == 1 - rates["before"]["value"] > 0
    assert 0 < rates["after"]["low"] < 0.6
    assert f"after training: 1.000 [{rates['after']['low']:.3f}, 1.000]" in result.output
    assert (record["start"]["reward_accuracy"], record["test"]["reward_accuracy"]) == (0.5, 1)
    assert "length" in record["test"]
    assert len(list(read_inputs(tmp_path / "out" / "test.csv"))) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: {"context": row["context"], "question": "Who ?"}, 'no "chosen" column'),
        (lambda row: row | {"rejected": " "}, "row 2: a pair needs a chosen and a rejected"),
        (lambda row: row | {"rejected": row["chosen"]}, "no pair of two different questions"),
        (lambda row: row | {"context": "Ana lives ."}, "at least 3 passages"),
        (lambda row: row | {"chosen": "Unknown ?", "rejected": "Words ?"}, "two questions alike"),
    ],
)
def test_preferences_that_cannot_work_are_refused(rows, tiny, tmp_path, change, message):
    write_csv(map(change, rows), tmp_path / "pairs.csv")
    with pytest.raises(QgevalError, match=message):
        train(tmp_path / "pairs.csv", model=tiny["t5"], out=tmp_path / "out", **DPO)


def test_ties_count_half_and_one_passage_gives_no_interval():
    rates = preference_rates([0, -1, 2, -3], [1, 1, 1, 0], ["One passage.", "one passage"] * 2)
    assert (rates.before.value, rates.after.value, rates.gain.value) == (0.375, 0.875, 0.5)
    assert (rates.passages, rates.gain.low) == (1, None)


@pytest.mark.parametrize("won", [0, 60, 200])
def test_with_one_pair_on_each_passage_a_share_has_the_exact_binomial_interval(won):
    margins = [1] * won + [-1] * (200 - won)
    share = preference_rates(margins, margins, list(map(str, range(200)))).after
    exact = stats.binomtest(won, 200).proportion_ci()
    assert (share.low, share.high) == pytest.approx(tuple(exact), abs=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0.5, 1])
def test_the_intervals_cover_when_pairs_on_a_passage_go_together(spread):
    rng, covered = np.random.default_rng(0), []
    for _ in range(500):
        passages = np.repeat(np.arange(8), rng.integers(3, 40, 8))
        shared = rng.normal(size=len(passages))
        before, after = (shared + rng.normal(0, spread, 8)[passages] for _ in range(2))
        rates = preference_rates(before, after, list(map(str, passages)))
        covered.append(
            [rates.after.low <= 0.5 <= rates.after.high, rates.gain.low <= 0 <= rates.gain.high]
        )
    assert (np.mean(covered, axis=0) >= 0.93).all()

"""Each objective's gradient against its formula, written out with transformers' own loss."""

from dataclasses import replace

import pytest
import torch
from torch.distributions import Categorical, kl_divergence

from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Item
from worker.metrics.scoring import Scorer
from worker.training import decoding, generator_task
from worker.training.generator_task import GeneratorTask


def gradient(network, losses):
    network.zero_grad()
    for loss in losses:
        if loss.requires_grad:
            loss.backward()
    return torch.cat([p.grad.flatten() for p in network.parameters() if p.grad is not None])


def log_probability(task, example, ids):
    output = task.network(input_ids=torch.tensor([example.prompt]), labels=torch.tensor([ids]))
    return -output.loss * len(ids)


def cross_entropy(task, batch):
    total = sum(log_probability(task, example, example.target) for example in batch)
    return -total / sum(len(example.target) for example in batch)


def policy_loss(task, batch, written, scoring, weights):
    items = [
        Item(example.source, "s", task.writer.text(ids))
        for example, ids in zip(2 * batch, written, strict=True)
    ]
    scores = Scorer(scoring, cache=False).score(items)
    rewards = sum(
        weight * torch.tensor([score.value or 0.0 for score in scores[name]])
        for name, weight in weights.items()
    )
    greedy, sampled = rewards.chunk(2)
    samples = zip(batch, written[len(batch) :], strict=True)
    likelihoods = torch.stack([log_probability(task, *sample) for sample in samples])
    assert (sampled != greedy).any()
    return -((sampled - greedy) * likelihoods).mean()


@pytest.fixture
def written(monkeypatch):
    """The greedy and the sampled questions of the last batch."""
    found = []

    def decode(*args, **options):
        found[:] = decoding.decode(*args, **options)
        return found

    monkeypatch.setattr(generator_task, "decode", decode)
    torch.manual_seed(0)
    return found


@pytest.mark.parametrize("sizes", [[12], [5, 7]])
def test_teacher_forcing_is_cross_entropy_however_it_is_accumulated(seen, settings, sizes):
    task = GeneratorTask(seen, settings(), "en")
    task.network.eval().train = lambda mode: None
    batch = task.examples[0]
    batches = [batch[: sizes[0]], batch[sizes[0] :]][: len(sizes)]
    ours = gradient(task.network, (loss for loss, _ in task.losses(batches)))
    torch.testing.assert_close(ours, gradient(task.network, [cross_entropy(task, batch)]))


@pytest.mark.parametrize("share", [0, 0.25])
def test_self_critical_follows_the_formula(seen, settings, taught, written, share):
    spec = settings(
        taught,
        objective="self_critical",
        reward="chrf=0.7,rouge_l=0.3",
        cross_entropy_weight=share,
        kl_weight=0,
    )
    task = GeneratorTask(seen, spec, "en")
    batch = task.examples[0]
    ours = gradient(task.network, (loss for loss, _ in task.losses([batch])))
    scoring = ScoringSettings(metrics="chrf,rouge_l")
    policy = policy_loss(task, batch, written, scoring, {"chrf": 0.7, "rouge_l": 0.3})
    expected = (1 - share) * policy + share * cross_entropy(task, batch)
    torch.testing.assert_close(ours, gradient(task.network, [expected]))


def test_biswas_adds_both_rewards_as_a_policy_gradient(seen, settings, taught, tiny, written):
    models = {"reader": tiny["reader"]}
    # Short passages in which a question's n-grams can occur.
    inputs = [
        replace(source, context=f"{source.answer} Who lives in {place}", answer_start=0)
        for source in seen.train[:2]
        for place in ("Porto", "Cairo", "Lima", "Oslo", "Rabat", "Faro")
    ]
    seen = replace(seen, train=inputs * 3)
    task = GeneratorTask(seen, settings(taught, objective="biswas", reward_models=models), "en")
    batch = task.examples[0]
    ours = gradient(task.network, (loss for loss, _ in task.losses([batch])))
    scoring = ScoringSettings(metrics="qss,anss", models=models)
    policy = policy_loss(task, batch, written, scoring, {"qss": 0.3, "anss": 0.3})
    torch.testing.assert_close(ours, gradient(task.network, [policy + cross_entropy(task, batch)]))
    with torch.no_grad():
        assert {"bleu_q", "bleu_a", "qss", "anss"} <= set(task.evaluate(batch, lambda: None))


def test_an_input_is_encoded_once_and_a_repeated_question_scored_once(
    seen, settings, taught, own_metric, written
):
    scored = own_metric(lambda case: len(case.question) / 100)
    task = GeneratorTask(
        seen, settings(taught, objective="self_critical", reward="own", kl_weight=0), "en"
    )
    encoded = []
    task.network.encoder.register_forward_hook(lambda _, __, out: encoded.extend(out[0]))
    scored.clear()
    list(task.losses([task.examples[0]]))
    assert len(encoded) == 12
    assert len(scored) == len({task.writer.text(ids) for ids in written}) < 24


def test_greedy_questions_are_those_of_transformers_beside_samples(seen, settings, taught):
    task = GeneratorTask(seen, settings(taught), "en")
    prompts = [example.prompt for example in task.examples[0]]
    batch = task.writer.continuation(task.writer.read(prompts))
    ours = decoding.decode(batch, task.writer.end_ids, 8, sample=True)
    theirs = [task.network.generate(torch.tensor([ids]), max_new_tokens=8) for ids in prompts]
    assert ours[:12] == [row[0, 1:].tolist() for row in theirs]


def test_samples_come_as_often_as_their_probability_says(seen, settings, taught):
    task = GeneratorTask(seen, settings(taught), "en")
    example = task.examples[0][0]
    torch.manual_seed(0)
    states = task.writer.read([example.prompt]) * 1000
    samples = decoding.decode(
        task.writer.continuation(states), task.writer.end_ids, 8, sample=True
    )[1000:]
    commonest = max(samples, key=samples.count)
    expected = log_probability(task, example, commonest).exp().item()
    assert samples.count(commonest) / 1000 == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("lora", [None, 2])
def test_the_kl_penalty_is_the_divergence_from_the_starting_model(
    seen, settings, taught, own_metric, written, lora
):
    own_metric(lambda case: 0.5)
    spec = settings(taught, objective="self_critical", reward="own", kl_weight=0.3, lora=lora)
    task, start = GeneratorTask(seen, spec, "en"), GeneratorTask(seen, settings(taught), "en")
    batch = task.examples[0]
    assert next(task.losses([batch]))[1]["kl"] == pytest.approx(0, abs=1e-6)
    for parameter in filter(lambda one: one.requires_grad, task.network.parameters()):
        parameter.data += 0.05 * torch.randn_like(parameter)
    ours = gradient(task.network, (loss for loss, _ in task.losses([batch])))

    def predictions(network, example, ids):
        output = network(input_ids=torch.tensor([example.prompt]), labels=torch.tensor([ids]))
        return Categorical(logits=output.logits)

    divergences = [
        kl_divergence(predictions(task.network, *sample), predictions(start.network, *sample)).sum()
        for sample in zip(batch, written[len(batch) :], strict=True)
    ]
    assert sum(divergences) > 0.1
    torch.testing.assert_close(ours, gradient(task.network, [0.3 * sum(divergences) / len(batch)]))

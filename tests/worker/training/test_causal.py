"""Causal and chat models, and LoRA, against transformers' own loss and generation."""

import json

import pytest
import torch
import transformers
from safetensors.torch import load_file

from qgeval.specs.generation import GenerationSettings
from tests.worker.training.conftest import SPECIAL, WORDS, tiny_tokenizer
from tests.worker.training.test_gradients import gradient
from tests.worker.training.test_run import Stop, questions, stop_at, weights
from worker.generation.prompts import choose_prompter
from worker.runtime.generator import load_text_model
from worker.runtime.hub import fetch
from worker.training.causal_writer import CausalWriter
from worker.training.decoding import decode
from worker.training.generator_task import GeneratorTask
from worker.training.run import train_model
from worker.training.writer import log_likelihoods

SIZES = {
    "vocab_size": len(SPECIAL + WORDS), "hidden_size": 16, "intermediate_size": 16,
    "num_hidden_layers": 2, "num_attention_heads": 2, "num_key_value_heads": 1,
    "initializer_range": 0.3, "eos_token_id": 1, "bos_token_id": 3, "pad_token_id": 0,
}  # fmt: skip
OTHER_FAMILIES = {
    # A window shorter than the prompts, and capped logits.
    "gemma2": {"sliding_window": 4, "head_dim": 8, "final_logit_softcapping": 2.0},
    # A convolution, whose state cannot be shared.
    "lfm2": {"layer_types": ["conv", "full_attention"]},
}


def log_probability(network, prompt, target):
    labels = torch.tensor([[-100] * len(prompt) + target])
    return -network(torch.tensor([[*prompt, *target]]), labels=labels).loss * len(target)


@pytest.fixture(params=["gpt2", "chat", *OTHER_FAMILIES])
def writer(request, tiny, tmp_path):
    if request.param in tiny:
        return CausalWriter(fetch(tiny[request.param]))
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        request.param, **SIZES, **OTHER_FAMILIES[request.param]
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    tiny_tokenizer("$A", eos_token="</s>").save_pretrained(tmp_path)
    return CausalWriter(fetch(str(tmp_path)))


PROMPTS = [[4, 5, 6, 7, 8, 9, 10, 11], [12, 13, 14], [9, 8, 7, 6, 5]]


@pytest.mark.parametrize("rows", [[0, 1, 2], [1, 0, 1, 2, 0]], ids=["own", "shared"])
def test_likelihoods_and_gradients_are_those_of_whole_texts(writer, rows):
    prompts = [PROMPTS[row] for row in rows]
    targets = [[*range(15, 15 + length), 1] for length in range(len(rows))]
    ours = log_likelihoods(writer.logits(writer.read(prompts), targets), targets)
    examples = zip(prompts, targets, strict=True)
    theirs = torch.stack([log_probability(writer.network, *example) for example in examples])
    torch.testing.assert_close(ours, theirs)
    gradients = [gradient(writer.network, [values.sum()]) for values in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_greedy_questions_are_those_of_transformers_beside_samples(writer):
    torch.manual_seed(0)
    ours = decode(writer.continuation(writer.read(PROMPTS)), writer.end_ids, 8, sample=True)
    for prompt, question in zip(PROMPTS, ours, strict=False):
        theirs = writer.network.generate(torch.tensor([prompt]), max_new_tokens=8)
        assert question == theirs[0, len(prompt) :].tolist()


def test_a_reply_ends_with_the_token_that_the_chat_template_writes(tiny, tmp_path):
    network = transformers.AutoModelForCausalLM.from_pretrained(tiny["chat"])
    network.generation_config.eos_token_id = [2, 1]
    network.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny["chat"]).save_pretrained(tmp_path)
    assert CausalWriter(fetch(str(tmp_path))).end == 1


@pytest.mark.parametrize(("model", "cue"), [("gpt2", "\nQ:\n"), ("chat", None)])
def test_generation_gives_the_prompt_that_was_learned(seen, settings, tmp_path, model, cue):
    spec = settings(model, max_steps=1)
    train_model(seen, spec, tmp_path, language="en")
    assert json.loads((tmp_path / "config.json").read_text())["qgeval"].get("cue") == cue
    example = GeneratorTask(seen, spec, "en").examples[0][0]
    generator = load_text_model(str(tmp_path), samples=True)
    prompter = choose_prompter(GenerationSettings(model=str(tmp_path)), generator, "en")
    assert generator.encode(prompter.prompt(example.source, bool)) == list(example.prompt)


@pytest.mark.parametrize("model", ["t5", "gpt2", "chat"])
def test_lora_changes_only_linear_layers_and_saves_a_plain_model(
    seen, settings, tiny, tmp_path, model
):
    spec = settings(
        model, format="answer_context", lora=2, max_steps=6, checkpoint_steps=4, learning_rate=0.01
    )
    with pytest.raises(Stop):
        train_model(seen, spec, tmp_path, language="en", on_step=stop_at(5))
    (checkpoint,) = tmp_path.glob("checkpoints/step-*/pytorch_model.bin")
    assert all("lora_" in name for name in torch.load(checkpoint))
    trained = train_model(seen, spec, tmp_path, language="en")
    assert trained.validation["loss"] < trained.start["loss"]

    before, after = weights(tiny[model]), load_file(tmp_path / "model.safetensors")
    assert before.keys() == after.keys()
    changed = [name for name in before if not before[name].equal(after[name])]
    ranks = {torch.linalg.matrix_rank(after[n] - before[n], atol=1e-5).item() for n in changed}
    assert ranks == {2}
    assert not any(word in name for name in changed for word in ("emb", "wte", "shared", "head"))
    reloaded = GeneratorTask(seen, settings(tmp_path, format="auto"), "en")
    with torch.no_grad():
        loss = reloaded.evaluate(reloaded.examples[2], lambda: None)["loss"]
    assert loss == pytest.approx(trained.test["loss"], rel=1e-4)


@pytest.mark.parametrize(("model", "lora"), [("gpt2", None), ("chat", 4)])
def test_self_critical_training_improves_a_causal_models_reward(
    seen, settings, own_metric, tmp_path, model, lora
):
    own_metric(lambda case: case.question.split().count("Where") / 8)
    rewarded = {"objective": "self_critical", "reward": "own", "kl_weight": 0.001, "lora": lora}
    spec = settings(model, format="answer_context", **rewarded, epochs=1, learning_rate=1e-2)
    splits = type(seen)(seen.train * 25, seen.validation, seen.test)
    trained = train_model(splits, spec, tmp_path, language="en")
    assert trained.validation["reward"] >= trained.start["reward"] + 0.3
    assert all("Where" in question for question in questions(tmp_path, seen.test))

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

import qgeval
from harness import plain_metrics
from harness.plain_judge import CHAT_MODEL, plain_probabilities, prompts_for
from qgeval.specs.scoring import ScoringSettings
from tests.worker.metrics.examples import FILLER, PASSAGE, item
from worker.metrics.judge.local import LocalJudge
from worker.metrics.scoring import Scorer
from worker.runtime.hub import fetch

ITEMS = [item("Who built the lighthouse?"), item("What blue is?")]


def settings_for(model, *criteria, **options):
    return ScoringSettings(metrics="judge", judge=str(model), criteria=criteria, **options)


def values(scores):
    return [score.value for row in zip(*scores.values(), strict=True) for score in row]


@pytest.fixture(scope="module", params=["llama", "phi3"])
def tiny_chat(request, tmp_path_factory):
    """Untrained, with a context of 400 tokens. Only the first kind shares what it reads."""
    folder = tmp_path_factory.mktemp(request.param)
    tokenizer = AutoTokenizer.from_pretrained(fetch(CHAT_MODEL).folder)
    config = AutoConfig.for_model(
        request.param,
        hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=400,
        initializer_range=0.5,
        vocab_size=len(tokenizer),
        pad_token_id=2,
        eos_token_id=2,
    )
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.mark.slow
def test_the_scores_are_those_of_a_plain_transformers_loop():
    settings = settings_for(CHAT_MODEL, "fluency", "relevance", judge_weighted=True)
    plain = plain_metrics.load(CHAT_MODEL, "AutoModelForCausalLM")
    shares = np.array(plain_probabilities(prompts_for(ITEMS, settings), *plain))
    scores, answers = Scorer(settings).scores_and_answers(ITEMS)
    assert values(scores) == pytest.approx(shares @ np.arange(1, 6), abs=1e-4)
    assert [int(one.response) for own in answers for one in own] == list(shares.argmax(axis=1) + 1)


@pytest.mark.slow
def test_an_encoder_decoder_gives_its_likeliest_point():
    name = "google/flan-t5-small"
    settings = settings_for(name, "relevance")
    tokenizer, model = plain_metrics.load(name, "AutoModelForSeq2SeqLM")
    expected = []
    for prompt in prompts_for(ITEMS, settings):
        inputs = tokenizer([prompt], return_tensors="pt")
        replies = [f"Score: {point}" for point in range(1, 6)]
        labels = tokenizer(replies, add_special_tokens=False, return_tensors="pt")["input_ids"]
        losses = [model(**inputs, labels=label[None]).loss.item() for label in labels]
        expected.append(np.argmin(losses) + 1)
    assert values(Scorer(settings).score(ITEMS)) == expected


def test_ten_is_told_from_one(tiny_chat):
    eleven = {"name": "fluency", "points": 11, "low": 0}
    settings = settings_for(tiny_chat, eleven, judge_weighted=True)
    tokenizer, model = plain_metrics.load(str(tiny_chat), "AutoModelForCausalLM")
    messages = [{"role": "user", "content": prompts_for(ITEMS[:1], settings)[0]}]
    text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    with torch.inference_mode():
        logits = model(**tokenizer(f"{text}Score: 1", return_tensors="pt")).logits[0, -2:]
    digits = tokenizer.convert_tokens_to_ids(list("0123456789"))
    first, second = logits.double().softmax(dim=-1)[:, digits].numpy()
    shares = np.array([*first, first[1] * second[0]])
    shares[1] -= shares[10]
    expected = shares @ np.arange(11) / shares.sum()
    assert values(Scorer(settings).score(ITEMS[:1])) == pytest.approx([expected], abs=1e-6)


def test_a_long_passage_is_cut_to_the_models_limit_and_a_rationale_kept(tiny_chat, monkeypatch):
    contexts = [PASSAGE, FILLER * 60 + PASSAGE, PASSAGE]
    questions = ["Who built it?", "Who built it?", "Who? " * 400]
    items = pd.DataFrame({"system": list("abc"), "context": contexts, "question": questions})
    options = {"judge": str(tiny_chat), "criteria": "fluency", "judge_rationale": True}
    answers = qgeval.score(items, metrics="judge", **options).answers
    assert list(answers["passage_cut"]) == [False, True, False]
    assert list(answers["rationale"] != "") == [True, True, False]
    assert "too long" in answers["note"][2]
    monkeypatch.delattr(LocalJudge, "_verdicts")
    assert qgeval.score(items[:2], metrics="judge", **options).answers.equals(answers[:2])

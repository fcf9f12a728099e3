from random import Random

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from worker.runtime import shared_prefixes
from worker.runtime.shared_prefixes import MASKABLE_MODELS, can_share, next_token_logits

SIZES = {
    "vocab_size": 8,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "pad_token_id": 0,
    "bos_token_id": 0,
    "eos_token_id": 0,
    "initializer_range": 0.5,
}
SLIDING = {
    "mistral": {"sliding_window": 4},
    "gemma2": {"sliding_window": 4},
    "gemma3_text": {"sliding_window": 4, "layer_types": ["sliding_attention", "full_attention"]},
}


def tiny(model_type):
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, **SIZES, **SLIDING.get(model_type, {}))
    return AutoModelForCausalLM.from_config(config).eval()


def branching_texts(seed):
    """Some are repeated, some start another, and some share nothing."""
    rng, texts = Random(seed), [()]
    for _ in range(25):
        stem = rng.choice(texts)[: rng.randrange(20)]
        texts.append((*stem, *rng.choices(range(1, 8), k=rng.randrange(not stem, 9))))
    return texts[1:]


@pytest.mark.parametrize(("seed", "model_type"), list(enumerate(MASKABLE_MODELS)))
def test_the_logits_are_those_of_one_pass_for_each_text(seed, model_type, monkeypatch):
    monkeypatch.setattr(shared_prefixes, "_BLOCK_TOKENS", 3 + seed)
    network, texts = tiny(model_type), branching_texts(seed)
    assert can_share(network.config)
    found = dict(next_token_logits(network, texts))
    assert set(found) == set(texts)
    for text in texts:
        expected = network(torch.tensor([text])).logits[0, -1]
        assert torch.allclose(found[text], expected, atol=1e-3)


def test_a_shared_token_is_read_once():
    network, texts, read = tiny("llama"), branching_texts(0), []
    network.get_input_embeddings().register_forward_pre_hook(
        lambda _, inputs: read.append(inputs[0].numel())
    )
    list(next_token_logits(network, texts))
    assert sum(read) == len({text[: end + 1] for text in texts for end in range(len(text))})


def test_recurrent_networks_and_stretched_positions_do_not_share():
    assert not can_share(AutoConfig.for_model("mamba"))
    stretched = {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}
    assert not can_share(AutoConfig.for_model("llama", rope_parameters=stretched))

"""A tiny causal model and a few pairs, on which DPO's losses are compared with TRL's."""

from pathlib import Path

import numpy as np

# Passage, chosen question, rejected question.
PAIRS = [
    ("Ana lives in Porto .", "Who lives in Porto ?", "Who ?"),
    ("Ana lives in Porto .", "Where does Ana live ?", "Who ?"),
    ("Omar lives in Cairo . Ana does not .", "Who lives in Cairo ?", "Where does Cairo live ?"),
    ("Omar does .", "Who does ?", "Who does not live in Porto ?"),
]
TEMPLATE = "{context} Question :"
STEPS, LEARNING_RATE, BETA = 5, 0.01, 0.2


def save_tiny_causal_model(folder: Path) -> None:
    """Its weights come from NumPy's legacy generator, whose numbers never change."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    text = " ".join([TEMPLATE, *(" ".join(pair) for pair in PAIRS)])
    words = ["<pad>", "</s>", "<unk>", *sorted(set(text.split()))]
    core = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=core, **special).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2}
    tokens = {"vocab_size": len(words), "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": None}
    network = LlamaForCausalLM(LlamaConfig(num_attention_heads=2, **sizes, **tokens))
    random = np.random.RandomState(0)
    for _, parameter in sorted(network.named_parameters()):
        parameter.data = torch.tensor(random.normal(0, 0.3, parameter.shape), dtype=torch.float32)
    network.save_pretrained(folder)

"""A judge as a plain transformers loop: one forward pass for each prompt."""

from collections.abc import Sequence
from typing import Any

from qgeval.judging.prompts import judge_prompt
from qgeval.judging.requests import Rivals, requests_about
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Item

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def prompts_for(items: Sequence[Item], settings: ScoringSettings) -> list[str]:
    """Each item's criteria in turn."""
    requests = (one for item in items for one in requests_about(item, settings, Rivals(())))
    return [judge_prompt(one.task, one.criteria, settings) for one in requests]


def plain_probabilities(prompts: Sequence[str], tokenizer: Any, model: Any) -> list[list[float]]:
    """Of the points 1 to 5 after "Score: ", for a tokeniser that gives a digit its own token."""
    import torch

    points = tokenizer.convert_tokens_to_ids(list("12345"))
    found = []
    for prompt in prompts:
        messages = [{"role": "user", "content": prompt}]
        text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        inputs = tokenizer(f"{text}Score: ", return_tensors="pt", add_special_tokens=False)
        with torch.inference_mode():
            logits = model(**inputs, logits_to_keep=1, use_cache=False).logits[0, -1]
        found.append(logits[points].softmax(dim=-1).tolist())
    return found

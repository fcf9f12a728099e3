"""Named entities, as a token classifier finds them."""

from collections.abc import Sequence
from typing import Any

from worker.runtime.hub import Checkpoint
from worker.runtime.loaded import keep_loaded
from worker.runtime.networks import load_network, load_tokenizer, max_length

_BATCH = 16


def named_entities(checkpoint: Checkpoint, texts: Sequence[str]) -> list[list[str]]:
    """Each text's entities as it spells them. The model reads as much as its limit allows."""
    if not texts:
        return []
    tagger = keep_loaded(checkpoint, "entities", lambda: _load(checkpoint))
    found = []
    for text, spans in zip(texts, tagger(list(texts), batch_size=_BATCH), strict=True):
        found.append([text[span["start"] : span["end"]].strip() for span in spans])
    return found


def _load(checkpoint: Checkpoint) -> Any:
    from transformers import pipeline

    network = load_network(checkpoint, "AutoModelForTokenClassification")
    tokenizer = load_tokenizer(checkpoint)
    tokenizer.model_max_length = max_length(tokenizer, network.config)
    return pipeline(
        "token-classification",
        model=network,
        tokenizer=tokenizer,
        device=network.device,
        # A word takes its first piece's label, so that no entity is a part of a word.
        aggregation_strategy="first",
    )

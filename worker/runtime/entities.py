"""Named entities, as a token classifier finds them."""

from collections.abc import Sequence
from typing import Any

from worker.runtime.hub import Checkpoint
from worker.runtime.loaded import keep_loaded
from worker.runtime.networks import load_network, load_tokenizer, max_length

_BATCH = 16
# MISC is mostly adjectives such as "Spanish", which texts on any subject share.
_NOT_NAMES = ("MISC", "DATE")


def named_entities(checkpoint: Checkpoint, texts: Sequence[str]) -> list[list[str]]:
    """Each text's entities as it spells them. The model reads as much as its limit allows."""
    if not texts:
        return []
    tagger = keep_loaded(checkpoint, "entities", lambda: _load(checkpoint))
    tagged = tagger(list(texts), batch_size=_BATCH)
    return [_names(text, pieces) for text, pieces in zip(texts, tagged, strict=True)]


def _names(text: str, pieces: Sequence[Any]) -> list[str]:
    spans: list[tuple[int, int]] = []
    for piece in pieces:
        if piece["entity_group"] in _NOT_NAMES:
            continue
        start = piece["start"]
        # Models break "U.N." and "Ban Ki-moon" at their punctuation.
        if spans and text[spans[-1][1] : start] in (".", "-"):
            start, _ = spans.pop()
        spans.append((start, piece["end"]))
    names = (text[start:end].strip() for start, end in spans)
    return [name for name in names if len(name) > 1]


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

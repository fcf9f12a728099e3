"""Running a causal model over many texts, reading each token that they share only once.

Sorted texts form a tree of tokens. The network reads that tree in blocks, with a mask that lets
a token see only those before it in its own text. The result is that of one pass for each text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import DynamicCache

Ids = tuple[int, ...]

# Networks that take any mask and any positions. Recurrent layers, for one, do not.
MASKABLE_MODELS = (
    *("gemma2", "gemma3_text", "gpt2", "gpt_neox", "granite", "llama"),
    *("mistral", "olmo2", "qwen2", "qwen3", "smollm3"),
)
# These encode a position by the length of the whole text.
_LENGTH_DEPENDENT_ROPE = ("dynamic", "longrope")
# Larger blocks spend more on attention that the mask then discards.
_BLOCK_TOKENS = 256


@dataclass
class _Block:
    # How many tokens of the block's first text have been read already.
    known: int
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    # The texts that end here, by the index of their last token.
    ends: dict[int, Ids] = field(default_factory=dict)


def can_share(config: Any) -> bool:
    rope = getattr(config, "rope_parameters", None) or {}
    is_maskable = config.model_type in MASKABLE_MODELS
    return is_maskable and rope.get("rope_type") not in _LENGTH_DEPENDENT_ROPE


def shared_length(text: Ids, other: Ids) -> int:
    """How many tokens both start with."""
    length = min(len(text), len(other))
    return next((place for place in range(length) if text[place] != other[place]), length)


@torch.inference_mode()
def next_token_logits(network: Any, texts: Sequence[Ids]) -> Iterator[tuple[Ids, Any]]:
    """Each distinct text, with the logits of the token that follows it."""
    cache: Any = DynamicCache()
    # Where the cache holds the text that was read last.
    latest = torch.arange(0, device=network.device)
    for block in _blocks(texts):
        for layer in cache.layers:
            layer.keys = layer.keys[:, :, latest[: block.known]]
            layer.values = layer.values[:, :, latest[: block.known]]
        positions = torch.tensor([*range(block.known), *block.positions], device=network.device)
        visible = _ancestors(positions, block.known)
        output = network(
            input_ids=torch.tensor([block.tokens], device=network.device),
            position_ids=positions[None, block.known :],
            attention_mask=_mask(network.config, visible, positions),
            cache=cache,
            use_cache=True,
            logits_to_keep=torch.tensor([*block.ends], dtype=torch.long, device=network.device),
        )
        latest = visible[-1].nonzero()[:, 0]
        yield from zip(block.ends.values(), output.logits[0], strict=True)


def _blocks(texts: Sequence[Ids]) -> Iterator[_Block]:
    """The tree's tokens, depth first."""
    block = _Block(known=0)
    previous: Ids = ()
    for text in sorted(set(texts)):
        for position in range(shared_length(previous, text), len(text)):
            if len(block.tokens) == _BLOCK_TOKENS:
                yield block
                block = _Block(known=position)
            block.tokens.append(text[position])
            block.positions.append(position)
        block.ends[len(block.tokens) - 1] = text
        previous = text
    if block.tokens:
        yield block


def _ancestors(positions: Any, known: int) -> Any:
    """For each new token, which tokens belong to its own text.

    In depth-first order, a branch lasts until the next token whose position is no later.
    """
    order = torch.arange(len(positions), device=positions.device)
    new = order[known:, None]
    closes_branch = (new > order) & (positions[known:, None] <= positions)
    return (new >= order) & (closes_branch.cumsum(dim=0) == 0)


def _mask(config: Any, visible: Any, positions: Any) -> Any:
    window = getattr(config, "sliding_window", None)
    if not window:
        return _additive(visible)
    is_near = positions[-len(visible) :, None] - positions < window
    sliding = _additive(visible & is_near)
    if not getattr(config, "layer_types", None):
        return sliding
    return {"full_attention": _additive(visible), "sliding_attention": sliding}


def _additive(visible: Any) -> Any:
    return torch.where(visible, 0.0, torch.finfo(torch.float32).min)[None, None]

"""A causal or chat model in training. It reads and writes with the code of generation."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from qgeval.errors import QgevalError
from worker.runtime.batching import length_batches
from worker.runtime.devices import device
from worker.runtime.generator_torch import TorchModel
from worker.runtime.generator_types import Decoding
from worker.runtime.hub import Checkpoint
from worker.runtime.networks import padded, padding_mask
from worker.training.decoding import Continuation, Ids
from worker.training.writer import GROUP_TOKENS, Writer

Prompt = tuple[int, ...]

# Recurrent and convolutional layers overwrite their cache, so no gradient flows through it.
_SHAREABLE_LAYERS = (DynamicLayer, DynamicSlidingWindowLayer)


class CausalWriter(Writer):
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._name = checkpoint.name
        self._model = model = TorchModel(checkpoint)
        self.network, self.tokenizer, self.config = model.network, model.tokenizer, model.config
        self.separator, self.chat = model.separator, model.chat
        self.continues_text = not model.chat
        self.pad = self.tokenizer.pad_token_id or 0
        self.end_ids = model.end_ids
        self.end = self._end_of_reply() if model.chat else model.end_ids[0]
        cache = DynamicCache(config=self.network.config)
        self._shares_prompts = all(type(layer) in _SHAREABLE_LAYERS for layer in cache.layers)

    def check_lengths(self, prompt_tokens: int, question_tokens: int) -> None:
        room = self._model.prompt_limit(Decoding(max_tokens=question_tokens))
        if prompt_tokens > room:
            raise QgevalError(
                f"{self._name} reads at most {room + question_tokens} tokens, the prompt and the "
                "question together: lower max_input_tokens or max_question_tokens."
            )

    def encode(self, prompt: str) -> Ids:
        return self._model.encode(prompt)

    def text(self, ids: Ids) -> str:
        return self._model.reply(ids, Decoding()).text

    def read(self, prompts: Sequence[Sequence[int]]) -> list[Prompt]:
        """The network reads a prompt later, in one pass with what follows it."""
        return [tuple(ids) for ids in prompts]

    def logits(self, states: Sequence[Prompt], targets: Sequence[Ids]) -> Tensor:
        rows_of: dict[Prompt, list[int]] = {}
        for row, prompt in enumerate(states):
            rows_of.setdefault(prompt, []).append(row)
        prompts = list(rows_of)
        found: dict[int, Tensor] = {}
        for group in length_batches([len(ids) for ids in prompts], GROUP_TOKENS[device()]):
            rows = [row for index in group for row in rows_of[prompts[index]]]
            own_prompts = [states[row] for row in rows]
            own_targets = [targets[row] for row in rows]
            if self._shares_prompts and len(rows) > len(group):
                logits = self._after_shared_prompts(own_prompts, own_targets)
            else:
                logits = self._after_own_prompts(own_prompts, own_targets)
            by_target = torch.split(logits, [len(ids) for ids in own_targets])
            found.update(zip(rows, by_target, strict=True))
        return torch.cat([found[row] for row in range(len(targets))])

    def continuation(self, states: Sequence[Prompt]) -> Continuation:
        return _Continuation(self.network, states, self.pad)

    def _after_own_prompts(self, prompts: list[Prompt], targets: list[Ids]) -> Tensor:
        examples = list(zip(prompts, targets, strict=True))
        rows = [[*prompt, *ids[:-1]] for prompt, ids in examples]
        wanted = padded([[0] * (len(prompt) - 1) + [1] * len(ids) for prompt, ids in examples])
        return self._logits_at(
            wanted,
            input_ids=padded(rows, self.pad),
            attention_mask=padding_mask(rows),
            use_cache=False,
        )

    def _after_shared_prompts(self, prompts: list[Prompt], targets: list[Ids]) -> Tensor:
        """Each prompt is read once. Its keys and values, with their gradient, serve its targets."""
        distinct = list(dict.fromkeys(prompts))
        # A prompt's last token goes with each target, since it predicts the target's first.
        batch = _Continuation(self.network, [prompt[:-1] for prompt in distinct], self.pad)
        batch.next_logits()
        batch.keep(torch.tensor([distinct.index(prompt) for prompt in prompts], device=device()))
        rows = [[prompt[-1], *ids[:-1]] for prompt, ids in zip(prompts, targets, strict=True)]
        batch.append(padded(rows, self.pad), padding_mask(rows))
        return self._logits_at(padding_mask(rows), **batch.inputs())

    def _logits_at(self, wanted: Tensor, **inputs: Any) -> Tensor:
        """The output layer is as wide as the vocabulary, so it gets only the wanted positions."""

        def select(layer: Any, given: tuple[Tensor]) -> Tensor:
            return given[0][wanted.bool()][None]

        with self.network.get_output_embeddings().register_forward_pre_hook(select):
            logits: Tensor = self.network(**inputs).logits
        return logits[0]

    def _end_of_reply(self) -> int:
        """Of several tokens that stop generation, the one that the chat template writes."""
        marker = "REPLY"
        messages = [{"role": "user", "content": "?"}, {"role": "assistant", "content": marker}]
        conversation = self.tokenizer.apply_chat_template(messages, tokenize=False)
        after = self.tokenizer.encode(conversation.rpartition(marker)[2], add_special_tokens=False)
        return next((token for token in after if token in self.end_ids), self.end_ids[0])


class _Continuation:
    def __init__(self, network: Any, prompts: Sequence[Prompt], pad: int) -> None:
        self._network = network
        # A row continues from the last column, so its padding goes on the left.
        self._tokens = padded([prompt[::-1] for prompt in prompts], pad).flip(1)
        self._mask = padding_mask(prompts).flip(1)
        self._cache: Any = None

    def inputs(self) -> dict[str, Any]:
        positions = (self._mask.cumsum(1) - 1).clamp_min(0)
        return {
            "input_ids": self._tokens,
            "attention_mask": self._mask,
            "position_ids": positions[:, -self._tokens.shape[1] :],
            "cache": self._cache,
            "use_cache": True,
        }

    def next_logits(self) -> Tensor:
        output = self._network(**self.inputs(), logits_to_keep=1)
        self._cache = output.cache
        logits: Tensor = output.logits
        return logits[:, -1]

    def keep(self, rows: Tensor) -> None:
        self._cache.reorder_cache(rows)
        self._mask = self._mask[rows]

    def append(self, tokens: Tensor, mask: Tensor | None = None) -> None:
        self._tokens = tokens
        self._mask = torch.cat([self._mask, torch.ones_like(tokens) if mask is None else mask], 1)

"""How likely an encoder-decoder finds a reply, where each has a prompt of its own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from qgeval.errors import QgevalError
from worker.runtime.batching import even_batches, length_batches, run_batches
from worker.runtime.devices import batches_at_once, engine_device, engine_threads
from worker.runtime.engine import on_engine
from worker.runtime.generator_memory import reuse_freed_memory
from worker.runtime.hub import Checkpoint
from worker.runtime.loaded import keep_loaded
from worker.runtime.networks import (
    describe,
    load_network,
    load_tokenizer,
    max_length,
    padded,
    padding_mask,
)

_BATCH_TOKENS = 1024

# A prompt's ids, and a reply.
Pair = tuple[list[int], str]


class ReplyModel(ABC):
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.tokenizer = load_tokenizer(checkpoint)
        self.max_length = max_length(self.tokenizer, describe(checkpoint))

    @abstractmethod
    def log_probabilities(self, pairs: Sequence[Pair]) -> list[list[float]]:
        """For each pair: of each of the reply's tokens, and of its end."""

    def _tokens(self, reply: str) -> list[str]:
        return list(self.tokenizer.tokenize(reply, verbose=False)[: self.max_length])


class _EngineReplies(ReplyModel):
    """Nearly all the work is encoding, which CTranslate2 does faster than torch."""

    def __init__(self, checkpoint: Checkpoint, folder: Path) -> None:
        import ctranslate2

        super().__init__(checkpoint)
        reuse_freed_memory()
        self._device = engine_device()
        self._engine = ctranslate2.Translator(
            str(folder), self._device, compute_type="float32", **engine_threads(self._device)
        )

    def log_probabilities(self, pairs: Sequence[Pair]) -> list[list[float]]:
        prompts = [self.tokenizer.convert_ids_to_tokens(prompt) for prompt, _ in pairs]
        replies = [self._tokens(reply) for _, reply in pairs]

        def run_batch(batch: list[int]) -> list[list[float]]:
            results = self._engine.score_batch(
                [prompts[i] for i in batch], [replies[i] for i in batch], max_input_length=0
            )
            return [result.log_probs for result in results]

        at_once = batches_at_once(self._device)
        batches = even_batches([len(prompt) for prompt in prompts], _BATCH_TOKENS, at_once)
        found = run_batches(run_batch, batches, at_once)
        return [found[index] for index in range(len(pairs))]


class _TorchReplies(ReplyModel):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self._network = load_network(checkpoint, "AutoModelForSeq2SeqLM")

    def log_probabilities(self, pairs: Sequence[Pair]) -> list[list[float]]:
        import torch

        found: dict[int, list[float]] = {}
        for batch in length_batches([len(prompt) for prompt, _ in pairs], _BATCH_TOKENS):
            prompts = [pairs[index][0] for index in batch]
            replies = [self._ids(pairs[index][1]) for index in batch]
            targets = padded(replies)
            with torch.inference_mode():
                output = self._network(
                    padded(prompts), padding_mask(prompts), labels=targets, use_cache=False
                )
                chosen = output.logits.log_softmax(dim=-1).gather(-1, targets[..., None])[..., 0]
            for index, reply, row in zip(batch, replies, chosen.tolist(), strict=True):
                found[index] = row[: len(reply)]
        return [found[index] for index in range(len(pairs))]

    def _ids(self, reply: str) -> list[int]:
        ids = self.tokenizer.convert_tokens_to_ids(self._tokens(reply))
        return [*ids, self.tokenizer.eos_token_id]


def load_replies(checkpoint: Checkpoint) -> ReplyModel:
    return keep_loaded(checkpoint, ReplyModel, lambda: _load(checkpoint))


def _load(checkpoint: Checkpoint) -> ReplyModel:
    if describe(checkpoint).model_type not in ("t5", "mt5"):
        raise QgevalError(
            f"The model {checkpoint.name} is not of the T5 family. "
            "Choose an instruction model such as google/flan-t5-base."
        )
    model = on_engine(
        checkpoint,
        partial(_EngineReplies, checkpoint),
        lambda model: model.log_probabilities([(model.tokenizer.encode("Hello"), "Hello")]),
    )
    return model or _TorchReplies(checkpoint)

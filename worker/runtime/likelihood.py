"""How likely a language model finds a text."""

from collections.abc import Sequence
from typing import Any

from qgeval.errors import QgevalError
from worker.runtime.batching import length_batches
from worker.runtime.hub import Checkpoint
from worker.runtime.loaded import keep_loaded
from worker.runtime.networks import (
    load_config,
    load_network,
    load_tokenizer,
    max_length,
    padded,
    padding_mask,
)

# Each token has a logit for every word of the vocabulary, so batches stay small.
_BATCH_TOKENS = 512


class _Model:
    def __init__(self, checkpoint: Checkpoint, class_name: str) -> None:
        self.tokenizer = load_tokenizer(checkpoint)
        self.network = load_network(checkpoint, class_name)
        self.max_length = max_length(self.tokenizer, self.network.config)

    def tokens(self, text: str, *, special: bool = False) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=special, verbose=False)["input_ids"])


class CausalModel(_Model):
    def __init__(self, checkpoint: Checkpoint) -> None:
        config = load_config(checkpoint)
        # transformers would load BERT or BART here too, and let it see the token it predicts.
        masked = any("MaskedLM" in name for name in config.architectures or ())
        if masked or config.is_encoder_decoder:
            raise QgevalError(
                f"The model {checkpoint.name} does not read left to right. "
                "Choose a language model such as openai-community/gpt2."
            )
        super().__init__(checkpoint, "AutoModelForCausalLM")
        start = self.tokenizer.bos_token_id
        self._start = self.tokenizer.eos_token_id if start is None else start

    def mean_log_probabilities(self, texts: Sequence[list[int]]) -> list[float]:
        """Per token of each text. A start token goes first, so that every token counts."""
        import torch

        means = [0.0] * len(texts)
        for batch in length_batches([len(text) for text in texts], _BATCH_TOKENS):
            targets = [texts[index] for index in batch]
            inputs = padded([[self._start, *target[:-1]] for target in targets])
            with torch.inference_mode():
                output = self.network(inputs, attention_mask=padding_mask(targets), use_cache=False)
                for index, mean in zip(batch, _means(output.logits, targets), strict=True):
                    means[index] = mean
        return means


class Seq2SeqModel(_Model):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint, "AutoModelForSeq2SeqLM")

    def mean_log_probabilities(self, prompt: list[int], texts: Sequence[list[int]]) -> list[float]:
        """Per token of each text, as the reply to one prompt, which is encoded once."""
        import torch

        means = [0.0] * len(texts)
        with torch.inference_mode():
            encoded = self.network.get_encoder()(padded([prompt])).last_hidden_state
            for batch in length_batches([len(text) for text in texts], _BATCH_TOKENS):
                targets = [texts[index] for index in batch]
                output = self.network(
                    encoder_outputs=(encoded.expand(len(batch), -1, -1),),
                    labels=padded(targets, -100),
                    use_cache=False,
                )
                for index, mean in zip(batch, _means(output.logits, targets), strict=True):
                    means[index] = mean
        return means


def load_causal(checkpoint: Checkpoint) -> CausalModel:
    return keep_loaded(checkpoint, CausalModel, lambda: CausalModel(checkpoint))


def load_seq2seq(checkpoint: Checkpoint) -> Seq2SeqModel:
    return keep_loaded(checkpoint, Seq2SeqModel, lambda: Seq2SeqModel(checkpoint))


def _means(logits: Any, targets: Sequence[list[int]]) -> list[float]:
    chosen = logits.log_softmax(dim=-1).gather(-1, padded(targets)[..., None])[..., 0]
    # Apple's GPU has no float64.
    chosen = chosen.cpu().double()
    return [float(row[: len(target)].mean()) for row, target in zip(chosen, targets, strict=True)]

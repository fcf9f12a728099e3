"""Running BERT-like models in batches. On a CPU, CTranslate2 stands in for the network's body."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worker.runtime.batching import length_batches
from worker.runtime.conversion import converted
from worker.runtime.devices import device, threads
from worker.runtime.hub import Checkpoint
from worker.runtime.loaded import keep_loaded
from worker.runtime.networks import load_network, load_tokenizer, max_length, padded, padding_mask
from worker.runtime.windows import Tokens

Floats = NDArray[np.floating[Any]]

_ENGINE_TYPES = {"bert", "camembert", "distilbert", "roberta", "xlm-roberta"}
# On a CPU, larger batches only spend more time allocating memory.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384, "mps": 4096}


class Encoder:
    def __init__(self, tokenizer: Any, network: Any, config: Any) -> None:
        self.tokenizer = tokenizer
        self.config = config
        self.max_length = max_length(tokenizer, config)
        self._network = network

    def run(self, sequences: Sequence[Tokens], *fields: str) -> list[Floats]:
        """For each sequence, the named fields of the network's output, stacked and unpadded."""
        import torch

        results: dict[int, Floats] = {}
        lengths = [len(sequence.ids) for sequence in sequences]
        for batch in length_batches(lengths, _BATCH_TOKENS[device()]):
            inputs = network_inputs([sequences[i] for i in batch], self.tokenizer, self.config)
            with torch.inference_mode():
                output = self._network(**inputs)
                values = torch.stack([output[field] for field in fields], dim=1).cpu().numpy()
            for index, row in zip(batch, values, strict=True):
                results[index] = row if fields == ("logits",) else row[:, : lengths[index]]
        return [results[index] for index in range(len(sequences))]


def network_inputs(sequences: Sequence[Tokens], tokenizer: Any, config: Any) -> dict[str, Any]:
    ids = [sequence.ids for sequence in sequences]
    inputs = {
        "input_ids": padded(ids, tokenizer.pad_token_id or 0),
        "attention_mask": padding_mask(ids),
    }
    if getattr(config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = padded([sequence.types for sequence in sequences])
    return inputs


def load_encoder(checkpoint: Checkpoint, class_name: str, layers: int | None = None) -> Encoder:
    """The model as the transformers class of that name, cut to its first `layers` if given."""

    def load() -> Encoder:
        options: dict[str, Any] = {"num_hidden_layers": layers} if layers else {}
        network = load_network(checkpoint, class_name, **options)
        config = network.config
        suits_engine = device() == "cpu" and config.model_type in _ENGINE_TYPES
        if suits_engine and (folder := converted(checkpoint, layers=layers)):
            from worker.runtime.engine_body import with_engine_body

            network = with_engine_body(network, folder, threads())
        return Encoder(load_tokenizer(checkpoint), network, config)

    return keep_loaded(checkpoint, (class_name, layers), load)

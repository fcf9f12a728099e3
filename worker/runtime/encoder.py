"""Running BERT-like models in batches. On a CPU, CTranslate2 stands in for the network's body."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgeval.errors import QgevalError
from worker.runtime.batching import even_batches, run_batches
from worker.runtime.conversion import converted, is_converted
from worker.runtime.devices import batches_at_once, device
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
from worker.runtime.windows import Tokens

Floats = NDArray[np.floating[Any]]

_ENGINE_TYPES = {"bert", "camembert", "distilbert", "roberta", "xlm-roberta"}
# On a CPU, larger batches only spend more time allocating memory.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384, "mps": 4096}


class Encoder:
    def __init__(
        self, tokenizer: Any, network: Any, config: Any, *, on_engine: bool = False
    ) -> None:
        self.tokenizer = tokenizer
        self.config = config
        self.max_length = max_length(tokenizer, config)
        self._network = network
        self._on_engine = on_engine

    def run(self, sequences: Sequence[Tokens], *fields: str) -> list[Floats]:
        """For each sequence, the named fields of the network's output, stacked and unpadded."""
        lengths = [len(sequence.ids) for sequence in sequences]

        def run_batch(batch: list[int]) -> list[Floats]:
            rows = self._outputs([sequences[index] for index in batch], fields)
            if fields == ("logits",):
                return list(rows)
            return [row[:, : lengths[index]] for index, row in zip(batch, rows, strict=True)]

        at_once = batches_at_once("cpu") if self._on_engine else 1
        budget = _BATCH_TOKENS["cpu" if self._on_engine else device()]
        results = run_batches(run_batch, even_batches(lengths, budget, at_once), at_once)
        return [results[index] for index in range(len(sequences))]

    def _outputs(self, batch: Sequence[Tokens], fields: Sequence[str]) -> Floats:
        import torch

        with torch.inference_mode():
            output = self._network(**network_inputs(batch, self.tokenizer, self.config))
            values: Floats = torch.stack([output[field] for field in fields], dim=1).cpu().numpy()
        return values


class _BareEncoder(Encoder):
    """Without a head, whose only field is `last_hidden_state`. It starts without torch."""

    def _outputs(self, batch: Sequence[Tokens], fields: Sequence[str]) -> Floats:
        ids = [sequence.ids for sequence in batch]
        types = [sequence.types for sequence in batch] if _has_types(self.config) else None
        states: Floats = self._network.hidden_states(ids, types)
        return states[:, None]


def network_inputs(sequences: Sequence[Tokens], tokenizer: Any, config: Any) -> dict[str, Any]:
    ids = [sequence.ids for sequence in sequences]
    inputs = {
        "input_ids": padded(ids, tokenizer.pad_token_id or 0),
        "attention_mask": padding_mask(ids),
    }
    if _has_types(config):
        inputs["token_type_ids"] = padded([sequence.types for sequence in sequences])
    return inputs


def load_encoder(checkpoint: Checkpoint, class_name: str) -> Encoder:
    """The model with a head, as the transformers class of that name."""

    def load() -> Encoder:
        network = load_network(checkpoint, class_name)
        tokenizer, config = load_tokenizer(checkpoint), network.config
        suits_engine = device() == "cpu" and config.model_type in _ENGINE_TYPES
        if suits_engine and (folder := converted(checkpoint)):
            from worker.runtime.engine_body import with_engine_body

            return Encoder(tokenizer, with_engine_body(network, folder), config, on_engine=True)
        return Encoder(tokenizer, network, config)

    return keep_loaded(checkpoint, class_name, load)


def load_bare_encoder(
    checkpoint: Checkpoint, layers: int | None = None, precision: str = "float32"
) -> Encoder:
    """The model without a head, cut to its first `layers` if given. int8 runs on the CPU."""

    def load() -> Encoder:
        tokenizer = load_tokenizer(checkpoint)
        if folder := _bare_conversion(checkpoint, layers, precision):
            from worker.runtime.engine_encoder import EngineEncoder

            engine = EngineEncoder(folder, precision)
            return _BareEncoder(tokenizer, engine, describe(checkpoint), on_engine=True)
        if precision != "float32":
            raise QgevalError(f"The model {checkpoint.name} runs on torch, and so in float32 only.")
        network = _bare_network(checkpoint, layers)
        return Encoder(tokenizer, network, network.config)

    return keep_loaded(checkpoint, ("bare", layers, precision), load)


def _bare_conversion(checkpoint: Checkpoint, layers: int | None, precision: str) -> Path | None:
    prefers_gpu = precision == "float32" and device() != "cpu"
    if prefers_gpu or describe(checkpoint).model_type not in _ENGINE_TYPES:
        return None
    if not is_converted(checkpoint, precision, layers=layers):
        # This refuses a checkpoint that lacks weights, which the converter would make up.
        _bare_network(checkpoint, layers)
    return converted(checkpoint, precision, layers=layers)


def _bare_network(checkpoint: Checkpoint, layers: int | None) -> Any:
    options: dict[str, Any] = {"num_hidden_layers": layers} if layers else {}
    return load_network(checkpoint, "AutoModel", **options)


def _has_types(config: Any) -> bool:
    return (getattr(config, "type_vocab_size", None) or 0) > 1

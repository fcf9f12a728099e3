"""Loading tokenisers and torch networks through transformers' own classes."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from functools import partial
from typing import Any

from qgeval.errors import QgevalError
from worker.runtime.devices import device
from worker.runtime.hub import Checkpoint
from worker.runtime.remembered import remembered
from worker.runtime.sharing import share_weights

_USUAL_LENGTH = 512


@dataclass(frozen=True)
class Description:
    """What the engine needs of a model's configuration, under transformers' names."""

    model_type: str
    architectures: list[str] | None
    is_encoder_decoder: bool
    # These three are of the part that reads the text.
    max_position_embeddings: int | None
    hidden_size: int | None
    type_vocab_size: int | None
    # The whole of it.
    settings: dict[str, Any]


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Hide transformers' bars and its reports of unused weights, which are expected here."""
    from transformers.utils import logging as untyped

    logging: Any = untyped
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def load_config(checkpoint: Checkpoint) -> Any:
    return _load(checkpoint, "AutoConfig")


def describe(checkpoint: Checkpoint) -> Description:
    """Unlike `load_config`, this imports torch only the first time that a machine asks."""
    topic = f"{[field.name for field in fields(Description)]} of {checkpoint.revision}"
    return Description(**remembered("transformers", topic, partial(_description, checkpoint)))


def load_tokenizer(checkpoint: Checkpoint, class_name: str | None = None) -> Any:
    if class_name is None:
        topic = f"tokeniser of {checkpoint.revision}"
        class_name = remembered("transformers", topic, partial(_tokenizer_class, checkpoint))
    return _load(checkpoint, class_name)


def load_network(
    checkpoint: Checkpoint, class_name: str, *, untrained: bool = False, **options: Any
) -> Any:
    """A float32 network on the device. `class_name` is such as "AutoModelForCausalLM".

    With `untrained`, the weights that the checkpoint lacks start at random, to be trained.
    """
    options = {"dtype": "float32", "output_loading_info": True} | options
    network, report = _load(checkpoint, class_name, **options)
    # transformers fills missing weights at random, and the scores would look plausible.
    # A bare encoder's pooler is never read.
    unread = "pooler." if class_name == "AutoModel" else ()
    missing = sorted(key for key in report["missing_keys"] if not key.startswith(unread))
    if missing and not untrained:
        raise QgevalError(
            f"The model {checkpoint.name} was not trained for this task: as {class_name} it "
            f"lacks weights such as {missing[0]}. Choose a model fine-tuned for it."
        )
    if getattr(network.config, "tie_encoder_decoder", False):
        share_weights(network)
    return network.to(device()).eval()


def max_length(tokenizer: Any, config: Any) -> int:
    """The most tokens that the model reads. A tokeniser that does not know says 1e30."""
    positions = getattr(config, "max_position_embeddings", None) or _USUAL_LENGTH
    if tokenizer.model_max_length <= positions:
        return int(tokenizer.model_max_length)
    # RoBERTa and its kin spend two positions on an offset.
    return int(positions - 2 if positions % 64 == 2 else positions)


def padded(rows: Sequence[Sequence[int]], value: int = 0) -> Any:
    """A tensor on the device, padded on the right."""
    import torch

    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows], device=device())


def padding_mask(rows: Sequence[Sequence[int]]) -> Any:
    return padded([[1] * len(row) for row in rows])


def _description(checkpoint: Checkpoint) -> dict[str, Any]:
    config = load_config(checkpoint)
    reading = getattr(config, "encoder", None) or config.get_text_config()
    description = Description(
        model_type=config.model_type,
        architectures=config.architectures,
        is_encoder_decoder=config.is_encoder_decoder,
        max_position_embeddings=getattr(reading, "max_position_embeddings", None),
        hidden_size=getattr(reading, "hidden_size", None),
        type_vocab_size=getattr(reading, "type_vocab_size", None),
        settings=json.loads(config.to_json_string(use_diff=False)),
    )
    return asdict(description)


def _tokenizer_class(checkpoint: Checkpoint) -> str:
    """The class that `AutoTokenizer` picks, if it gives the same by itself. It needs no torch."""
    import transformers

    picked = _load(checkpoint, "AutoTokenizer")
    name = type(picked).__name__
    if not picked.is_fast or getattr(transformers, name, None) is not type(picked):
        return "AutoTokenizer"
    return name if _rules(_load(checkpoint, name)) == _rules(picked) else "AutoTokenizer"


def _rules(tokenizer: Any) -> tuple[Any, ...]:
    return (
        tokenizer.backend_tokenizer.to_str(),
        tokenizer.special_tokens_map,
        tokenizer.chat_template,
        tokenizer.model_max_length,
    )


def _load(checkpoint: Checkpoint, class_name: str, **options: Any) -> Any:
    import transformers
    from safetensors import SafetensorError

    try:
        with quiet_loading():
            return getattr(transformers, class_name).from_pretrained(
                checkpoint.folder, trust_remote_code=False, **options
            )
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        if "custom code" in cause:
            cause = "it needs its repository's own code, which qgeval never runs"
        raise QgevalError(
            f"The model {checkpoint.name} cannot be loaded as {class_name}: {cause}"
        ) from error

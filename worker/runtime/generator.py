"""Choosing what runs a text generator."""

from qgeval.errors import QgevalError
from qgeval.specs import operator
from worker.runtime.endpoint import EndpointModel
from worker.runtime.engine import on_engine
from worker.runtime.generator_types import Decoding, TextModel
from worker.runtime.hub import Checkpoint, fetch
from worker.runtime.loaded import keep_loaded
from worker.runtime.networks import describe

_WRITES_TEXT = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")


def load_text_model(name: str, precision: str = "float32", *, samples: bool = False) -> TextModel:
    """A hub name, a folder or `endpoint:NAME`. Say `samples` if it will be sampled from."""
    if operator.is_endpoint(name):
        return EndpointModel(operator.endpoint(name))
    checkpoint = fetch(name)
    return keep_loaded(
        checkpoint, ("generator", precision, samples), lambda: _load(checkpoint, precision, samples)
    )


def _load(checkpoint: Checkpoint, precision: str, samples: bool) -> TextModel:
    # Imported here, as an endpoint needs neither library, and the engine needs no torch.
    from worker.runtime.generator_engine import EngineModel

    config = describe(checkpoint)
    kinds = config.architectures or _WRITES_TEXT
    if not config.is_encoder_decoder and not any(kind.endswith(_WRITES_TEXT) for kind in kinds):
        raise QgevalError(
            f"The model {checkpoint.name} is a {kinds[0]}, which does not write text. Choose an "
            "encoder-decoder or a chat model, such as google/flan-t5-small."
        )
    if not samples:
        model = on_engine(
            checkpoint,
            lambda folder: EngineModel(checkpoint, folder, precision),
            lambda model: model.run([model.encode("Hello")], Decoding(max_tokens=2), [0]),
            precision,
        )
        if model and model.starts_as_trained():
            return model
    if precision != "float32":
        raise QgevalError(f"The model {checkpoint.name} runs on torch, and so in float32 only.")
    from worker.runtime.generator_torch import TorchModel

    return TorchModel(checkpoint)

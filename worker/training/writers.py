"""Choosing the writer for a checkpoint."""

from qgeval.errors import QgevalError
from qgeval.specs.training import TrainingSettings
from worker.runtime.hub import Checkpoint
from worker.runtime.networks import load_config
from worker.training.causal_writer import CausalWriter
from worker.training.seq2seq_writer import Seq2SeqWriter
from worker.training.writer import Writer

_BERTS = ("bert", "roberta", "xlm-roberta", "camembert")


def load_writer(checkpoint: Checkpoint, settings: TrainingSettings) -> Writer:
    name, config = checkpoint.name, load_config(checkpoint)
    is_bert, from_bert = config.model_type in _BERTS, settings.objective == "shared_bert"
    if from_bert and not is_bert:
        raise QgevalError(
            f"shared_bert starts from a BERT, and {name} is a {config.model_type}. Choose one "
            "such as google-bert/bert-base-multilingual-cased."
        )
    if is_bert and not from_bert:
        raise QgevalError(f"The model {name} does not write text. Use the objective shared_bert.")
    if settings.lora and getattr(config, "tie_encoder_decoder", False):
        raise QgevalError(f"The two halves of {name} share their weights. Train it without LoRA.")
    writer: Writer
    if from_bert or config.is_encoder_decoder:
        writer = Seq2SeqWriter(checkpoint, from_bert=from_bert)
    elif any("MaskedLM" in kind for kind in config.architectures or ()):
        # transformers would load it as a causal model, and let it see the token that it predicts.
        raise QgevalError(f"The model {name} does not write text. Choose a T5 or a chat model.")
    else:
        writer = CausalWriter(checkpoint)
    writer.check_lengths(settings.max_input_tokens, settings.max_question_tokens)
    return writer

"""BLEURT (Sellam et al., 2020), through transformers' own classes.

The public PyTorch conversions call their architecture "bleurt". BLEURT-20 is RemBERT under other
names, with a SentencePiece vocabulary; the older checkpoints are BERT.
"""

import json
from collections.abc import Sequence
from typing import Any

from qgeval.languages import folder_of
from qgeval.specs.metrics import Case
from worker.metrics.family import ModelFamily, Result
from worker.runtime.encoder import Encoder, load_encoder
from worker.runtime.hub import Checkpoint
from worker.runtime.loaded import keep_loaded
from worker.runtime.networks import load_network, load_tokenizer
from worker.runtime.windows import tokenize

_PIECES = "spm.model"


class Bleurt(ModelFamily):
    role = "bleurt"
    method = "references:max"

    def reads_language(self) -> bool:
        return folder_of(self.language) == "en" or (self.checkpoint.folder / _PIECES).is_file()

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        encoder = _load(self.checkpoint)
        pairs = {
            (reference, case.question): tokenize(encoder.tokenizer, reference, case.question)
            for case in cases
            for reference in case.references
            if case.question
        }
        pairs = {key: pair for key, pair in pairs.items() if len(pair.ids) <= encoder.max_length}
        logits = encoder.run([*pairs.values()], "logits")
        scores = {key: float(row.item()) for key, row in zip(pairs, logits, strict=True)}
        results: list[Result] = []
        for case in cases:
            keys = [(reference, case.question) for reference in case.references]
            if not case.question:
                results.append({"bleurt": "the question is empty"})
            elif all(key in scores for key in keys):
                results.append({"bleurt": max(scores[key] for key in keys)})
            else:
                results.append({"bleurt": "the question and reference are too long for the model"})
        return results


def _load(checkpoint: Checkpoint) -> Encoder:
    settings = json.loads((checkpoint.folder / "config.json").read_bytes())
    if settings.pop("model_type", None) != "bleurt":
        return load_encoder(checkpoint, "AutoModelForSequenceClassification")
    return keep_loaded(checkpoint, "bleurt", lambda: _load_renamed(checkpoint, settings))


def _load_renamed(checkpoint: Checkpoint, settings: dict[str, Any]) -> Encoder:
    import transformers

    kind = "RemBert" if settings.get("embedding_size") else "Bert"
    config = getattr(transformers, f"{kind}Config")(
        **settings, input_embedding_size=settings.get("embedding_size")
    )
    network = load_network(
        checkpoint,
        f"{kind}ForSequenceClassification",
        config=config,
        key_mapping={
            r"^bleurt\.": f"{kind.lower()}.",
            "embedding_projection": "embedding_hidden_mapping_in",
        },
    )
    has_pieces = (checkpoint.folder / _PIECES).is_file()
    tokenizer = load_tokenizer(checkpoint, "DebertaV2Tokenizer" if has_pieces else "BertTokenizer")
    return Encoder(tokenizer, network, config)

"""Sequence classifiers: toxicity models, cross-encoders and the like."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from qgeval.errors import QgevalError
from worker.runtime.encoder import Encoder, Floats, load_encoder
from worker.runtime.hub import Checkpoint
from worker.runtime.windows import Tokens, pair_windows, text_windows

_TOXIC_LABELS = ("toxic", "toxicity")


@dataclass(frozen=True)
class Classifier:
    checkpoint: Checkpoint

    @property
    def separator(self) -> str:
        return str(self._encoder().tokenizer.sep_token)

    def probabilities(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """Each label's probability. For a long text, its highest over the windows."""
        encoder = self._encoder()
        config = encoder.config
        independent = config.problem_type == "multi_label_classification" or config.num_labels == 1
        groups = [text_windows(encoder.tokenizer, text, encoder.max_length) for text in texts]
        results = []
        for logits in self._logits(groups):
            highest = (expit(logits) if independent else softmax(logits, axis=1)).max(axis=0)
            results.append({label: float(highest[i]) for i, label in config.id2label.items()})
        return results

    def toxicity(self, texts: Sequence[str]) -> list[float]:
        labels = self._encoder().config.id2label.values()
        toxic = next((label for label in labels if label.lower() in _TOXIC_LABELS), None)
        # Without names, the last of one or two labels is by custom the positive one.
        if toxic is None and set(labels) <= {"LABEL_0", "LABEL_1"}:
            toxic = max(labels)
        if toxic is None:
            raise QgevalError(
                f"The model {self.checkpoint.name} has no label for toxicity, only "
                f"{', '.join(labels)}. Choose one such as unitary/toxic-bert."
            )
        return [result[toxic] for result in self.probabilities(texts)]

    def entailment(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The probability that each premise entails its hypothesis; 0 if it cannot be read."""
        labels = {label.lower(): i for i, label in self._encoder().config.id2label.items()}
        if "entailment" not in labels:
            raise QgevalError(
                f"The model {self.checkpoint.name} has no label for entailment, only "
                f"{', '.join(labels)}. Choose one such as facebook/bart-large-mnli."
            )
        return [
            float(softmax(logits, axis=1)[:, labels["entailment"]].min()) if len(logits) else 0.0
            for logits in self.pair_logits(pairs)
        ]

    def pair_logits(self, pairs: Sequence[tuple[str, str]]) -> list[Floats]:
        """For each (question, passage), a row of logits per window; none if it cannot be read."""
        encoder = self._encoder()
        limit = encoder.max_length
        return self._logits([pair_windows(encoder.tokenizer, *pair, limit) for pair in pairs])

    def _logits(self, groups: Sequence[Sequence[Tokens]]) -> list[Floats]:
        rows = iter(self._encoder().run([tokens for group in groups for tokens in group], "logits"))
        return [np.array([next(rows)[0] for _ in group], dtype=np.float64) for group in groups]

    def _encoder(self) -> Encoder:
        return load_encoder(self.checkpoint, "AutoModelForSequenceClassification")

"""BERTScore (Zhang et al., 2020), with bert-score's settings on a faster encoder."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from qgeval.languages import profile
from qgeval.specs.metrics import METRICS, Case
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Input
from worker.metrics.bertscore_tables import baseline_f1, idf_weights, tuned_layer
from worker.metrics.family import ModelFamily, Result
from worker.metrics.reference_corpus import ReferenceCorpus
from worker.runtime.encoder import Encoder, Floats, load_bare_encoder
from worker.runtime.windows import text_windows


@dataclass(frozen=True)
class _Embedded:
    vectors: Floats
    weights: Floats


class BertScore(ModelFamily):
    role = "bertscore"
    # The figure that each column holds.
    columns = {
        "bertscore": "f1",
        "bertscore_precision": "precision",
        "bertscore_recall": "recall",
        "bertscore_rescaled": "rescaled",
    }
    _weighting = "no"

    def __init__(self, settings: ScoringSettings) -> None:
        super().__init__(settings)
        self.precision = settings.precision
        self.specs = {column: METRICS[column] for column in self.columns}
        config = json.loads((self.checkpoint.folder / "config.json").read_bytes())
        self._layer = tuned_layer(self.checkpoint.name, config)
        self._baseline = baseline_f1(self.checkpoint.name, self._layer, self.language)
        # RoBERTa's vocabulary spells a word differently unless a space precedes it.
        self._prefix = " " if config.get("model_type") == "roberta" else ""

    def method_of(self, column: str) -> str:
        rescaled = self._baseline if self.columns[column] == "rescaled" else None
        return f"layer:{self._layer}|idf:{self._weighting}|rescaled:{rescaled or 'no'}"

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        embedded = self._embed(text for case in cases for text in (case.question, *case.references))
        # The matrices are too small to share among threads.
        with threadpool_limits(limits=1, user_api="blas"):
            return [self._result(case, embedded) for case in cases]

    def _result(self, case: Case, embedded: dict[str, _Embedded]) -> Result:
        matches = [_match(embedded[case.question], embedded[text]) for text in case.references]
        precision, recall, f1 = np.max(matches, axis=0).tolist()
        figures = {"precision": precision, "recall": recall, "f1": f1}
        figures["rescaled"] = self._rescaled(f1)
        return {column: figures[figure] for column, figure in self.columns.items()}

    def _rescaled(self, f1: float) -> float | str:
        if self._baseline is None:
            language = profile(self.language).name
            return f"bert-score has no baseline for {self.checkpoint.name} in {language}"
        return (f1 - self._baseline) / (1 - self._baseline)

    def _embed(self, texts: Iterable[str]) -> dict[str, _Embedded]:
        encoder = load_bare_encoder(self.checkpoint, self._layer, self.precision)
        windows_by_text = {
            text: text_windows(encoder.tokenizer, text and self._prefix + text, encoder.max_length)
            for text in dict.fromkeys(texts)
        }
        all_windows = [window for windows in windows_by_text.values() for window in windows]
        states = iter(encoder.run(all_windows, "last_hidden_state"))
        weight_of = self._token_weights(encoder)
        embedded = {}
        for text, windows in windows_by_text.items():
            vectors = np.concatenate([next(states)[0] for _ in windows])
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            weights = [weight_of[token] for window in windows for token in window.ids]
            embedded[text] = _Embedded(vectors, np.array(weights))
        return embedded

    def _token_weights(self, encoder: Encoder) -> Mapping[int, float]:
        """The start and end tokens can be matched, but are not themselves averaged."""
        ends = {encoder.tokenizer.cls_token_id: 0.0, encoder.tokenizer.sep_token_id: 0.0}
        return defaultdict(lambda: 1.0, ends)


class IdfBertScore(BertScore):
    """A token weighs less the more references of the whole file or project hold it."""

    columns = {"bertscore_idf": "f1", "bertscore_idf_rescaled": "rescaled"}

    def __init__(self, settings: ScoringSettings, corpus: Callable[[], Iterable[Input]]) -> None:
        super().__init__(settings)
        self._corpus = ReferenceCorpus.of(corpus())
        self._weighting = self._corpus.signature

    def obstacle(self, case: Case) -> str:
        if len(self._corpus.references) < 2:
            return "idf weights need the references of several inputs"
        return super().obstacle(case)

    def _token_weights(self, encoder: Encoder) -> Mapping[int, float]:
        return idf_weights(self.checkpoint, self._corpus, bool(self._prefix), encoder.max_length)


def _match(question: _Embedded, reference: _Embedded) -> tuple[float, float, float]:
    if not question.weights.any() or not reference.weights.any():
        return 0.0, 0.0, 0.0
    similarities = np.clip(question.vectors @ reference.vectors.T, 0, 1)
    precision = float(np.average(similarities.max(axis=1), weights=question.weights))
    recall = float(np.average(similarities.max(axis=0), weights=reference.weights))
    return precision, recall, 2 * precision * recall / (precision + recall or 1)

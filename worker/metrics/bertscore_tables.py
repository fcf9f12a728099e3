"""What the bert-score package knows: tuned layers, baselines and idf weights.

It imports torch, so its tables are read without importing it where they can be.
"""

from collections.abc import Mapping
from functools import lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import pandas as pd

from qgeval.languages.tags import parse_tag
from qgeval.specs.base import Language
from worker.metrics.reference_corpus import ReferenceCorpus
from worker.runtime.hub import Checkpoint
from worker.runtime.remembered import remembered

# A model that is not listed, such as a fine-tuned one, gets the layer of its architecture's own.
_LISTED_BY_ARCHITECTURE = {
    ("bert", 12): "bert-base-uncased",
    ("bert", 24): "bert-large-uncased",
    ("deberta", 48): "microsoft/deberta-xlarge-mnli",
    ("distilbert", 6): "distilbert-base-uncased",
    ("roberta", 6): "distilroberta-base",
    ("roberta", 12): "roberta-base",
    ("roberta", 24): "roberta-large",
    ("xlm-roberta", 12): "xlm-roberta-base",
    ("xlm-roberta", 24): "xlm-roberta-large",
}


def tuned_layer(model: str, config: Mapping[str, Any]) -> int:
    depth: int = config.get("num_hidden_layers") or config.get("n_layers", 1)
    listed = _listed_name(model) or _LISTED_BY_ARCHITECTURE.get((config["model_type"], depth))
    return _tuned_layers()[listed] if listed else max(1, depth * 3 // 4)


def baseline_f1(model: str, layer: int, language: Language) -> float | None:
    """The mean F1 of unrelated sentences, if bert-score's authors measured it."""
    folder = parse_tag(language).language
    baselines = Path(str(distribution("bert-score").locate_file("bert_score/rescale_baseline")))
    path = baselines / folder / f"{_listed_name(model)}.tsv"
    if not path.is_file():
        return None
    with path.open(encoding="utf-8") as table:
        return float(pd.read_csv(table)["F"][layer])


# A worker scores one corpus in many chunks.
@lru_cache(maxsize=1)
def idf_weights(
    checkpoint: Checkpoint, corpus: ReferenceCorpus, leading_space: bool, max_length: int
) -> Mapping[int, float]:
    from bert_score.utils import get_idf_dict
    from transformers import AutoTokenizer

    # bert-score asks for the leading space at each call, which transformers 5 ignores.
    options = {"add_prefix_space": True} if leading_space else {}
    tokenizer = AutoTokenizer.from_pretrained(
        checkpoint.folder, model_max_length=max_length, trust_remote_code=False, **options
    )
    texts = [text for references in corpus.references for text in references if text.strip()]
    weights: Mapping[int, float] = get_idf_dict(texts, tokenizer, nthreads=0)
    return weights


def _listed_name(model: str) -> str | None:
    """Older models are listed without their owner, and a downloaded folder has none."""
    by_last_part = {name.rpartition("/")[2]: name for name in _tuned_layers()}
    return by_last_part.get(model.rpartition("/")[2])


def _tuned_layers() -> dict[str, int]:
    def find_out() -> Any:
        from bert_score.utils import model2layers

        return model2layers

    return dict(remembered("bert-score", "tuned layers", find_out))

"""Tiny models with real tokenisers, to stand in for those that the recipes name."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers

QUESTION = "Who came to the city?"
_ENGLISH_BERT = "distilbert/distilbert-base-cased-distilled-squad"
_MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
_T5 = "google/flan-t5-small"


def save_stand_in(name: str, folder: Path) -> None:
    torch.manual_seed(0)
    for part in _BUILDERS[name]():
        part.save_pretrained(folder)


def _generator() -> tuple[Any, Any]:
    """It has learnt one question, since an untrained T5 writes nothing."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(_T5)
    sizes = {"d_model": 16, "d_kv": 16, "d_ff": 16, "num_layers": 1, "num_heads": 1}
    config = transformers.T5Config(decoder_start_token_id=0, dropout_rate=0, **sizes)
    network = transformers.T5ForConditionalGeneration(config)
    batch = tokenizer(
        ["It rained.", "Write a question about the text above.", "The team won in 1990 in Rome."],
        text_target=[QUESTION] * 3,
        padding=True,
        return_tensors="pt",
    )
    optimizer = torch.optim.Adam(network.parameters(), lr=0.05)
    for _ in range(60):
        optimizer.zero_grad()
        network(**batch).loss.backward()
        optimizer.step()
    return network, tokenizer


def _bert(head: str, vocabulary: str = _ENGLISH_BERT, **settings: Any) -> tuple[Any, Any]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(vocabulary)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    config = transformers.BertConfig(
        vocab_size=len(tokenizer), num_attention_heads=1, initializer_range=0.5, **sizes | settings
    )
    return getattr(transformers, head)(config), tokenizer


def _classifier(head: str, always: str, never: str) -> tuple[Any, Any]:
    network, tokenizer = _bert(head, id2label={0: always, 1: never})
    network.classifier.weight.data.zero_()
    network.classifier.bias.data = torch.tensor([5.0, -5.0])
    return network, tokenizer


def _reader() -> tuple[Any, Any]:
    """All answers tie, so it never prefers to give none."""
    network, tokenizer = _bert("BertForQuestionAnswering")
    network.qa_outputs.weight.data.zero_()
    return network, tokenizer


_BUILDERS = {
    _T5: _generator,
    _ENGLISH_BERT: _reader,
    _MULTILINGUAL_BERT: partial(_bert, "BertForMaskedLM", _MULTILINGUAL_BERT),
    "deepset/roberta-base-squad2": _reader,
    # BERTScore reads this model's fifth layer.
    "distilbert/distilbert-base-uncased": partial(_bert, "BertModel", num_hidden_layers=5),
    "sentence-transformers/all-MiniLM-L6-v2": partial(_bert, "BertModel"),
    "unitary/toxic-bert": partial(_classifier, "BertForSequenceClassification", "polite", "toxic"),
    "dslim/bert-base-NER": partial(_classifier, "BertForTokenClassification", "B-LOC", "O"),
}

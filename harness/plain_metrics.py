"""Each model-based metric as a plain float32 transformers loop over its formula.

The benchmarks time qgeval against these, and the tests check it against them. They share no code
with qgeval, and take only texts that fit the model.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
import transformers


def load(name: str, class_name: str) -> tuple[Any, Any]:
    model = getattr(transformers, class_name).from_pretrained(name, dtype=torch.float32)
    return transformers.AutoTokenizer.from_pretrained(name), model.eval()


def bert_scorer(name: str, layer: int) -> Any:
    """bert-score's own scorer, with the leading space that it loses on transformers 5."""
    from bert_score import BERTScorer

    scorer = BERTScorer(model_type=name, num_layers=layer, device="cpu")
    if "roberta" in name:
        scorer._tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    return scorer


@torch.inference_mode()
def qa_rewards(
    reader: tuple[Any, Any], question: str, passage: str, answer: str, start: int
) -> dict[str, Any]:
    tokenizer, model = reader
    inputs = tokenizer(question.strip(), passage, return_tensors="pt", return_offsets_mapping=True)
    offsets = inputs.pop("offset_mapping")[0].tolist()
    inside = [place for place, side in enumerate(inputs.sequence_ids()) if side == 1]
    gold = [i for i in inside if offsets[i][1] > start and offsets[i][0] < start + len(answer)]
    output = model(
        **inputs, start_positions=torch.tensor([gold[0]]), end_positions=torch.tensor([gold[-1]])
    )
    # transformers halves the sum of the two cross-entropies.
    loss = 2 * output.loss.item()
    starts, ends = output.start_logits[0], output.end_logits[0]
    products = torch.outer(starts.softmax(0)[inside], ends.softmax(0)[inside]).triu().tril(29)
    first, last = (inside[i] for i in divmod(int(products.argmax()), len(inside)))
    return {
        "qa_loss": math.exp(-loss),
        "qa_loss_log": -loss,
        "qa_geo": math.sqrt(products.max()),
        "qa_margin": (starts[first] + ends[last] - starts[0] - ends[0]).item(),
        "answer": passage[offsets[first][0] : offsets[last][1]],
    }


@torch.inference_mode()
def lm_fluency(language_model: tuple[Any, Any], question: str) -> float:
    tokenizer, model = language_model
    ids = tokenizer(tokenizer.bos_token + question, return_tensors="pt").input_ids
    return -math.exp(model(ids, labels=ids).loss.item())


@torch.inference_mode()
def question_likelihood(generator: tuple[Any, Any], question: str, passage: str) -> float:
    tokenizer, model = generator
    prompt = f"Passage: {passage}\nWrite a question about this passage."
    return -float(model(**tokenizer(prompt, text_target=question, return_tensors="pt")).loss)


@torch.inference_mode()
def answerer(reader: tuple[Any, Any], question: str, passage: str, answer: str) -> list[float]:
    """`answerable` and `answer_likelihood`."""
    tokenizer, model = reader
    task = 'Read this and answer the question. If the question is unanswerable, say "unanswerable".'
    refusal, reply = (
        tokenizer(f"{task}\n\n{passage}\n\n{question}", text_target=text, return_tensors="pt")
        for text in ("unanswerable", answer)
    )
    refused = math.exp(-model(**refusal).loss.item() * refusal["labels"].numel())
    return [math.log((1 - refused) / refused), -model(**reply).loss.item()]


@torch.inference_mode()
def logits(classifier: tuple[Any, Any], *texts: str) -> Sequence[float]:
    tokenizer, model = classifier
    return list(model(**tokenizer(*texts, return_tensors="pt")).logits[0].tolist())

"""What a researcher would run in place of qgeval, for `whole_commands` to time.

This must not import qgeval, which changes how threads wait.
"""

import csv
from collections.abc import Iterable
from pathlib import Path

import click

_PATH = click.Path(path_type=Path)


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("items", type=_PATH)
@click.argument("out", type=_PATH)
@click.argument("model")
@click.argument("layer", type=int)
def bertscore(items: Path, out: Path, model: str, layer: int) -> None:
    from harness.plain_metrics import bert_scorer

    questions, references = _column(items, "question"), _column(items, "reference")
    _, _, f1 = bert_scorer(model, layer).score(questions, references)
    _write(out, "bertscore", f1.tolist())


@main.command()
@click.argument("inputs", type=_PATH)
@click.argument("out", type=_PATH)
@click.argument("model")
@click.argument("beams", type=int)
@click.argument("batch_size", type=int)
def generate(inputs: Path, out: Path, model: str, beams: int, batch_size: int) -> None:
    """In batches that are sorted by length."""
    import torch

    from harness.plain_metrics import load

    tokenizer, network = load(model, "AutoModelForSeq2SeqLM")
    rows = tokenizer(_column(inputs, "prompt"))["input_ids"]
    order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
    search = {"num_beams": beams, "early_stopping": True} if beams > 1 else {}
    texts: dict[int, str] = {}
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        padded = tokenizer.pad({"input_ids": [rows[i] for i in batch]}, return_tensors="pt")
        with torch.inference_mode():
            output = network.generate(**padded, max_new_tokens=96, **search)
        decoded = tokenizer.batch_decode(output, skip_special_tokens=True)
        texts.update(zip(batch, decoded, strict=True))
    _write(out, "question", [texts[index].strip() for index in range(len(rows))])


def _column(path: Path, name: str) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def _write(path: Path, name: str, values: Iterable[object]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([value] for value in (name, *values))


if __name__ == "__main__":
    main()

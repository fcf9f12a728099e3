"""Self-critical steps per CPU-second, beside a plain transformers loop doing the same work.

OMP_NUM_THREADS=1 python benchmarks/training_speed.py
"""

import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import torch
from transformers import AutoModelForQuestionAnswering, AutoModelForSeq2SeqLM, AutoTokenizer

from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.inputs import read_inputs
from worker.runtime.generator_memory import reuse_freed_memory
from worker.training.generator_task import Example, GeneratorTask
from worker.training.loop import Loop
from worker.training.task import chunks, shuffled


class PlainLoop:
    """Two calls of `generate`, the reader on both sets of questions, and a forward pass.

    Like ours it runs without dropout, with fused AdamW, and on prompts that are already tokens.
    """

    def __init__(self, settings: TrainingSettings) -> None:
        reader = settings.scoring("en").model("reader")
        self.network = AutoModelForSeq2SeqLM.from_pretrained(settings.model).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(settings.model)
        self.reader = AutoModelForQuestionAnswering.from_pretrained(reader).eval()
        self.reader_tokenizer = AutoTokenizer.from_pretrained(reader)
        self.optimizer = torch.optim.AdamW(self.network.parameters(), settings.rate, fused=True)
        self.limit = settings.max_question_tokens

    def update(self, batch: Sequence[Example], step: int) -> None:
        torch.manual_seed(step)
        given = self.tokenizer.pad(
            {"input_ids": [list(e.prompt) for e in batch]}, return_tensors="pt"
        )
        greedy = self.network.generate(**given, max_new_tokens=self.limit)
        sampled = self.network.generate(**given, max_new_tokens=self.limit, do_sample=True, top_k=0)
        advantages = self.rewards(batch, sampled) - self.rewards(batch, greedy)
        labels = sampled[:, 1:]
        logits = self.network(**given, decoder_input_ids=sampled[:, :-1]).logits
        chosen = logits.log_softmax(2).gather(2, labels[..., None])[..., 0]
        likelihoods = (chosen * (labels != self.tokenizer.pad_token_id)).sum(1)
        (-(advantages * likelihoods).mean()).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()

    @torch.no_grad()
    def rewards(self, batch: Sequence[Example], ids: torch.Tensor) -> torch.Tensor:
        questions = self.tokenizer.batch_decode(ids, skip_special_tokens=True)
        passages = [example.source.context for example in batch]
        given = self.reader_tokenizer(
            questions, passages, padding=True, truncation="only_second", return_tensors="pt"
        )
        output, values = self.reader(**given), []
        for row, source in enumerate(example.source for example in batch):
            first, last = source.answer_start, source.answer_start + len(source.answer) - 1
            start, end = (given.char_to_token(row, place, 1) or 0 for place in (first, last))
            starts, ends = output.start_logits[row].softmax(0), output.end_logits[row].softmax(0)
            values.append(starts[start] * ends[end])
        return torch.stack(values)


@click.command()
@click.option("--data", type=Path, default="../shared/data")
@click.option("--steps", default=6)
@click.option("--batch-size", default=8)
def main(data: Path, steps: int, batch_size: int) -> None:
    settings = TrainingSettings(
        model="google/flan-t5-small",
        objective="self_critical",
        reward="qa_loss",
        kl_weight=0,
        batch_size=batch_size,
    )
    inputs = shuffled(list(read_inputs(data / "squad-format" / "xquad.en.json")), 0)
    inputs = inputs[: steps * batch_size + 2]
    # Both sides gain from this, as they share the process.
    reuse_freed_memory()
    task = GeneratorTask(Splits(inputs, inputs[:1], inputs[:1]), settings, "en")
    examples = task.examples[0]
    with TemporaryDirectory() as folder:
        ours = Loop(task, settings, Path(folder), print, print)
        loops = {"qgeval": ours, "plain": PlainLoop(settings)}
        seconds = dict.fromkeys(loops, 0.0)
        for loop in loops.values():
            loop.update(examples[:2], 0)
        for step, batch in enumerate(chunks(examples[2:], batch_size), 1):
            for name, loop in loops.items():
                started = time.process_time()
                loop.update(batch, step)
                seconds[name] += time.process_time() - started
            print(step, seconds)
    for name, spent in seconds.items():
        print(f"{name}: {steps / spent:.3f} steps per CPU-second")
    print(f"Ratio: {seconds['plain'] / seconds['qgeval']:.2f}")


if __name__ == "__main__":
    main()

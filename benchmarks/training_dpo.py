"""DPO beside TRL's: the losses on a tiny model, and the time of a step on a real one.

pip install trl
OMP_NUM_THREADS=1 python benchmarks/training_dpo.py losses
OMP_NUM_THREADS=1 python benchmarks/training_dpo.py speed
"""

import json
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import trl
from datasets import Dataset
from transformers import AutoTokenizer, TrainerCallback

from harness import tiny_dpo
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.preferences import JudgedInput, Preference
from worker.runtime.generator_memory import reuse_freed_memory
from worker.runtime.hub import fetch
from worker.training.loop import Loop
from worker.training.preference_task import Pair, PreferenceTask
from worker.training.task import chunks, shuffled


class Stopwatch(TrainerCallback):
    def __init__(self) -> None:
        self.seconds: list[float] = []

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self._started = time.process_time()

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self.seconds.append(time.process_time() - self._started)


def trl_trainer(model: str, rows: list[dict[str, str]], scratch: str, **options: Any) -> Any:
    """In float32 and without gradient checkpointing, as ours is. Its rows keep their order."""
    config = trl.DPOConfig(
        scratch,
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        model_init_kwargs={"dtype": "float32"},
        lr_scheduler_type="constant",
        train_sampling_strategy="sequential",
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
        **options,
    )
    tokenizer = AutoTokenizer.from_pretrained(model)
    data = Dataset.from_list(rows)
    return trl.DPOTrainer(model, args=config, train_dataset=data, processing_class=tokenizer)


def quiz_design(data: Path) -> Iterator[JudgedInput]:
    """Each accepted question beside each rejected one on the same input."""
    for line in (data / "quiz-design" / "quiz_design_groups.jsonl").read_text().splitlines():
        group = json.loads(line)
        accepted = [one["question"] for one in group["questions"] if one["label"]]
        rejected = [one["question"] for one in group["questions"] if not one["label"]]
        pairs = tuple(Preference(*pair) for pair in product(accepted, rejected))
        if pairs:
            texts = group["context"], group["answer_span"]
            yield JudgedInput(str(group["group_id"]), *texts, preferences=pairs)


def as_trl_row(task: PreferenceTask, pair: Pair) -> dict[str, str]:
    """The same tokens as text. TRL adds the end token."""
    decode = task.writer.tokenizer.decode
    return {
        "prompt": decode(list(pair.prompt)),
        "chosen": decode(pair.questions[pair.chosen][:-1]),
        "rejected": decode(pair.questions[pair.rejected][:-1]),
    }


@click.group()
def main() -> None:
    print(f"TRL {trl.__version__}")


@main.command()
def losses() -> None:
    """TRL's values for tests/worker/training/test_preferences.py."""
    rows = [
        {
            "prompt": tiny_dpo.TEMPLATE.format(context=context),
            "chosen": f" {chosen}",
            "rejected": f" {rejected}",
        }
        for context, chosen, rejected in tiny_dpo.PAIRS
    ]
    with TemporaryDirectory() as folder:
        tiny_dpo.save_tiny_causal_model(Path(folder))
        options = {"learning_rate": tiny_dpo.LEARNING_RATE, "beta": tiny_dpo.BETA}
        trainer = trl_trainer(folder, rows, folder, max_steps=tiny_dpo.STEPS, **options)
        trainer.train()
    print([entry["loss"] for entry in trainer.state.log_history if "loss" in entry])


@main.command()
@click.option("--data", type=Path, default="../shared/data")
@click.option("--model", default="distilbert/distilgpt2")
@click.option("--steps", default=2)
@click.option("--batch-size", default=2)
def speed(data: Path, model: str, steps: int, batch_size: int) -> None:
    """CPU-seconds a step, after one step to warm up."""
    settings = TrainingSettings(model=model, objective="dpo", batch_size=batch_size)
    inputs = list(quiz_design(data))
    # Both sides gain from this, as they share the process.
    reuse_freed_memory()
    task = PreferenceTask(Splits(inputs, inputs[:1], inputs[:1]), settings, "en")
    pairs = shuffled(task.examples[0], 0)[: (steps + 1) * batch_size]
    rows = [as_trl_row(task, pair) for pair in pairs]
    options = {"per_device_train_batch_size": batch_size, "learning_rate": settings.rate}
    with TemporaryDirectory() as folder:
        loop = Loop(task, settings, Path(folder), print, print)
        # The second pass finds the starting model's log probabilities, as later epochs do.
        for name in ("qgeval, reading the starting model", "qgeval, having read it"):
            seconds, values = [], []
            for step, batch in enumerate(chunks(pairs, batch_size)):
                started = time.process_time()
                values.append(loop.update(batch, step)["loss"])
                seconds.append(time.process_time() - started)
            print(f"{name}: {sum(seconds[1:]) / steps:.2f} CPU-seconds a step; losses {values}")
        del loop, task
        for name, ahead in (("TRL", False), ("TRL, precompute_ref_log_probs", True)):
            options["precompute_ref_log_probs"] = ahead
            local = str(fetch(model).folder)
            trainer = trl_trainer(local, rows, folder, max_steps=steps + 1, **options)
            trainer.add_callback(watch := Stopwatch())
            trainer.train()
            values = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
            mean = sum(watch.seconds[1:]) / steps
            print(f"{name}: {mean:.2f} CPU-seconds a step; losses {values}")
            del trainer


if __name__ == "__main__":
    main()

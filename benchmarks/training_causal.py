"""A few steps of teacher forcing, then of self-critical training, on a causal or a chat model.

OMP_NUM_THREADS=1 python benchmarks/training_causal.py openai-community/gpt2
OMP_NUM_THREADS=1 python benchmarks/training_causal.py HuggingFaceTB/SmolLM2-135M-Instruct --lora 8
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from qgeval.specs.generation import GenerationSettings
from worker.generation.generator import Generator
from worker.training.train import train

LENGTHS = {"max_input_tokens": 96, "max_question_tokens": 24}
STAGES = {
    "teacher_forcing": {"max_steps": 12},
    "self_critical": {"max_steps": 2, "reward": "rouge_l"},
}


@click.command()
@click.argument("model")
@click.option("--lora", type=int)
@click.option("--data", type=Path, default="../shared/data")
def main(model: str, lora: int | None, data: Path) -> None:
    file = data / "squad-format" / "xquad.en.json"
    small = LENGTHS | {"batch_size": 4, "evaluation_size": 8, "lora": lora}
    with TemporaryDirectory() as scratch:
        for objective, settings in STAGES.items():
            folder, started = Path(scratch) / objective, time.process_time()
            run = train(file, model=model, out=folder, objective=objective, **small, **settings)
            print(f"{objective}: {time.process_time() - started:.0f} CPU-seconds")
            print(run.trained.start, run.trained.validation, sep="\n")
            for sample in run.trained.samples:
                print(f"  {sample.answer}: {sample.before!r} -> {sample.after!r}")
            model = str(folder)
        generator = Generator(GenerationSettings(model=model, **LENGTHS), system="s", language="en")
        print(generator.signature)
        for item in generator.generate(run.splits.test[::30]):
            print(f"  {item.input.answer} -> {item.question}")


if __name__ == "__main__":
    main()

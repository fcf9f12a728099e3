"""Whether training helps on unseen articles: the base and the trained model, with intervals.

OMP_NUM_THREADS=1 python benchmarks/training_learns.py teacher_forcing
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from scipy import stats

from qgeval.specs.generation import GenerationSettings
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Item
from worker.generation.generator import Generator
from worker.metrics.scoring import Scorer
from worker.metrics.systems import system_figures
from worker.training.train import train

LENGTHS = {"max_input_tokens": 96, "max_question_tokens": 32}
MBERT = {"model": "google-bert/bert-base-multilingual-cased", "objective": "shared_bert"}
SHORT = {"format": "boa_eoa", "max_steps": 20, "batch_size": 4, "evaluation_size": 8}
RUNS: dict[str, dict[str, Any]] = {
    "teacher_forcing": {
        "data": "xquad.en.json",
        "model": "google-t5/t5-small",
        "format": "highlight",
        "learning_rate": 3e-4,
        "max_steps": 100,
    },
    "self_critical": {
        "data": "xquad.en.json",
        "model": "google/flan-t5-small",
        "objective": "self_critical",
        "reward": "qa_loss",
        "reward_models": {"reader": "distilbert/distilbert-base-cased-distilled-squad"},
        "learning_rate": 1e-4,
        "max_steps": 80,
        "kl_weight": 0,
    },
    "ca_rel": {
        "data": "xquad.en.json",
        "model": "cross-encoder/ms-marco-MiniLM-L6-v2",
        "objective": "ca_rel",
        "learning_rate": 1e-4,
        "max_steps": 100,
        "evaluation_size": 1000,
    },
    "portuguese": {"data": "faquad.pt.json", "language": "pt", **MBERT, **SHORT, "max_steps": 100},
    "arabic": {"data": "xquad.ar.json", "language": "ar", "preset": "lafkiar", **MBERT, **SHORT},
}


def compare(before: list[Item], after: list[Item], scoring: ScoringSettings) -> None:
    """Each metric's paired gain, with a 95% t interval whose variance is clustered by article."""
    scorer = Scorer(scoring, cache=False)
    articles = np.unique([item.input.document_id for item in before], return_inverse=True)[1]
    count = articles.max() + 1
    scores = scorer.score(before), scorer.score(after)
    for name in scoring.metrics:
        old, new = (np.array([score.value or 0.0 for score in side[name]]) for side in scores)
        gain = (new - old).mean()
        sums = np.bincount(articles, new - old - gain)
        error = np.sqrt(count / (count - 1) * (sums @ sums)) / len(old)
        margin = stats.t.ppf(0.975, count - 1) * error
        print(
            f"{name}: {old.mean():.3f} to {new.mean():.3f}, gain {gain:+.3f} "
            f"[{gain - margin:+.3f}, {gain + margin:+.3f}]; {len(old)} inputs, {count} articles"
        )


@click.command()
@click.argument("name", type=click.Choice(list(RUNS)))
@click.option("--data", type=Path, default="../shared/data")
@click.option("--out", type=Path, help="Keep the trained model here.")
def main(name: str, data: Path, out: Path | None) -> None:
    settings = LENGTHS | {"evaluation_size": 16} | RUNS[name]
    file, language = data / "squad-format" / settings.pop("data"), settings.get("language", "en")
    with TemporaryDirectory() as scratch:
        folder, started = out or Path(scratch), time.process_time()
        run = train(file, out=folder, on_point=print, **settings)
        print(run.splits.summary, run.trained, sep="\n")
        print(f"Trained in {time.process_time() - started:.0f} CPU-seconds")
        if name == "ca_rel":
            return
        # One epoch at most is trained, so no checkpoint was chosen on the validation articles.
        unseen = [*run.splits.validation, *run.splits.test]

        def ask(model: object, inputs: list[Any], **options: Any) -> list[Item]:
            spec = GenerationSettings.parse({"model": str(model), **LENGTHS, **options})
            items = Generator(spec, system="s", language=language).generate(inputs)
            print(model, system_figures(items, language, ["bleu4"])["s"])
            for item in items[:: len(items) // 4]:
                print(f"  {item.input.answer} -> {item.question}")
            return items

        if language != "en":
            ask(folder, list(run.splits.test[:8]))
            return
        before = ask(settings["model"], unseen, format=settings.get("format", "auto"))
        after = ask(folder, unseen)
        metrics = ("bleu4", "length", *filter(None, [settings.get("reward")]))
        models = settings.get("reward_models", {})
        compare(before, after, ScoringSettings(metrics=metrics, models=models))
        if models:
            print("By a reader that took no part in training:")
            compare(before, after, ScoringSettings(metrics=("qa_loss",)))


if __name__ == "__main__":
    main()

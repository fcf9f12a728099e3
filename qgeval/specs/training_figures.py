"""The names of a training run's files and figures, and what people read for them."""

from qgeval.specs.metrics import available_metrics

# Within a run's folder.
CHECKPOINTS = "checkpoints"
# Starts the name of each curve of a validation figure.
VALIDATION = "validation_"
# Ends the name of the count of questions that a tracked metric could not score.
UNSCORED = "_unscored"

_TITLES = {
    "baseline_reward": "Reward of the greedy question",
    "bleu_q": "BLEU-Q",
    "corpus_bleu4": "Corpus BLEU-4",
    "kl": "KL from the starting model",
    "prefers_chosen": "Prefers the chosen",
    "prefers_chosen_per_token": "Prefers the chosen, per token",
    "reward_accuracy": "Moved towards the chosen",
}


def figure_title(name: str) -> str:
    if name.startswith(VALIDATION):
        return f"{figure_title(name.removeprefix(VALIDATION))}, on validation"
    if name.endswith(UNSCORED):
        return f"Questions without {figure_title(name.removesuffix(UNSCORED))}"
    if metric := available_metrics().get(name):
        return metric.title
    return _TITLES.get(name, name.replace("_", " ").capitalize())

"""Simulated ratings with a fault to find: some questions are cut off, and those are rated low."""

from random import Random

import pandas as pd

_TEXTS = {
    "en": ("The tower {n} was built by Marta in {year}.", "Who built the tower {n} in {year}?"),
    "pt": ("A torre {n} foi construída por Marta em {year}.", "Quem construiu a torre {n}?"),
    "ar": ("بنت Marta البرج {n} في عام {year}.", "من بنى البرج {n} في عام {year}؟"),
}


def study(passages=30, language="en", first=0):
    """Items and their ratings. `luckiness` is drawn for each passage, so nothing predicts it."""
    rng, items, ratings = Random(first), [], []
    passage, question = _TEXTS[language]
    for n in range(first, first + passages):
        facts, luckiness = {"n": n, "year": 1800 + n}, rng.randint(1, 5)
        # The filler's length lets a predictor recognise a passage that it has seen.
        context = passage.format(**facts) + " " + " ".join(f"w{i}" for i in range(n % 100))
        for system in "abc":
            cut = rng.random() < 0.3
            key = {"input_id": f"in{n}", "system": system}
            items.append(
                key
                | {"context": context, "answer": "Marta", "half": ("even", "odd")[n % 2]}
                | {"question": question.format(**facts)[: -3 if cut else None]}
                | {"reference": question.format(**facts)}
            )
            ratings += [
                key
                | {
                    "rater": rater,
                    "fluency": rng.randint(1, 2) + 3 * (not cut),
                    "luckiness": luckiness,
                }
                for rater in ("r1", "r2")
            ]
    return pd.DataFrame(items), pd.DataFrame(ratings)

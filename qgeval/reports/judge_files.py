"""Finding a model judge's answers, which lie beside its scores."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.tables.formulas import unescape
from qgeval.tables.judge_answers import ANSWER_COLUMNS, SUFFIX, answers_path
from qgeval.tables.source import Source, quoted

_KEY = ["input_id", "system", "rank", "metric", "other_system"]


def holds_answers(source: Source) -> bool:
    if isinstance(source, pd.DataFrame):
        return set(ANSWER_COLUMNS) <= set(source.columns)
    return isinstance(source, str | Path) and str(source).endswith(SUFFIX)


def read_judge_answers(scores: Sequence[Source], notes: Counter[str]) -> pd.DataFrame | None:
    """Those that are among these sources, or beside them."""
    tables = [one for one in scores if isinstance(one, pd.DataFrame) and holds_answers(one)]
    files = [Path(one) for one in scores if isinstance(one, str | Path)]
    paths = dict.fromkeys(file if holds_answers(file) else answers_path(file) for file in files)
    tables += [read_answers(path) for path in paths if path in files or path.is_file()]
    if not tables:
        return None
    answers = pd.concat(tables, ignore_index=True)
    for metric, signatures in answers.groupby("metric")["signature"].nunique().items():
        if signatures > 1:
            raise QgevalError(
                f"The judge's answers for {quoted(str(metric))} differ in signature, so they "
                "cannot be compared. Score all the systems in one run."
            )
    answers = answers.drop_duplicates(_KEY)
    if cut := int(answers["passage_cut"].sum()):
        notes["answers for which the judge saw only part of the passage"] += cut
    return answers


def read_answers(path: Path) -> pd.DataFrame:
    try:
        cells = pd.read_csv(path, usecols=list(ANSWER_COLUMNS), dtype=str, na_filter=False)
        texts = cells.map(unescape).astype(str)
        return texts.assign(
            rank=texts["rank"].astype(int),
            value=pd.to_numeric(texts["value"]).astype(float),
            passage_cut=texts["passage_cut"].str.lower() == "true",
        )
    except (ValueError, OSError):
        raise QgevalError(f"{path} is not as qgeval wrote it. Score again, or remove it.") from None

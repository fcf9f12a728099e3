"""Reading files of scores, with the signatures and systems' figures that lie beside them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.specs.json_files import read_json
from qgeval.specs.manifest import MetricInfo
from qgeval.specs.reading import Reading
from qgeval.tables import judge_answers
from qgeval.tables.formulas import unescape
from qgeval.tables.scores import merge_scores, metric_columns, read_scores
from qgeval.tables.source import EmptyTableError, Source, quoted, source_name


def read_score_files(
    files: Sequence[Source], reading: Reading, notes: Counter[str]
) -> tuple[pd.DataFrame | None, dict[str, MetricInfo]]:
    """The scores in one table, and what is known of their metrics."""
    tables = []
    infos: dict[str, MetricInfo] = {}
    signed: dict[str, tuple[str, Source]] = {}
    for file in files:
        table = _read(file, reading, notes)
        if table is None:
            continue
        tables.append(table)
        own = _infos_beside(file)
        infos |= own
        for name in metric_columns(table):
            signature = own[name].signature if name in own else ""
            first_signature, first_file = signed.setdefault(name, (signature, file))
            if signature != first_signature:
                raise QgevalError(
                    f"{source_name(first_file)} and {source_name(file)} hold {quoted(name)} under "
                    f"different signatures ({first_signature or 'none'}; {signature or 'none'}), "
                    "so their scores cannot be compared. Score all the systems in one run."
                )
    return (merge_scores(tables) if tables else None), infos


def system_figures_beside(files: Sequence[Source]) -> pd.DataFrame | None:
    """The corpus-level figures that `qgeval score` left, by system."""
    tables = []
    for path in filter(None, (_beside(file, ".systems.csv") for file in files)):
        try:
            table = pd.read_csv(path, converters={"system": unescape}, index_col="system")
            tables.append(table.filter(regex="^corpus_|^with_reference$").astype(float))
        except ValueError:
            raise QgevalError(f"{path} is not as `qgeval score` wrote it. Remove it.") from None
    return pd.concat(tables).groupby("system").first() if tables else None


def _read(file: Source, reading: Reading, notes: Counter[str]) -> pd.DataFrame | None:
    try:
        return read_scores(file, notes=notes, **reading)
    except EmptyTableError:
        # A study's export has a file of scores even when nothing was scored.
        if isinstance(file, str | Path) and (Path(file).parent / "study.json").is_file():
            return None
        # A judge's choices are no scores.
        if _beside(file, judge_answers.SUFFIX):
            return None
        raise


def _infos_beside(file: Source) -> dict[str, MetricInfo]:
    path = _beside(file, ".metrics.json")
    return read_json(path, dict[str, MetricInfo]) if path else {}


def _beside(file: Source, suffix: str) -> Path | None:
    if not isinstance(file, str | Path):
        return None
    path = Path(file).with_suffix(suffix)
    return path if path.is_file() else None

"""The file in which a study's export keeps the scores of the items that it did not take."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from qgeval.specs.manifest import MetricInfo
from qgeval.tables.scores import key_columns, read_scores
from qgeval.tables.source import Source
from qgeval.tables.unrated import STEM, is_unrated_file


def read_unrated_scores(
    files: Sequence[Source], exported: Mapping[str, MetricInfo], used: Mapping[str, MetricInfo]
) -> pd.DataFrame | None:
    """From beside a file of scores. Only metrics that still have the export's signature count."""
    folders = [Path(file).parent for file in files if isinstance(file, str | Path)]
    paths = [path for folder in folders for path in sorted(folder.glob(f"{STEM}.*"))]
    path = next((path for path in paths if is_unrated_file(path.name)), None)
    alike = [
        name
        for name, info in used.items()
        if name in exported and exported[name].signature == info.signature
    ]
    if path is None or not alike:
        return None
    table = read_scores(path)
    names = [name for name in alike if name in table and table[name].notna().any()]
    return table[[*key_columns(table), *names, "file", "row"]] if names else None

import csv
import json
from collections import Counter
from types import SimpleNamespace

import pytest

from qgeval.tables.mapping import column_mapping
from qgeval.tables.ratings import read_ratings


@pytest.fixture
def read(tmp_path):
    """Save rows as CSV, or anything else as JSON, and read it with these --column options."""

    def read(content, *columns, name=None):
        is_table = isinstance(content, list) and isinstance(content[0], list)
        path = tmp_path / (name or ("export.csv" if is_table else "export.json"))
        with path.open("w", encoding="utf-8", newline="") as file:
            if is_table:
                csv.writer(file).writerows(content)
            elif path.suffix == ".jsonl":
                file.writelines(f"{json.dumps(record)}\n" for record in content)
            else:
                json.dump(content, file)
        notes = Counter()
        table = read_ratings([path], columns=column_mapping(columns), notes=notes)
        rows = table[["input_id", "system", "rater", "criterion", "value"]]
        return SimpleNamespace(ratings=set(rows.itertuples(index=False, name=None)), notes=notes)

    return read

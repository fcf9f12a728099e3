from collections import Counter

import pytest

from qgeval.specs.rating_columns import RatingColumns
from qgeval.tables.ratings.reader import read_rating_files


@pytest.fixture(scope="session")
def read(upload):
    """Reads files, each given as its header and its rows."""

    def read_files(*tables, columns=None, **settings):
        sources = [
            upload("\n".join([header, *(",".join(map(str, row)) for row in rows)]), f"f{n}.csv")
            for n, (header, rows) in enumerate(tables)
        ]
        return read_rating_files(
            sources, {"columns": columns}, RatingColumns.parse(settings), Counter()
        )

    return read_files

"""Reading ratings, however they are laid out, into one long table."""

from qgeval.tables.ratings.long_table import RATING_COLUMNS
from qgeval.tables.ratings.reader import read_ratings

__all__ = ["RATING_COLUMNS", "read_ratings"]

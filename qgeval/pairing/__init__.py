"""From ratings, comparisons and edits to pairs of a chosen and a rejected question."""

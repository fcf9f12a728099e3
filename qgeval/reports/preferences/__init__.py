"""The report on comparisons, rankings and best-worst judgements."""

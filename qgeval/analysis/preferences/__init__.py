"""Statistics of comparative judgements: comparisons, rankings and best-worst."""

"""Reading comparative judgements: comparisons of two outputs, rankings and best-worst."""
